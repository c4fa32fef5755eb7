//! Restart blocks of commit bcb9e24, in which own steps and Wisdom-Holman each kept a clock of their own.

use super::stepper::Pace;
use super::system::System;
use super::{OwnSteps, Ticks};
use crate::model::{Bodies, Checkpoint, Integrator, Result};
use crate::physics::{Clock, Method};
use serde::Deserialize;

/// What both kept.
#[derive(Deserialize)]
struct OwnClock {
    start: f64,
    steps: u64,
    #[serde(default)]
    evaluations: u64,
}

/// Gives such a block today's layout, and leaves any other as it is. `bodies` are those that it was saved with.
pub fn upgrade(checkpoint: &mut Checkpoint, bodies: &Bodies, method: &Method, on_gpu: bool) -> Result<()> {
    if method.integrator == Integrator::WisdomHolman && !checkpoint.fields.contains_key("barycentre") {
        let OwnClock { start, steps, .. } = checkpoint.field("pace")?;
        let mut pace = Pace::new(bodies, start, method);
        let time = start + steps as f64 * pace.clock.dt;
        pace.clock = Clock { time, steps, evaluations: steps.saturating_mul(pace.clock.bodies), ..pace.clock };
        checkpoint.put("barycentre", checkpoint.field::<serde_json::Value>("pace")?);
        checkpoint.put("pace", pace);
        System::new(bodies, method).save(checkpoint);
    } else if !on_gpu && OwnSteps::serves(method) && !checkpoint.fields.contains_key("pace") {
        if method.integrator == Integrator::Radau {
            // The tracers' columns had rows for the masses too.
            let is_tracer: Vec<bool> =
                checkpoint.column::<f64>("mass", bodies.len())?.iter().map(|&mass| mass == 0.0).collect();
            checkpoint.retain_rows(&is_tracer);
            checkpoint.put("bodies", is_tracer.iter().filter(|&&is_tracer| is_tracer).count());
        }
        let OwnClock { start, steps, evaluations } = checkpoint.field("ticks")?;
        let time = start + checkpoint.field::<Ticks>("ticks")?.age();
        let mut pace = Pace::new(bodies, start, method);
        pace.clock = Clock { time, steps, evaluations, bodies: checkpoint.field("bodies")?, ..pace.clock };
        checkpoint.put("pace", pace);
    }
    Ok(())
}
