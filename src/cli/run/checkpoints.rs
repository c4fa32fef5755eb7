//! The checkpoint that a long run keeps up to date, so that a kill or a crash costs minutes at most.

use super::record::Record;
use crate::io;
use crate::model::{Error, Result, State, digest};
use crate::ranks::Ranks;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub struct Checkpoints {
    /// The names that this command may use, in order. They follow from the command, so that it finds them again.
    names: Vec<PathBuf>,
    path: Option<PathBuf>,
    interval: Duration,
    last: Instant,
    is_announced: bool,
}

impl Checkpoints {
    pub fn new<'a>(record: &Record, outputs: impl Iterator<Item = &'a Path> + Clone, minutes: f64) -> Self {
        let add = |sum: u64, path: &Path| digest(sum, path.as_os_str().as_encoded_bytes());
        let number = outputs.clone().fold(record.plan.identity, add) % 1_000_000_000;
        let beside = outputs.filter(|path| !super::is_device(path)).find_map(Path::parent).map(Path::to_owned);
        let mut folders: Vec<PathBuf> =
            [beside, Some(PathBuf::new()), dirs::home_dir()].into_iter().flatten().collect();
        folders.dedup();
        // A start without --resume leaves the checkpoint of an earlier one alone.
        let names = folders.iter().flat_map(|folder| {
            (0..10).map(move |start| folder.join(format!("holmberg-checkpoint-{number}{start}.hdf5")))
        });
        let interval = Duration::try_from_secs_f64(60.0 * minutes).unwrap_or(Duration::MAX);
        Self { names: names.collect(), path: None, interval, last: Instant::now(), is_announced: false }
    }

    pub fn existing(&self) -> Vec<PathBuf> {
        self.names.iter().filter(|path| io::exists(path)).cloned().collect()
    }

    /// The run goes on from this one, and so keeps it up to date.
    pub fn adopt(&mut self, path: PathBuf) {
        self.path = Some(path);
    }

    /// Gives the notice the first time only.
    pub fn announce(&mut self, command: &str) -> Option<String> {
        (!std::mem::replace(&mut self.is_announced, true))
            .then(|| format!("If this run dies, go on with:\n  {command}"))
    }

    pub fn is_due(&self) -> Result<bool> {
        Ranks::world().any(!self.interval.is_zero() && self.last.elapsed() > self.interval)
    }

    /// A folder that is full or closed is passed over.
    pub fn save(&mut self, state: &State) -> Result<PathBuf> {
        let unused =
            self.names.chunks(10).filter_map(|names| names.iter().find(|path| !io::exists(path)).or(names.last()));
        let mut outcome = Err(Error::input("the checkpoint", "there is no folder to save it in"));
        let ranks = Ranks::world();
        let candidates = ranks.first(|| {
            let candidates: Vec<PathBuf> = self.path.iter().chain(unused).cloned().collect();
            candidates.iter().for_each(|path| io::remove_drafts(path));
            Ok(candidates)
        })?;
        for path in candidates {
            outcome = ranks.attempt(|| io::write_snapshot(&path, state, None, ranks))?.map(|()| path);
            if outcome.is_ok() {
                break;
            }
        }
        (self.path, self.last) = (outcome.as_ref().ok().cloned().or(self.path.take()), Instant::now());
        outcome
    }

    /// The run has ended well, and needs none of them.
    pub fn remove(self) {
        self.names.iter().take(10).for_each(|path| io::remove_drafts(path));
        self.names.iter().take(10).chain(&self.existing()).for_each(|path| drop(io::remove(path)));
    }
}
