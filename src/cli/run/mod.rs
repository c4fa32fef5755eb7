//! `holmberg run`

use super::input::{End, INPUT_HELP, Physics, check_distinct, check_output, number};
use super::notice;
use super::periodic_checkpoint::PeriodicCheckpoint;
use super::progress::{Progress, announce};
use super::series::Series;
use super::signals::Signals;
use super::summary::Summary;
use crate::io::{self, Format, TotalsLog};
use crate::model::{Error, Result, State, TimeSpan, check};
use crate::simulation::{Simulation, Target};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const LOG_ROWS: u64 = 100;

#[derive(clap::Args)]
pub struct Run {
    #[arg(help = INPUT_HELP)]
    input: PathBuf,
    #[command(flatten)]
    end: End,
    /// Save the end state as .csv, .hdf5, .tipsy or .gadget
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the conserved totals at 100 even intervals, as CSV
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Save a snapshot at the start and at each multiple of this time
    #[arg(long, value_name = "DT", requires = "snapshots")]
    every: Option<TimeSpan>,
    /// The folder for the snapshots
    #[arg(long, value_name = "DIR", requires = "every")]
    snapshots: Option<PathBuf>,
    /// Delete the snapshots that are in that folder already
    #[arg(long, requires = "snapshots")]
    overwrite: bool,
    /// Minutes between the checkpoints that guard against a crash; 0 saves none
    #[arg(long, value_name = "M", default_value_t = 5.0, value_parser = number(check::not_negative))]
    checkpoint_minutes: f64,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    physics: Physics,
}

/// The end of the `part`-th of `parts` equal parts of a run.
pub fn waypoint(start: f64, target: Target, part: u64, parts: u64) -> Target {
    match target {
        Target::Time(end) if part < parts => Target::Time(start + (end - start) * (part as f64 / parts as f64)),
        Target::Steps(steps) if part < parts => {
            Target::Steps((u128::from(steps) * u128::from(part) / u128::from(parts)) as u64)
        }
        _ => target,
    }
}

impl Run {
    pub fn execute(self) -> Result<()> {
        self.check_outputs()?;
        let state = self.physics.load(&self.input)?;
        let target = self.end.target(&state)?;
        let series = self.series(&state, target)?;
        let mut simulation = Simulation::new(state, self.physics.hardware())?;
        announce(&simulation);

        let interval = Duration::try_from_secs_f64(60.0 * self.checkpoint_minutes).unwrap_or(Duration::MAX);
        let mut checkpoint = PeriodicCheckpoint::new(self.out.as_deref().or(self.snapshots.as_deref()), interval);
        let (mut summary, signals) = (Summary::begin(&mut simulation)?, Signals::catch()?);
        let watch = |simulation: &mut Simulation| signals.caught().and_then(|()| summary.watch(simulation));
        let outcome = self.simulate(&mut simulation, target, series, &mut checkpoint, watch).and_then(|()| {
            let summary = summary.finish(&mut simulation, self.json)?;
            self.save(&mut simulation).map(|()| summary)
        });
        if let Err(Error::Interrupted { .. } | Error::File { .. } | Error::Stopped { .. }) = outcome {
            match checkpoint.save(&mut simulation) {
                Ok((path, _)) => {
                    notice(format!("The run is saved. To go on:\n  {}", self.resuming(&path, &simulation, target)))
                }
                Err(Error::Stopped { .. }) => {}
                Err(error) => notice(format!("the run could not be saved: {error}")),
            }
        }
        let summary = outcome?;
        checkpoint.remove();
        super::print(summary)
    }

    fn simulate(
        &self,
        simulation: &mut Simulation,
        target: Target,
        mut series: Option<Series>,
        checkpoint: &mut PeriodicCheckpoint,
        mut watch: impl FnMut(&mut Simulation) -> Result<()>,
    ) -> Result<()> {
        let mut log = self.log.as_deref().map(TotalsLog::create).transpose()?;
        let (start, progress, parts) = (simulation.time(), Progress::new(), if log.is_some() { LOG_ROWS } else { 1 });
        for part in 0..=parts {
            let waypoint = waypoint(start, target, part, parts);
            loop {
                let stop = series.as_ref().map_or(waypoint, |series| waypoint.or_time(series.due()));
                let arrived = simulation.advance(stop, Instant::now() + Duration::from_millis(100))?;
                if let Some(series) = series.as_mut().filter(|_| arrived) {
                    series.save_if_due(simulation)?;
                }
                if arrived && simulation.has_reached(waypoint) {
                    break;
                }
                progress.follow(simulation, start, target);
                watch(simulation)?;
                match checkpoint.is_due().then(|| checkpoint.save(simulation)) {
                    Some(Ok((path, true))) if matches!(target, Target::Steps(_)) => {
                        progress.say(format!("Keeping a checkpoint in {}", path.display()))
                    }
                    Some(Ok((path, true))) => progress
                        .say(format!("If this run dies, go on with:\n  {}", self.resuming(&path, simulation, target))),
                    Some(Err(error)) => progress.say(format!("no checkpoint was saved: {error}")),
                    _ => {}
                }
            }
            if let Some(log) = &mut log {
                log.record(simulation.totals()?, simulation.time(), simulation.steps())?;
            }
        }
        Ok(())
    }

    fn save(&self, simulation: &mut Simulation) -> Result<()> {
        match &self.out {
            Some(path) if Format::of(path)? == Format::Snapshot => io::write(path, simulation.resumable_state()?),
            Some(path) => super::input::write(path, simulation.state()?),
            None => Ok(()),
        }
    }

    fn series(&self, state: &State, target: Target) -> Result<Option<Series>> {
        let Some((every, folder)) = self.every.zip(self.snapshots.as_deref()) else { return Ok(None) };
        let every =
            every.in_units(state.units()).and_then(check::positive).map_err(|cause| Error::input("--every", cause))?;
        Series::open(folder, every, (&self.input, state), target, self.overwrite).map(Some)
    }

    /// The command that finishes this run from a checkpoint of its present state.
    fn resuming(&self, checkpoint: &Path, simulation: &Simulation, target: Target) -> String {
        let text = |path: &Path| path.display().to_string();
        let every = self.every.and_then(|every| every.in_units(simulation.last_state().units()).ok());
        let flags = [
            ("--until", Some(target.time()).filter(|time| time.is_finite()).map(|time| time.to_string())),
            (
                "--steps",
                Some(target.steps())
                    .filter(|&steps| steps < u64::MAX)
                    .map(|steps| (steps - simulation.steps()).to_string()),
            ),
            ("--out", self.out.as_deref().map(text)),
            ("--every", every.map(|every| every.to_string())),
            ("--snapshots", self.snapshots.as_deref().map(text)),
            ("--adapter", self.physics.adapter.clone()),
        ];
        let quoted = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
        let flags =
            flags.into_iter().filter_map(|(flag, value)| value.map(|value| format!(" {flag}={}", quoted(&value))));
        format!("holmberg run {}{}", quoted(&text(&Path::new(".").join(checkpoint))), flags.collect::<String>())
    }

    fn check_outputs(&self) -> Result<()> {
        if let Some(out) = &self.out {
            check_output(&self.input, out)?;
        }
        let Some(log) = &self.log else { return Ok(()) };
        if self.out.as_ref().is_some_and(|out| std::path::absolute(out).ok() == std::path::absolute(log).ok()) {
            return Err(Error::input("--log", "it names the same file as --out"));
        }
        check_distinct(&self.input, log)?;
        io::check_writable(log)
    }
}
