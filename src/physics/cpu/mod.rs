//! The double-precision back end: the reference, and the precise path for a few bodies.
//! It is one [`Stepper`], into which each integrator plugs.

mod contacts;
mod forces;
mod integrators;
mod released;
mod stepper;
mod system;

pub use contacts::{Path, meetings};
pub use forces::{DirectSum, ExtraTerms, Force, add_forces, exact_field, totals_of};
pub use integrators::own_steps::{CAUTIOUS_LEVEL, Guide, HIGHEST_LEVEL, OwnSteps, Pacing, STILL, Ticks, Track};
pub use integrators::radau::Radau;
pub use integrators::wisdom_holman;
pub use released::upgrade;
pub use stepper::Stepper;

use super::{Engine, Method};
use crate::gpu::Gpu;
use crate::model::{Bodies, Checkpoint, Integrator, Result};
use integrators::leapfrog::Leapfrog;
use wisdom_holman::WisdomHolman;

/// Starts a stepper at `time`. With a `gpu`, the tracers of Wisdom-Holman follow their planets there.
pub fn engine(bodies: &Bodies, time: f64, method: &Method, gpu: Option<&Gpu>) -> Result<Box<dyn Engine>> {
    Ok(match method.integrator {
        Integrator::WisdomHolman => Box::new(WisdomHolman::start(bodies, time, method, gpu)?),
        _ if OwnSteps::serves(method) => Box::new(OwnSteps::start(bodies, time, method)?),
        Integrator::Radau => Box::new(Stepper::<Radau>::start(bodies, time, method)),
        _ => Box::new(Stepper::<Leapfrog>::start(bodies, time, method)),
    })
}

pub fn resume(checkpoint: &Checkpoint, method: &Method, gpu: Option<&Gpu>) -> Result<Box<dyn Engine>> {
    Ok(match method.integrator {
        Integrator::WisdomHolman => Box::new(WisdomHolman::resume(checkpoint, method, gpu)?),
        _ if OwnSteps::serves(method) => Box::new(OwnSteps::resume(checkpoint, method)?),
        Integrator::Radau => Box::new(Stepper::<Radau>::resume(checkpoint, method)?),
        _ => Box::new(Stepper::<Leapfrog>::resume(checkpoint, method)?),
    })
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
