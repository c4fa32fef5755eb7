//! The hidden file in which `--resume` notes that a run has finished, and what it left.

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
    report: Report,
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

    /// The summary of the run that `fresh` would start, if that has finished and its outputs are as it left them.
    pub fn read(&self, fresh: &Record) -> Option<Report> {
        let stored: Stored = serde_json::from_slice(&std::fs::read(self.path()?).ok()?).ok()?;
        (stored.plan == fresh.plan && stored.files == self.stamps()).then_some(stored.report)
    }

    pub fn write(&self, record: &Record, report: &Report) -> Result<()> {
        let stored = Stored { plan: record.plan, files: self.stamps(), report: report.clone() };
        self.path().map_or(Ok(()), |path| io::replace_file(&path, |file| Ok(serde_json::to_writer(file, &stored)?)))
    }
}
