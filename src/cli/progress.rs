//! The progress bar, and the line that says how a run will be computed.

use super::{notice, summary};
use crate::model::Choice;
use crate::model::{brief, counted_bodies, grouped};
use crate::simulation::{Simulation, Target};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const TICKS: u64 = 10_000;

pub struct Progress(ProgressBar);

impl Progress {
    /// It shows only on a terminal.
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {msg}  ETA {eta}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = if crate::ranks::Ranks::world().is_first() { ProgressBar::new(TICKS) } else { ProgressBar::hidden() };
        Self(bar.with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, share: f64, message: String) {
        self.0.set_position((share * TICKS as f64) as u64);
        self.0.set_message(message);
    }

    pub fn say(&self, text: String) {
        self.0.suspend(|| notice(text));
    }

    /// Shows how far a run that began at time `start` has come.
    pub fn follow(&self, simulation: &Simulation, start: f64, target: Target) {
        self.show(share_done(simulation, start, target), position(simulation));
    }
}

pub fn share_done(simulation: &Simulation, start: f64, target: Target) -> f64 {
    let by_time = (simulation.time() - start) / (target.time() - start);
    by_time.max(simulation.steps() as f64 / target.steps() as f64)
}

/// As "t = 35 Myr, step 1,200".
pub fn position(simulation: &Simulation) -> String {
    let time = simulation.last_state().units().show_time(simulation.time());
    format!("t = {time}, step {}", grouped(simulation.steps()))
}

pub fn announce(simulation: &Simulation) -> crate::model::Result<()> {
    let ranks = Some(simulation.hardware().ranks.count).filter(|&count| count > 1);
    let method = simulation.method();
    let state = simulation.last_state();
    notice(format!(
        "{}, G = {}, {}, {} on {}, softening {}, on {}{}",
        counted_bodies(simulation.count()),
        brief(method.g),
        summary::solver(method),
        method.integrator.word(),
        summary::stepping(method, state.units()),
        summary::lengths(simulation.softening_range()?, state),
        ranks.map(|count| format!("{count} ranks, the first with ")).unwrap_or_default(),
        simulation.gpu().map_or("the CPU".to_owned(), |gpu| gpu.name()),
    ));
    simulation.device_notice().into_iter().for_each(notice);
    simulation.compromise().into_iter().for_each(notice);
    if let Some(reason) = simulation.not_resumed() {
        notice(format!("The run goes on from the snapshot's particles, not bit for bit: {reason}."));
    }
    Ok(())
}
