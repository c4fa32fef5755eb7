//! The two back ends, and what they share: the contract, the schemes and the step rule.

mod contacts;
pub mod cpu;
pub mod gpu;
mod scheme;
mod step_rule;

pub use contacts::{CONTACT_RULE, Contacts};
pub use scheme::Scheme;
pub use step_rule::StepRule;

use crate::model::{BodyId, Checkpoint, Collision, Integrator, Result, Totals, check};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::time::Instant;

/// An engine holds this many collisions until they are taken, and then drops the oldest.
pub const KEPT_COLLISIONS: usize = 16_384;

/// The physics with every choice made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Method {
    pub g: f64,
    pub softening: f64,
    pub integrator: Integrator,
    /// `None` adapts the step.
    pub dt: Option<f64>,
    /// The accuracy asked of the tree; `None` sums every pair.
    pub tree_accuracy: Option<f64>,
    pub contacts: Option<Contacts>,
}

impl Method {
    /// For one that was read from a file.
    pub fn is_sound(&self) -> bool {
        self.tree_accuracy.is_none_or(|accuracy| check::accuracy(accuracy).is_ok())
            && self.dt.is_none_or(|dt| dt > 0.0)
            && self.contacts.as_ref().is_none_or(Contacts::is_sound)
    }
}

/// An engine takes whole steps until the next would pass either limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal {
    pub time: f64,
    pub steps: u64,
}

/// An engine's last whole step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    pub time: f64,
    pub steps: u64,
    /// The length of the next step.
    pub dt: f64,
    pub bodies: usize,
}

impl Clock {
    /// How many steps of a fixed `dt` fit from `start` to `end`, forgiving rounding.
    pub fn fixed_steps(start: f64, end: f64, dt: f64) -> u64 {
        ((end - start) / dt * (1.0 + 4.0 * f64::EPSILON)) as u64
    }
}

/// One body at one time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Observation {
    pub id: BodyId,
    pub mass: f64,
    pub radius: f64,
    pub position: DVec3,
    pub velocity: DVec3,
    pub acceleration: DVec3,
    /// Per unit mass.
    pub potential: f64,
}

/// Holds the moving state. The steps it takes depend on that state alone: a time between two
/// steps is seen through a partial step on a scratch copy.
pub trait Engine: Send {
    /// Works until the goal or the deadline, and says whether it reached the goal.
    /// A step that is cut short resumes at the next call.
    fn advance(&mut self, goal: Goal, deadline: Instant) -> Result<bool>;

    /// Finishes any step in progress, so that the clock stands still.
    fn settle(&mut self) -> Result<()> {
        Ok(())
    }

    fn clock(&self) -> Clock;

    /// Calls `visit` with each slot and its body at `time`, which is within the next step.
    fn observe(&mut self, time: f64, visit: &mut dyn FnMut(usize, Observation)) -> Result<()>;

    fn totals(&mut self, time: f64) -> Result<Totals>;

    /// The collisions of the whole steps since the last call, in no order.
    fn take_collisions(&mut self) -> Result<Vec<Collision>>;

    fn save(&mut self) -> Result<Checkpoint>;

    /// The state, if it lives on the device.
    fn resident(&self) -> Option<&gpu::Resident> {
        None
    }
}
