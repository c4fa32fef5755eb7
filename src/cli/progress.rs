//! The progress bar and the spinner, and the line that says how a run will be computed.

use super::{notice, summary};
use crate::model::Choice;
use crate::model::{Units, brief, counted_bodies, grouped};
use crate::simulation::{Simulation, Target};
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use std::sync::LazyLock;
use std::time::Duration;

const TICKS: u64 = 10_000;
const SPINNER_TICK: Duration = Duration::from_millis(250);

/// They show only on a terminal, and only on the first rank.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

fn shown(bar: ProgressBar, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
    if crate::ranks::Ranks::world().is_first() { BARS.add(bar) } else { bar }
}

/// Takes the bars off the terminal while `print` writes to it.
pub fn between_bars(print: impl FnOnce()) {
    BARS.suspend(print);
}

/// For work whose length is not known.
pub struct Spinner(ProgressBar);

impl Spinner {
    pub fn new(message: String) -> Self {
        let bar = shown(ProgressBar::hidden().with_message(message), "{spinner} {msg}  {elapsed}");
        if !bar.is_hidden() {
            bar.enable_steady_tick(SPINNER_TICK);
        }
        Self(bar)
    }

    pub fn show(&self, message: String) {
        self.0.set_message(message);
    }
}

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        let bar = ProgressBar::hidden();
        bar.set_length(TICKS);
        Self(shown(bar, "{wide_bar} {percent:>3}%  {msg}  ETA {eta}"))
    }

    pub fn show(&self, share: f64, message: String) {
        self.0.set_position((share * TICKS as f64) as u64);
        self.0.set_message(message);
    }

    /// Shows how far a run that began at time `start` has come.
    pub fn follow(&self, simulation: &Simulation, start: f64, target: Target) {
        let moment = Moment::of(simulation);
        self.show(moment.share_done(start, target), moment.to_string());
    }
}

/// How far a run has come. It shows as "t = 35 Myr, step 1,200".
pub struct Moment {
    pub time: f64,
    pub steps: u64,
    pub units: Units,
}

impl Moment {
    pub fn of(simulation: &Simulation) -> Self {
        Self { time: simulation.time(), steps: simulation.steps(), units: simulation.last_state().units() }
    }

    pub fn share_done(&self, start: f64, target: Target) -> f64 {
        let by_time = (self.time - start) / (target.time() - start);
        by_time.max(self.steps as f64 / target.steps() as f64)
    }
}

impl std::fmt::Display for Moment {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "t = {}, step {}", self.units.show_time(self.time), grouped(self.steps))
    }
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
