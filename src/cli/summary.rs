//! What a run prints at its end.

use crate::model::{Result, Totals, brief, grouped};
use crate::simulation::Simulation;
use std::time::Instant;

/// Enough for a median to 10%, at a small part of a step's cost.
const ERROR_SAMPLE: usize = 200;

pub struct Summary {
    totals: Totals,
    began: Instant,
}

impl Summary {
    pub fn begin(simulation: &mut Simulation) -> Result<Self> {
        let totals = simulation.totals()?;
        Ok(Self { totals, began: Instant::now() })
    }

    pub fn finish(self, simulation: &mut Simulation) -> Result<String> {
        let seconds = self.began.elapsed().as_secs_f64();
        let totals = simulation.totals()?;
        let (drift, spent) = (totals.drift_since(&self.totals), totals.spent - self.totals.spent);
        let (state, steps) = (simulation.last_state(), simulation.steps());
        let rate = steps as f64 / seconds;
        let momentum = match state.bodies.pinned.contains(&true) || state.world.acts() {
            true => "not conserved beside pinned bodies, obstacles or outside forces".to_owned(),
            false => format!("{:.1e}", drift.momentum),
        };
        let mut lines = vec![
            ("time", state.units().show_time(simulation.time())),
            ("steps", format!("{} whole, in {} s", grouped(steps), brief(seconds))),
            ("rate", format!("{} steps/s, {} body steps/s", brief(rate), brief(rate * state.bodies.len() as f64))),
            ("energy drift", format!("{:.1e}", drift.energy)),
            ("momentum drift", momentum),
        ];
        if simulation.method().contacts.is_some() {
            lines.push((
                "energy lost",
                format!("{} to collisions, friction and drag, which the drift allows for", brief(spent)),
            ));
            lines.push(("bodies", grouped(simulation.state()?.bodies.len() as u64)));
        }
        if simulation.method().tree_accuracy.is_some() {
            let error = simulation.force_error(ERROR_SAMPLE)?;
            lines.push((
                "force error",
                format!("median {:.1e}, 99th percentile {:.1e}, sampled", error.median, error.p99),
            ));
        }
        Ok(table(lines))
    }
}

pub fn table<'a>(lines: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let lines: Vec<String> = lines.into_iter().map(|(name, value)| format!("{name:<16}{value}")).collect();
    lines.join("\n")
}
