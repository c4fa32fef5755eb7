//! What a run writes on its way, each at its own exact times.

use super::background::{Unwritten, Writing};
use super::record::{FIELD, Record};
use super::series::{Place, Series};
use super::tracks::{self, Tracks};
use super::{Run, waypoint};
use crate::cli::notice;
use crate::cli::summary::Summary;
use crate::io::{self, Journal};
use crate::model::{Collision, Error, Impact, Result, State};
use crate::ranks::Ranks;
use crate::simulation::{Simulation, Target};
use std::path::{Path, PathBuf};

const LOG_INTERVALS: u64 = 100;
const LOG_HEADER: &str = "time,steps,energy,kinetic,potential,spent,px,py,pz,energy_drift,momentum_drift";

const MERGERS_HEADER: &str = "time,id,into,x,y,z,speed";

pub struct Outputs {
    pub record: Record,
    pub summary: Summary,
    series: Option<Series>,
    has_log: bool,
    /// Only the first rank writes it.
    log: Option<Journal>,
    tracks: Option<(Tracks, Journal)>,
    mergers: Option<Journal>,
    /// A new list leaves out the mergers before this, which a run from a snapshot meets again in its first step.
    mergers_from: f64,
    writing: Option<Writing>,
    /// The state of a snapshot that failed after the run had gone on. It is the one to resume from.
    unwritten: Option<State>,
}

/// Refuses outputs that would be too many in a run that lasts so long.
pub fn check_span(series: Option<&Series>, tracks: Option<&Tracks>, span: f64) -> Result<()> {
    series.map_or(Ok(()), |series| series.check_span(span))?;
    tracks.map_or(Ok(()), |tracks| tracks.check_span(span))
}

impl Outputs {
    /// Cuts each file back to where `record` has it.
    pub fn open(
        run: &Run,
        series: Option<Series>,
        tracks: Option<Tracks>,
        record: Record,
        summary: Summary,
    ) -> Result<Self> {
        let open = |index: usize, header| {
            run.journals()[index]
                .filter(|_| Ranks::world().is_first())
                .map(|path| Journal::open(path, record.marks[index], header))
                .transpose()
        };
        let log = open(0, LOG_HEADER)?;
        let tracks = tracks.zip(open(1, tracks::HEADER)?);
        let mergers = open(2, MERGERS_HEADER)?;
        let mergers_from = if record.marks[2] == Default::default() { record.plan.start } else { f64::NEG_INFINITY };
        Ok(Self {
            record,
            summary,
            series,
            has_log: run.log.is_some(),
            log,
            tracks,
            mergers,
            mergers_from,
            writing: None,
            unwritten: None,
        })
    }

    fn next_track(&self) -> Option<f64> {
        let Record { plan, tracked, .. } = self.record;
        self.tracks.as_ref().map(|(tracks, _)| tracks.time(self.record.track_start(), tracked, plan.target().time()))
    }

    /// Stops a run whose next step would pass the limit on its outputs. With `--steps`, nothing else says how long it is.
    pub fn check_size(&self, simulation: &Simulation) -> Result<()> {
        let plan = self.record.plan;
        let time = simulation.time();
        if plan.target().time().is_finite() {
            return Ok(());
        }
        let span = (time - plan.start).abs() + simulation.dt();
        let checked = check_span(self.series.as_ref(), self.tracks.as_ref().map(|(tracks, _)| tracks), span);
        checked.map_err(|cause| Error::stopped(time, simulation.last_state().units(), cause))
    }

    fn next_row(&self) -> Target {
        let Record { plan, logged: (passed, _), .. } = self.record;
        waypoint(plan.start, plan.target(), if self.has_log { passed } else { LOG_INTERVALS }, LOG_INTERVALS)
    }

    /// Where the next output is due, or the run ends.
    pub fn next_stop(&self, simulation: &Simulation) -> Target {
        let times = self.series.as_ref().map(|_| self.record.snapshots.due);
        times.into_iter().chain(self.next_track()).fold(self.next_row(), |stop, time| simulation.sooner(stop, time))
    }

    /// The snapshot comes last, so that its record counts the rows of the same time.
    pub fn write_due(&mut self, simulation: &mut Simulation) -> Result<()> {
        while self.has_log && self.record.logged.0 <= LOG_INTERVALS && simulation.has_reached(self.next_row()) {
            self.write_row(simulation)?;
        }
        if let (Some(true), Some((tracks, file))) =
            (self.next_track().map(|time| simulation.has_reached(Target::Time(time))), &mut self.tracks)
        {
            file.add(&tracks.rows(simulation.state()?))?;
            self.record.tracked += 1;
        }
        let before = self.record.snapshots;
        if let Some(series) = self.series.as_ref().filter(|_| simulation.has_reached(Target::Time(before.due))) {
            let path = series.path(before.next);
            let after = series.after(before, simulation.time());
            self.wait_for_snapshot()?;
            self.record.snapshots = after;
            Ranks::world().is_first().then(|| io::remove_drafts(&path));
            self.save_in_series(simulation, path, before).inspect_err(|_| self.record.snapshots = before)?;
        }
        Ok(())
    }

