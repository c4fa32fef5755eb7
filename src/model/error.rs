//! Everything that can go wrong, worded for the user.

use std::fmt::Display;
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input is refused. `place` is a file and line, a flag or a body.
    #[error("{place}: {cause}")]
    Input { place: String, cause: String },

    #[error("{}: {source}", path.display())]
    File { path: PathBuf, source: std::io::Error },

    #[error("{0}")]
    NoAdapter(String),

    #[error("no window opened: {0}")]
    NoWindow(String),

    #[error("the GPU failed: {0}")]
    Device(String),

    #[error("the GPU is out of memory")]
    DeviceFull,

    #[error("{asked} bodies do not fit in {memory}; about {fit} would")]
    TooManyBodies { asked: u64, fit: u64, memory: String },

    #[error("interrupted")]
    Interrupted { signal: u8 },

    /// The simulation cannot go on from `time`.
    #[error("stopped at t = {time:?}: {cause}")]
    Stopped { time: f64, cause: String },
}

impl Error {
    pub fn input(place: impl Display, cause: impl Display) -> Self {
        Self::Input { place: place.to_string(), cause: cause.to_string() }
    }

    /// For `map_err`: names the file that an I/O error concerns.
    pub fn file(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |source| Self::File { path: path.to_owned(), source }
    }

    pub fn not_finite(time: f64, body: impl Display) -> Self {
        Self::Stopped {
            time,
            cause: format!("the motion of {body} is no longer finite; try a shorter --dt or a wider --softening"),
        }
    }

    pub fn step_vanished(time: f64) -> Self {
        Self::Stopped {
            time,
            cause: "two bodies meet so closely that the step shrinks to nothing; \
                    a --softening lets them pass"
                .to_owned(),
        }
    }
}
