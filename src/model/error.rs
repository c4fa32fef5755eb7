//! Everything that can go wrong, worded for the user.

use super::{Settings, Units};
use std::fmt::Display;
use std::path::{Path, PathBuf};

/// What any fallible call gives.
pub type Result<T> = std::result::Result<T, Error>;

/// Why something could not be done. A message names a setting in backticks, as in `` `dt` `` or `` `backend = cpu` ``.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is refused. `place` is a file and line, a setting or a body.
    #[error("{place}: {cause}")]
    Input {
        /// Where the fault is.
        place: String,
        /// What is wrong there.
        cause: String,
    },

    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },

    /// No adapter can run compute shaders.
    #[error("{0}")]
    NoAdapter(String),

    /// There is no display, or it refused a window.
    #[error("no window opened: {0}")]
    NoWindow(String),

    /// The driver failed.
    #[error("the GPU failed: {0}")]
    Device(String),

    /// An allocation on the device was refused.
    #[error("the GPU is out of memory")]
    DeviceFull,

    /// The run would not fit in memory.
    #[error("{asked} bodies do not fit in {memory}; about {fit} would")]
    TooManyBodies {
        /// The bodies in the run.
        asked: u64,
        /// About how many would fit.
        fit: u64,
        /// Which memory is too small.
        memory: String,
    },

    /// The named part of a restart block cannot be used.
    #[error("{0:?} in its restart block is missing or damaged")]
    DamagedCheckpoint(String),
    /// One of the ranks of a run under MPI failed, with this message.
    #[error("{0}")]
    OnRank(String),

    /// A signal ended the command.
    #[error("interrupted")]
    Interrupted {
        /// Its number.
        signal: u8,
    },

    /// The simulation cannot go on from `time`.
    #[error("{cause}")]
    Stopped {
        /// Of the last whole step.
        time: f64,
        /// When and why, with advice.
        cause: String,
    },
}

impl Error {
    pub(crate) fn input(place: impl Display, cause: impl Display) -> Self {
        Self::Input { place: place.to_string(), cause: cause.to_string() }
    }

    /// For `map_err`: names the file that an I/O error concerns.
    pub(crate) fn file(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |source| Self::File { path: path.to_owned(), source }
    }

    /// A stop, with its time in a unit that people know.
    pub(crate) fn stopped(time: f64, units: Units, cause: impl Display) -> Self {
        Self::Stopped { time, cause: format!("stopped at t = {}: {cause}", units.show_time(time)) }
    }

    /// For an engine's error. An engine knows no units, and its time is the opposite of the user's in a run that goes backwards.
    pub(crate) fn in_user_time(self, settings: &Settings) -> Self {
        match self {
            Self::Stopped { time, cause } => {
                Self::stopped(settings.direction() * time + 0.0, settings.units.unwrap_or_default(), cause)
            }
            other => other,
        }
    }

    /// For an error whose time counts from `began`.
    pub(crate) fn later_by(self, began: f64) -> Self {
        match self {
            Self::Stopped { time, cause } => Self::Stopped { time: began + time, cause },
            other => other,
        }
    }

    pub(crate) fn not_finite(time: f64, body: impl Display) -> Self {
        Self::Stopped {
            time,
            cause: format!("the motion of {body} is no longer finite; try a shorter `dt` or a wider `softening`"),
        }
    }

    pub(crate) fn step_vanished(time: f64) -> Self {
        Self::Stopped {
            time,
            cause: "a body meets another, or a `point` potential, so closely that the step shrinks to nothing; \
                    a `softening` lets bodies pass, and a `plummer` potential has a core"
                .to_owned(),
        }
    }
}
