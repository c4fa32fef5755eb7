//! The folder of snapshots that a run saves at even times.

use super::Run;
use super::record::{Plan, Record};
use crate::cli::input::check_distinct;
use crate::io;
use crate::model::{Error, Result, State};
use crate::ranks::Ranks;
use crate::simulation::{Target, lineage};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// Numbers of a fixed width sort by time.
const MOST_SNAPSHOTS: f64 = 1e6;

/// A run's place in its series: the number and time of its next snapshot, and of its first.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Place {
    pub next: u64,
    pub due: f64,
    first: (u64, f64),
}

impl Place {
    pub fn first(next: u64, due: f64) -> Self {
        Self { next, due, first: (next, due) }
    }

    pub fn start_over(self) -> Self {
        Self::first(self.first.0, self.first.1)
    }
}

/// What is in the folder before a run starts.
pub enum Found {
    Nothing,
    /// The last snapshot that this same command saved.
    Own(Box<(State, Record)>),
    /// Snapshots of the run that the input came from, up to its time. This one adds to them.
    Earlier(Place),
    /// Snapshots that are to be deleted.
    Obsolete(Vec<PathBuf>),
}

pub struct Series {
    folder: PathBuf,
    every: f64,
    end: f64,
    direction: f64,
}

/// The snapshots in a folder with their numbers, in order.
pub fn saved_in(folder: &Path) -> Result<Vec<(u64, PathBuf)>> {
    let numbered = |path: PathBuf| {
        let name = path.file_name()?.to_str()?.strip_prefix("snapshot-")?.strip_suffix(".hdf5")?;
        // Of a snapshot in several files, the first stands for all.
        let name = name.strip_suffix(".0").unwrap_or(name);
        Some((name.parse().ok()?, folder.join(format!("snapshot-{name}.hdf5"))))
    };
    let entries = folder.read_dir().map_err(Error::file(folder))?.flatten().map(|entry| entry.path());
    let mut saved: Vec<(u64, PathBuf)> = entries.filter_map(numbered).collect();
    saved.sort();
    saved.dedup();
    Ok(saved)
}

impl Series {
    pub fn new(folder: &Path, every: f64, state: &State, target: Target) -> Result<Self> {
        if state.time.abs() / every > 1e14 {
            return Err(Error::input("--every", "it is too short to change a time as late as the input's"));
        }
        let series =
            Self { folder: folder.to_owned(), every, end: target.time(), direction: state.settings.direction() };
        io::check_writable(&series.path(0)).map(|()| series)
    }

    /// Refuses a run that lasts so long.
    pub fn check_span(&self, span: f64) -> Result<()> {
        match span / self.every >= MOST_SNAPSHOTS {
            true => Err(Error::input("--every", "it is so short that the run would save over a million snapshots")),
            false => Ok(()),
        }
    }

    /// Refuses a folder whose snapshots the run may neither add to nor delete.
    pub fn look(&self, run: &Run, input: &State, plan: &Plan) -> Result<Found> {
        let ranks = Ranks::world();
        let old = ranks.first(|| saved_in(&self.folder))?;
        let Some((last, path)) = old.last() else { return Ok(Found::Nothing) };
        let refuse = |cause: &str| Err(Error::input(self.folder.display(), cause));
        let saved =
            if run.overwrite && !run.resume { None } else { ranks.attempt(|| io::read_snapshot(path, ranks))?.ok() };
        let record = saved.as_ref().and_then(Record::within).filter(|record| record.plan.identity == plan.identity);
        let holds_input = old.iter().any(|(_, path)| check_distinct(&run.input, path).is_err());
        match (saved, record) {
            (Some(saved), Some(record)) if run.resume && record.leads_to(plan, &saved, run.log.is_some()) => {
                Ok(Found::Own(Box::new((saved, record))))
            }
            _ if run.overwrite && holds_input => refuse("it holds the input, which --overwrite would delete"),
            _ if run.overwrite => Ok(Found::Obsolete(old.into_iter().map(|(_, path)| path).collect())),
            (Some(saved), _)
                if lineage(&saved).is_some()
                    && lineage(&saved) == lineage(input)
                    && self.direction * (input.time - saved.time) >= 0.0 =>
            {
                Ok(Found::Earlier(Place::first(last + 1, self.after(Place::first(0, 0.0), input.time).due)))
            }
            (_, Some(_)) if run.resume => {
                refuse("it holds this run with another end; give that end again, or go on from its last snapshot")
            }
            (_, Some(_)) => {
                refuse("it holds snapshots of this same run; give --resume to go on, or --overwrite to delete them")
            }
            _ if holds_input => {
                refuse("it holds later snapshots than the input; go on from the last, or choose another folder")
            }
            _ => refuse("it holds other snapshots; choose another folder, or give --overwrite to delete them"),
        }
    }

    pub fn path(&self, number: u64) -> PathBuf {
        self.folder.join(format!("snapshot-{number:06}.hdf5"))
    }

    /// Whether the last snapshot that a run had saved by `place` is still there.
    pub fn has_all(&self, place: Place) -> bool {
        place.next == place.first.0 || io::exists(&self.path(place.next.saturating_sub(1)))
    }

    /// The place after a snapshot at `time`: the next multiple of the interval. One within rounding of the end is the end.
    pub fn after(&self, place: Place, time: f64) -> Place {
        let next = self.direction * ((self.direction * time / self.every + 1e-6).floor() + 1.0) * self.every + 0.0;
        let due = if (next - self.end).abs() < 1e-6 * self.every && time != self.end { self.end } else { next };
        Place { next: place.next + 1, due, ..place }
    }
}
