//! The checkpoint that a long run keeps up to date, so that a kill or a crash costs minutes at most.

use crate::io;
use crate::model::Result;
use crate::simulation::Simulation;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub struct PeriodicCheckpoint {
    /// Folders to try, in order.
    folders: Vec<PathBuf>,
    path: Option<PathBuf>,
    interval: Duration,
    last: Instant,
}

impl PeriodicCheckpoint {
    pub fn new(output: Option<&Path>, interval: Duration) -> Self {
        let beside = output.and_then(Path::parent).map(Path::to_owned);
        let folders = [beside, Some(PathBuf::new()), dirs::home_dir(), Some(std::env::temp_dir())];
        Self { folders: folders.into_iter().flatten().collect(), path: None, interval, last: Instant::now() }
    }

    pub fn is_due(&self) -> bool {
        !self.interval.is_zero() && self.last.elapsed() > self.interval
    }

    /// Gives the file's path, and whether it is a new one. A folder that is full or closed is passed over.
    pub fn save(&mut self, simulation: &mut Simulation) -> Result<(PathBuf, bool)> {
        self.last = Instant::now();
        let state = simulation.resumable_state()?;
        let unused = |folder: &PathBuf| {
            let names = (std::process::id()..).map(|number| folder.join(format!("holmberg-checkpoint-{number}.hdf5")));
            names.take(1000).find(|path| !path.exists())
        };
        let mut outcome = Err(crate::model::Error::input("the checkpoint", "there is no folder to save it in"));
        for path in self.path.clone().into_iter().chain(self.folders.iter().filter_map(unused)) {
            outcome = io::write(&path, state).map(|()| (path.clone(), self.path.as_ref() != Some(&path)));
            if outcome.is_ok() {
                self.path = Some(path);
                break;
            }
        }
        outcome
    }

    /// The run has ended well, and needs it no more.
    pub fn remove(self) {
        self.path.map(std::fs::remove_file);
    }
}
