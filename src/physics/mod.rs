//! The two back ends, and what they share: the contract, the schemes and the step rule.

mod blocking;
mod collision_log;
pub mod cpu;
pub mod distributed;
pub mod gpu;
mod guided;
pub mod impacts;
mod rules;

pub use blocking::{complete, observe_into, wall_clock};
pub use collision_log::{CollisionLog, KEPT_BOUNCES};
pub use guided::{GuidedOnCpu, GuidedOnGpu};
pub use rules::{
    CONTACT_RULE, ContactLimit, Contacts, OwnStepRule, Relativity, Scheme, StepRule, Wish, speed_at_contact,
};

use crate::gpu::Fence;
use crate::model::parallel::GRAIN;
use crate::model::{
    Bodies, BodyId, Checkpoint, Collision, Integrator, MAX_POTENTIALS, Potential, Result, Totals, check,
};
use glam::DVec3;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// The physics with every choice made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Method {
    pub g: f64,
    /// The length of all bodies or, with `own_softening`, the least among those that have mass.
    pub softening: f64,
    pub own_softening: bool,
    /// Some massive bodies are softened so little that their orbits about each other must set their steps.
    pub has_points: bool,
    /// M² / Σm²: the count of equal bodies that would be as grainy.
    pub effective_count: f64,
    /// The bodies started far too slow to hold themselves up, so their potential will change violently.
    pub is_cold: bool,
    pub integrator: Integrator,
    /// `None` adapts the step.
    pub dt: Option<f64>,
    /// Each body takes its own step. With `radau` only the tracers do, by the Hermite scheme.
    pub own_steps: bool,
    /// The accuracy asked of the tree; `None` sums every pair.
    pub tree_accuracy: Option<f64>,
    pub contacts: Option<Contacts>,
    #[serde(default)]
    pub potentials: Vec<Potential>,
    pub relativity: Option<Relativity>,
}

impl Method {
    /// Whether the masses move by Gauss-Radau, and tracers follow them on steps of their own.
    pub fn is_guided(&self) -> bool {
        self.integrator == Integrator::Radau && self.own_steps
    }

    /// Whether any body takes Hermite steps.
    pub fn uses_jerk(&self) -> bool {
        self.integrator == Integrator::Hermite || self.is_guided()
    }

    pub fn softening_of(&self, bodies: &Bodies, slot: usize) -> f64 {
        if self.own_softening { bodies.softening[slot] } else { self.softening }
    }

    /// For one that was read from a file.
    pub fn is_sound(&self) -> bool {
        self.tree_accuracy.is_none_or(|accuracy| check::accuracy(accuracy).is_ok())
            && self.dt.is_none_or(|dt| dt > 0.0)
            && !(self.own_steps && self.dt.is_some())
            && self.contacts.as_ref().is_none_or(Contacts::is_sound)
            && self.potentials.len() <= MAX_POTENTIALS
            && self.relativity.as_ref().is_none_or(|relativity| relativity.check().is_ok())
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
    pub bodies: u64,
    /// Forces on one body each, in all the steps.
    pub evaluations: u64,
}

impl Clock {
    /// How many steps of a fixed `dt` fit from `start` to `end`, forgiving rounding.
    pub fn fixed_steps(start: f64, end: f64, dt: f64) -> u64 {
        ((end - start) / dt * (1.0 + 4.0 * f64::EPSILON)) as u64
    }
}

/// One body at one time.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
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

/// Some bodies, in any order.
pub enum Observed {
    Listed(Vec<Observation>),
    Packed(gpu::PackedBodies),
}

impl Observed {
    /// Shows `visit` a few at a time, on all cores.
    pub fn for_each_part(&self, visit: impl Fn(&[Observation]) + Sync + Send) {
        match self {
            Self::Listed(seen) => seen.par_chunks(GRAIN).for_each(visit),
            Self::Packed(packed) => packed.unpacked().for_each(|seen| visit(&seen)),
        }
    }

    pub fn into_list(self) -> Vec<Observation> {
        match self {
            Self::Listed(seen) => seen,
            Self::Packed(packed) => packed.unpacked().flatten_iter().collect(),
        }
    }
}

/// What an engine can be asked to do. A `time` is within the next step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    Advance(Goal),
    /// Finishes any step in progress, so that the clock stands still. All below but `Collisions` do this first.
    Settle,
    /// The bodies' motion, for which it evaluates no force, or with `forces` their accelerations and potentials.
    /// The CPU gives both, with extrapolated accelerations in the first case.
    Observe {
        time: f64,
        forces: bool,
    },
    Totals {
        time: f64,
    },
    /// Those of the whole steps since they were last asked for, in no order.
    Collisions,
    Checkpoint,
}

pub enum Reply {
    Nothing,
    Bodies(Observed),
    /// A part of a checkpoint.
    Stored(gpu::StoredRows),
    Totals(Totals),
    Collisions(Vec<Collision>),
    Checkpoint(Checkpoint),
}

pub enum Progress {
    /// Poll again.
    Working,
    /// Nothing more can be done until this submission is.
    Waiting(Fence),
    /// A part of the reply, with more to come.
    Part(Reply),
    Done(Reply),
}

/// Holds the moving state. The steps it takes depend on that state alone: a time between two steps is seen
/// through a partial step that is then dropped. It starts no thread of its own, reads no clock and never waits.
pub trait Engine: Send {
    /// Replaces any earlier request. A step that was in progress goes on.
    fn submit(&mut self, request: Request);

    /// Does a little of the work. `now` is any clock that runs at the real rate; it only sets the size of submissions.
    fn poll(&mut self, now: Duration) -> Result<Progress>;

    fn clock(&self) -> Clock;

    /// `None` unless it is one of several ranks.
    fn rank_work(&self) -> Option<distributed::RankWork> {
        None
    }

    fn on_gpu(&self) -> Option<&gpu::GpuEngine> {
        None
    }

    fn on_gpu_mut(&mut self) -> Option<&mut gpu::GpuEngine> {
        None
    }
}
