//! Many tracers about a few masses. The masses have a stepper of their own, which moves them by Gauss-Radau as if they
//! were alone. The tracers follow by the Hermite scheme, on either back end.

mod on_cpu;
mod on_gpu;

pub use on_cpu::GuidedOnCpu;
pub use on_gpu::GuidedOnGpu;

use super::Method;
use super::cpu::{Radau, Stepper};
use crate::model::{Bodies, Checkpoint, Result};

/// In a restart block, the masses' names start with this.
const PREFIX: &str = "masses_";

type Masses = Stepper<Radau>;

fn alone(method: &Method) -> Method {
    Method { own_steps: false, ..method.clone() }
}

fn start_masses(masses: &Bodies, time: f64, method: &Method) -> Masses {
    Masses::start(masses, time, &alone(method))
}

fn resume_masses(checkpoint: &Checkpoint, method: &Method) -> Result<Masses> {
    Masses::resume(&checkpoint.nested(PREFIX), &alone(method))
}