    fn save_in_series(&mut self, simulation: &mut Simulation, path: PathBuf, before: Place) -> Result<()> {
        if !Writing::suits(simulation.count()) {
            return self.save(simulation, &path);
        }
        self.update_record(simulation)?;
        let (state, potential) = simulation.snapshot(|checkpoint| checkpoint.put(FIELD, &self.record))?;
        self.writing =
            Some(Writing::begin(path, state, potential, Record { snapshots: before, ..self.record.clone() }));
        Ok(())
    }

    /// Reports a snapshot that has failed, without waiting for one that is being written.
    pub fn check_snapshot(&mut self) -> Result<()> {
        if self.writing.as_ref().is_some_and(Writing::has_ended) { self.wait_for_snapshot() } else { Ok(()) }
    }

    pub fn wait_for_snapshot(&mut self) -> Result<()> {
        let Some(Unwritten { state, error }) = self.writing.take().and_then(Writing::finish) else { return Ok(()) };
        self.unwritten = Some(state);
        Err(error)
    }

    fn write_row(&mut self, simulation: &mut Simulation) -> Result<()> {
        let time = simulation.time();
        let (passed, last_time) = self.record.logged;
        let totals = (last_time != Some(time)).then(|| simulation.totals()).transpose()?;
        if let Some((log, totals)) = self.log.as_mut().zip(totals) {
            let first = self.record.earlier.totals.unwrap_or(self.summary.first_totals());
            let drift = totals.drift_since(&first);
            let [px, py, pz] = totals.momentum.to_array();
            let values = [
                totals.energy(),
                totals.kinetic,
                totals.potential,
                totals.spent,
                px,
                py,
                pz,
                if first.have_energy() || totals.spent != first.spent { drift.energy } else { f64::NAN },
                drift.momentum,
            ];
            log.add(&format!(
                "{time:?},{},{}\n",
                self.record.earlier.steps + simulation.steps(),
                values.map(|value| format!("{value:?}")).join(",")
            ))?;
        }
        self.record.logged = (passed + 1, Some(time));
        Ok(())
    }

    /// Those of the whole steps so far, or with `until` only up to then.
    pub fn write_mergers(&mut self, simulation: &mut Simulation, until: Option<f64>) -> Result<()> {
        let Some(file) = &mut self.mergers else { return Ok(()) };
        let collisions = simulation.take_collisions()?;
        let row = |&Collision { time, body, impact, place, speed, .. }: &Collision| {
            let (Impact::MergedInto(into) | Impact::TornBy(into)) = impact else { return None };
            (self.mergers_from..=until.unwrap_or(f64::INFINITY))
                .contains(&time)
                .then(|| format!("{time:?},{body},{into},{:?},{:?},{:?},{speed:?}\n", place.x, place.y, place.z))
        };
        file.add(&collisions.iter().filter_map(row).collect::<String>())
    }

    /// Call once the end state is saved. The step that the end falls in may hold mergers from before it.
    pub fn finish(&mut self, simulation: &mut Simulation) -> Result<()> {
        let end = simulation.time();
        if self.mergers.is_some() && end != simulation.stepped_to() {
            simulation.run_steps(1)?;
        }
        self.write_mergers(simulation, Some(end))
    }

    fn update_record(&mut self, simulation: &mut Simulation) -> Result<()> {
        simulation.settle()?;
        self.write_mergers(simulation, None)?;
        self.record.tally = self.summary.tally(simulation);
        let files = [self.log.as_ref(), self.tracks.as_ref().map(|(_, file)| file), self.mergers.as_ref()];
        let marks = || files.map(|file| file.inspect(|file| file.sync()).map(|file| file.mark).unwrap_or_default());
        self.record.marks = Ranks::world().first(|| Ok(marks()))?;
        Ok(())
    }

    /// The latest state that has all that is needed to go on with the outputs.
    pub fn resumable<'a>(&'a mut self, simulation: &'a mut Simulation) -> Result<&'a State> {
        self.wait_for_snapshot().unwrap_or_else(notice);
        if self.unwritten.is_some() {
            return Ok(self.unwritten.get_or_insert_default());
        }
        self.update_record(simulation)?;
        simulation.resumable_state_with(|checkpoint| checkpoint.put(FIELD, &self.record))
    }

    pub fn save(&mut self, simulation: &mut Simulation, path: &Path) -> Result<()> {
        self.update_record(simulation)?;
        simulation.save_with(path, |checkpoint| checkpoint.put(FIELD, &self.record))
    }
}
