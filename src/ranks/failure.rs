//! An error on its way from one rank to the others. It keeps the kinds that a run answers by saving its state.

use crate::model::Error;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub enum Failure {
    Interrupted { signal: u8 },
    Stopped { time_bits: u64, cause: String },
    File { path: String, cause: String },
    Other(String),
}

impl Failure {
    pub fn encode(error: &Error) -> Vec<u8> {
        let failure = match error {
            &Error::Interrupted { signal } => Self::Interrupted { signal },
            Error::Stopped { time, cause } => Self::Stopped { time_bits: time.to_bits(), cause: cause.clone() },
            Error::File { path, source } => Self::File { path: path.display().to_string(), cause: source.to_string() },
            other => Self::Other(other.to_string()),
        };
        serde_json::to_vec(&failure).unwrap_or_default()
    }

    /// What the first rank did not meet is named by its rank, since that tells the machine.
    pub fn decode(text: &[u8], rank: usize) -> Self {
        match serde_json::from_slice(text).unwrap_or_else(|cause| Self::Other(cause.to_string())) {
            Self::Other(message) if rank > 0 => Self::Other(format!("on rank {rank}, {message}")),
            Self::File { path, cause } if rank > 0 => Self::File { path, cause: format!("{cause}, on rank {rank}") },
            other => other,
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Interrupted { signal } => Self::Interrupted { signal },
            Failure::Stopped { time_bits, cause } => Self::Stopped { time: f64::from_bits(time_bits), cause },
            Failure::File { path, cause } => Self::File { path: path.into(), source: std::io::Error::other(cause) },
            Failure::Other(message) => Self::OnRank(message),
        }
    }
}
