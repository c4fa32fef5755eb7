//! A CSV of the conserved totals, written as a run goes.

use crate::model::{Error, Result, Totals};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

const HEADER: &str = "time,steps,energy,kinetic,potential,spent,px,py,pz,energy_drift,momentum_drift";

pub struct TotalsLog {
    file: File,
    path: PathBuf,
    first: Option<Totals>,
    last_time: Option<f64>,
}

impl TotalsLog {
    pub fn create(path: &Path) -> Result<Self> {
        let mut file = File::create(path).map_err(Error::file(path))?;
        writeln!(file, "{HEADER}").map_err(Error::file(path))?;
        Ok(Self { file, path: path.to_owned(), first: None, last_time: None })
    }

    /// Adds a row, unless the last one was for the same time.
    pub fn record(&mut self, totals: Totals, time: f64, steps: u64) -> Result<()> {
        if self.last_time.replace(time) == Some(time) {
            return Ok(());
        }
        let drift = totals.drift_since(self.first.get_or_insert(totals));
        let [px, py, pz] = totals.momentum.to_array();
        let values =
            [totals.energy(), totals.kinetic, totals.potential, totals.spent, px, py, pz, drift.energy, drift.momentum];
        let row = format!("{time:?},{steps},{}\n", values.map(|value| format!("{value:?}")).join(","));
        self.file.write_all(row.as_bytes()).map_err(Error::file(&self.path))
    }
}
