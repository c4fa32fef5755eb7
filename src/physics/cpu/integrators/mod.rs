//! The ways to take a step, and what the stepper asks of each.

pub mod leapfrog;
pub mod own_steps;
pub mod radau;
mod radau_constants;
mod shared_step;
pub mod wisdom_holman;

use super::system::{Outcome, System};
use crate::gpu::Fence;
use crate::model::{Checkpoint, Result};
use crate::physics::Observation;

/// An integrator with the bodies' motion. It has no clock: its times, those of errors too, count from the last whole step.
pub trait Integrate: Send + 'static {
    /// Whether [`Self::observe`] needs the step to have been attempted.
    const INTERPOLATES: bool = false;

    /// Works out a step of `dt` without taking it. One that never takes a step again can leave all to [`Self::commit`].
    fn attempt(&mut self, _system: &mut System, dt: f64) -> Result<Verdict> {
        Ok(Verdict::Accept { next: dt })
    }

    /// Takes the step last attempted, and merges the bodies that met in it. It may take up to `most_steps` of that length.
    fn commit(&mut self, system: &mut System, dt: f64, most_steps: u64) -> Result<Taken>;

    /// The bodies in id order after a part of the next step, and what contacts did in it.
    fn observe(&self, system: &System, part: Part) -> Result<(Vec<Observation>, Outcome)>;

    /// For one that has sent work to a device: what to wait for before anything else is asked of it.
    fn wait(&mut self, _reads_tracers: bool) -> Result<Option<Fence>> {
        Ok(None)
    }

    /// Puts in all that its next step depends on. The `system` is saved after it.
    fn save(&mut self, system: &mut System, checkpoint: &mut Checkpoint);
}

pub enum Verdict {
    Accept { next: f64 },
    Retry { shorter: f64 },
}

/// What a commit did.
pub struct Taken {
    pub steps: u64,
    /// Forces on one body each.
    pub evaluations: u64,
    /// Its cost, about.
    pub pairs: usize,
    pub bodies_left: usize,
    /// `None` keeps the verdict's.
    pub next_step: Option<f64>,
    pub outcome: Outcome,
}

/// The first `span` of a step of `dt`. It is looked at and dropped.
#[derive(Clone, Copy)]
pub struct Part {
    pub span: f64,
    pub dt: f64,
    /// Without this, the tracers may be left out.
    pub tracers: bool,
}
