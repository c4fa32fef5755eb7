//! What a run writes on its way, each at its own exact times.

use super::record::{FIELD, Record};
use super::series::Series;
use super::{Run, waypoint};
use crate::cli::summary::Summary;
use crate::io::{self, Journal};
use crate::model::{Result, State};
use crate::simulation::{Simulation, Target};

const LOG_INTERVALS: u64 = 100;
const LOG_HEADER: &str = "time,steps,energy,kinetic,potential,spent,px,py,pz,energy_drift,momentum_drift";

pub struct Outputs {
    pub record: Record,
    pub summary: Summary,
    series: Option<Series>,
    log: Option<Journal>,
}

impl Outputs {
    /// Cuts each file back to where `record` has it.
    pub fn open(run: &Run, series: Option<Series>, record: Record, summary: Summary) -> Result<Self> {
        let log = run.log.as_deref().map(|path| Journal::open(path, record.log, LOG_HEADER)).transpose()?;
        Ok(Self { record, summary, series, log })
    }

    fn next_row(&self) -> Target {
        let Record { plan, logged: (passed, _), .. } = self.record;
        waypoint(plan.start, plan.target(), if self.log.is_some() { passed } else { LOG_INTERVALS }, LOG_INTERVALS)
    }

    /// Where the next output is due, or the run ends.
    pub fn next_stop(&self, simulation: &Simulation) -> Target {
        let times = self.series.as_ref().map(|_| self.record.snapshots.due);
        times.into_iter().fold(self.next_row(), |stop, time| simulation.sooner(stop, time))
    }

    /// The snapshot comes last, so that its record counts the rows of the same time.
    pub fn write_due(&mut self, simulation: &mut Simulation) -> Result<()> {
        while self.log.is_some() && self.record.logged.0 <= LOG_INTERVALS && simulation.has_reached(self.next_row()) {
            self.write_row(simulation)?;
        }
        let before = self.record.snapshots;
        if let Some(series) = self.series.as_ref().filter(|_| simulation.has_reached(Target::Time(before.due))) {
            let path = series.path(before.next);
            self.record.snapshots = series.after(before, simulation.time());
            io::remove_drafts(&path);
            let saved = self.resumable(simulation).and_then(|state| io::write(&path, state));
            saved.inspect_err(|_| self.record.snapshots = before)?;
        }
        Ok(())
    }

    fn write_row(&mut self, simulation: &mut Simulation) -> Result<()> {
        let (time, (passed, last_time)) = (simulation.time(), self.record.logged);
        if let Some(log) = self.log.as_mut().filter(|_| last_time != Some(time)) {
            let totals = simulation.totals()?;
            let (drift, [px, py, pz]) = (totals.drift_since(&self.summary.first_totals()), totals.momentum.to_array());
            let values = [
                totals.energy(),
                totals.kinetic,
                totals.potential,
                totals.spent,
                px,
                py,
                pz,
                drift.energy,
                drift.momentum,
            ];
            log.add(&format!(
                "{time:?},{},{}\n",
                simulation.steps(),
                values.map(|value| format!("{value:?}")).join(",")
            ))?;
        }
        self.record.logged = (passed + 1, Some(time));
        Ok(())
    }

    /// The present state, with all that is needed to go on with the outputs.
    pub fn resumable<'a>(&mut self, simulation: &'a mut Simulation) -> Result<&'a State> {
        simulation.settle()?;
        self.record.tally = self.summary.tally(simulation);
        if let Some(log) = &self.log {
            log.sync();
            self.record.log = log.mark;
        }
        simulation.resumable_state_with(|checkpoint| checkpoint.put(FIELD, &self.record))
    }
}
