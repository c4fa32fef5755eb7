//! `holmberg run`

use super::input::{End, Physics, check_distinct, check_output};
use super::progress::{Progress, announce};
use super::summary::Summary;
use crate::io::{self, TotalsLog};
use crate::model::{Error, Result};
use crate::simulation::{Simulation, Target};
use std::path::PathBuf;
use std::time::{Duration, Instant};

const LOG_ROWS: u64 = 100;

#[derive(clap::Args)]
pub struct Run {
    /// A built-in scene's name, a scene file or a table
    input: PathBuf,
    #[command(flatten)]
    end: End,
    /// Save the end state
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the conserved totals at 100 even intervals, as CSV
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    #[command(flatten)]
    physics: Physics,
}

/// The end of the `part`-th of `parts` equal parts of a run.
pub fn waypoint(start: f64, target: Target, part: u64, parts: u64) -> Target {
    match target {
        _ if part == parts => target,
        Target::Time(end) => Target::Time(start + (end - start) * (part as f64 / parts as f64)),
        Target::Steps(steps) => Target::Steps((u128::from(steps) * u128::from(part) / u128::from(parts)) as u64),
    }
}

impl Run {
    pub fn execute(self) -> Result<()> {
        self.check_outputs()?;
        let state = self.physics.load(&self.input)?;
        let (start, target) = (state.time, self.end.target(&state)?);
        let mut simulation = Simulation::new(state, self.physics.hardware())?;
        announce(&simulation);

        let mut log = self.log.as_deref().map(TotalsLog::create).transpose()?;
        let (summary, progress) = (Summary::begin(&mut simulation)?, Progress::new());
        let parts = if log.is_some() { LOG_ROWS } else { 1 };
        for part in 0..=parts {
            let waypoint = waypoint(start, target, part, parts);
            while !simulation.advance(waypoint, Instant::now() + Duration::from_millis(100))? {
                progress.follow(&simulation, start, target);
            }
            if let Some(log) = &mut log {
                log.record(simulation.totals()?, simulation.time(), simulation.steps())?;
            }
        }
        drop(progress);
        let summary = summary.finish(&mut simulation)?;
        if let Some(path) = &self.out {
            io::write(path, simulation.state()?)?;
        }
        super::print(summary)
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
