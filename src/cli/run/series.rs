//! The snapshots that a run saves at even times.

use super::input::check_distinct;
use crate::io;
use crate::model::{Error, Result, State};
use crate::simulation::{Simulation, Target, lineage};
use std::path::{Path, PathBuf};

/// Numbers of a fixed width sort by time.
const MOST_SNAPSHOTS: f64 = 1e6;

pub struct Series {
    folder: PathBuf,
    every: f64,
    end: f64,
    /// The next snapshot's number, and its time.
    number: u64,
    due: f64,
}

fn number_of(path: &Path) -> Option<u64> {
    path.file_name()?.to_str()?.strip_prefix("snapshot-")?.strip_suffix(".hdf5")?.parse().ok()
}

impl Series {
    /// A run may add to the snapshots that it left before it was stopped. Others need `overwrite`.
    pub fn open(
        folder: &Path,
        every: f64,
        (input, state): (&Path, &State),
        target: Target,
        overwrite: bool,
    ) -> Result<Self> {
        let end = target.time();
        if (end.is_finite() && (end - state.time) / every >= MOST_SNAPSHOTS) || state.time.abs() / every > 1e14 {
            return Err(Error::input("--every", "it is so short that the run would save over a million snapshots"));
        }
        std::fs::create_dir_all(folder).map_err(Error::file(folder))?;
        let entries = folder.read_dir().map_err(Error::file(folder))?.flatten().map(|entry| entry.path());
        let mut old: Vec<(u64, PathBuf)> = entries.filter_map(|path| Some((number_of(&path)?, path))).collect();
        old.sort();
        let mut series = Self { folder: folder.to_owned(), every, end, number: 0, due: state.time };
        io::check_writable(&series.path())?;
        let Some((last, path)) = old.last() else { return Ok(series) };
        if overwrite {
            old.iter().try_for_each(|(_, path)| check_distinct(input, path))?;
            return old
                .iter()
                .try_for_each(|(_, path)| std::fs::remove_file(path).map_err(Error::file(path)))
                .map(|()| series);
        }
        match io::read(path) {
            Ok(saved) if lineage(&saved).is_some() && lineage(&saved) == lineage(state) && saved.time <= state.time => {
                series.number = last + 1;
                series.due = series.after(state.time);
                Ok(series)
            }
            _ if old.iter().any(|(_, path)| check_distinct(input, path).is_err()) => Err(Error::input(
                folder.display(),
                "it holds later snapshots than the input; go on from the last, or choose another folder",
            )),
            _ => Err(Error::input(
                folder.display(),
                "it holds other snapshots; choose another folder, or give --overwrite to delete them",
            )),
        }
    }

    fn path(&self) -> PathBuf {
        self.folder.join(format!("snapshot-{:06}.hdf5", self.number))
    }

    /// The next multiple of the interval. One within rounding of the end is the end.
    fn after(&self, time: f64) -> f64 {
        let next = ((time / self.every + 1e-6).floor() + 1.0) * self.every;
        if (next - self.end).abs() < 1e-6 * self.every && time < self.end { self.end } else { next }
    }

    pub fn due(&self) -> f64 {
        self.due
    }

    pub fn save_if_due(&mut self, simulation: &mut Simulation) -> Result<()> {
        if simulation.time() >= self.due {
            io::write(self.path(), simulation.resumable_state()?)?;
            (self.number, self.due) = (self.number + 1, self.after(simulation.time()));
        }
        Ok(())
    }
}
