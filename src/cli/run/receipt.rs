//! The hidden file that says which run is writing some outputs, and under `--resume` that it has finished.

use super::record::{Plan, Record};
use crate::cli::summary::Report;
use crate::io;
use crate::model::Result;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

#[derive(Serialize, Deserialize)]
struct Stored {
    plan: Plan,
    /// The length of each output, and when it was last changed.
    files: Vec<Option<(u64, SystemTime)>>,
    /// `None` until it has finished.
    report: Option<Report>,
}

pub struct Receipt {
    files: Vec<PathBuf>,
    snapshots: Option<PathBuf>,
}

impl Receipt {
    pub fn new<'a>(files: impl Iterator<Item = &'a Path>, snapshots: Option<&Path>) -> Self {
        Self {
            files: files.filter(|path| !super::is_device(path)).map(Path::to_owned).collect(),
            snapshots: snapshots.map(Path::to_owned),
        }
    }

    fn path(&self) -> Option<PathBuf> {
        let beside = self.snapshots.as_ref().map(|folder| folder.join("snapshots")).or(self.files.first().cloned())?;
        Some(beside.with_file_name(io::hidden_name(&beside) + "finished.json"))
    }

    fn stamps(&self) -> Vec<Option<(u64, SystemTime)>> {
        let stamp =
            |path: &PathBuf| io::first_file(path).metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok();
        let last = self.snapshots.as_deref().and_then(|folder| super::series::saved_in(folder).ok()?.pop());
        self.files.iter().chain(last.as_ref().map(|(_, path)| path)).map(stamp).collect()
    }

    fn stored(&self) -> Option<Stored> {
        serde_json::from_slice(&std::fs::read(self.path()?).ok()?).ok()
    }

    /// Of the run that wrote the outputs, if it left word.
    pub fn plan(&self) -> Option<Plan> {
        self.stored().map(|stored| stored.plan)
    }

    /// The summary of the run that `fresh` would start, if that has finished and its outputs are as it left them.
    pub fn report(&self, fresh: &Record) -> Option<Report> {
        self.stored().filter(|stored| stored.plan == fresh.plan && stored.files == self.stamps())?.report
    }

    pub fn remove(&self) {
        self.path().map(std::fs::remove_file);
    }

    pub fn write(&self, record: &Record, report: Option<&Report>) -> Result<()> {
        let stored = Stored { plan: record.plan, files: self.stamps(), report: report.cloned() };
        self.path().map_or(Ok(()), |path| io::replace_file(&path, |file| file.write_all(&serde_json::to_vec(&stored)?)))
    }
}
