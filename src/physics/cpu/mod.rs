//! The double-precision back end: the reference, and the precise path for a few bodies.

mod contacts;
mod forces;
mod integrators;
mod masses;
mod stepper;
mod system;

pub use forces::{DirectSum, ExtraTerms, Force, exact_field};
pub use integrators::own_steps::{CAUTIOUS_LEVEL, HIGHEST_LEVEL, Pacing, STILL, Ticks, Track};
pub use integrators::wisdom_holman;
pub use masses::Masses;
pub use stepper::totals_of;

use super::{Clock, Engine, Method, Request, Scheme, StepRule};
use crate::model::{Bodies, Checkpoint, Integrator, Result};
use glam::DVec3;
use integrators::leapfrog::Leapfrog;
use integrators::own_steps::BlockEngine;
use integrators::radau::Radau;
use stepper::{CpuEngine, Pace};
use system::{Motion, Outcome, System};

/// An integrator with its state.
trait Stepper: Send + 'static {
    /// Whether a step stays right while two bodies pass through each other.
    const EXACT_IN_CONTACT: bool;
    /// Whether [`Self::partial`] needs the step to have been attempted.
    const INTERPOLATES: bool;

    /// Forces on each body in a step, about.
    const EVALUATIONS: u64;

    /// Works out a step of `dt`, without taking it.
    fn attempt(&mut self, system: &mut System, dt: f64) -> Verdict;

    /// The motion and the accelerations after the part `span` of a step of `dt`. It evaluates no force.
    fn partial(&self, system: &System, span: f64, dt: f64) -> (Motion, Vec<DVec3>, Outcome);
    /// Takes the step last attempted.
    fn commit(&mut self, system: &mut System, span: f64) -> Outcome;
    fn motion(&self) -> Motion;

    fn accelerations(&self) -> &[DVec3];
    /// Starts over with other bodies.
    fn restart(&mut self, motion: Motion, system: &mut System);
    /// All that the next step depends on, by name. Each column has a vector for each body, or is one number.
    fn columns(&mut self) -> Vec<(&'static str, &mut [f64])>;
}

enum Verdict {
    Accept { next: f64 },
    Retry { shorter: f64 },
    NotFinite { slot: usize },
    Beyond(super::ContactLimit),
}

fn takes_block_steps(method: &Method) -> bool {
    method.own_steps || method.integrator == Integrator::Hermite
}

/// Starts the CPU back end at `time`.
pub fn engine(bodies: &Bodies, time: f64, method: &Method) -> Result<Box<dyn Engine>> {
    if takes_block_steps(method) {
        return Ok(Box::new(BlockEngine::new(bodies, time, method)?));
    }
    let (dt, longest_step) = StepRule::first_and_longest(bodies, method);
    let clock = Clock { time, dt, bodies: bodies.len() as u64, ..Clock::default() };
    let fixed = method.dt.is_some();
    let pace = Pace {
        start: time,
        clock,
        time_residue: 0.0,
        fixed,
        longest_step,
        aging: StepRule::new(method).aging,
        waiting: None,
        spent: 0.0,
    };
    let motion = Motion { position: bodies.position.clone(), velocity: bodies.velocity.clone() };
    assemble(System::new(bodies, method), motion, pace, method, None)
}

pub fn resume(checkpoint: &Checkpoint, method: &Method) -> Result<Box<dyn Engine>> {
    if takes_block_steps(method) {
        return Ok(Box::new(BlockEngine::resume(checkpoint, method)?));
    }
    let system = System::restore(checkpoint, method)?;
    let zeros = vec![DVec3::ZERO; system.id.len()];
    let motion = Motion { position: zeros.clone(), velocity: zeros };
    assemble(system, motion, checkpoint.field("pace")?, method, Some(checkpoint))
}

fn assemble(
    mut system: System,
    motion: Motion,
    pace: Pace,
    method: &Method,
    saved: Option<&Checkpoint>,
) -> Result<Box<dyn Engine>> {
    fn boxed<S: Stepper>(
        mut stepper: S,
        system: System,
        pace: Pace,
        saved: Option<&Checkpoint>,
    ) -> Result<Box<dyn Engine>> {
        if let Some(checkpoint) = saved {
            for (name, values) in stepper.columns() {
                values.copy_from_slice(checkpoint.column(name, values.len())?);
            }
        }
        Ok(Box::new(CpuEngine { system, stepper, pace, collisions: Default::default(), request: Request::Settle }))
    }
    system.steps = pace.clock.steps;
    match Scheme::of(method.integrator) {
        Some(scheme) => boxed(Leapfrog::new(motion, &mut system, scheme, method), system, pace, saved),
        None => boxed(Radau::new(&motion, &mut system), system, pace, saved),
    }
}

/// Kahan's sum: `residue` keeps what rounding drops from `sum`.
#[inline(always)]
fn add_compensated<T>(sum: &mut T, residue: &mut T, term: T)
where
    T: Copy + std::ops::Add<Output = T> + std::ops::Sub<Output = T>,
{
    let term = term + *residue;
    let next = *sum + term;
    *residue = term - (next - *sum);
    *sum = next;
}
