//! One evaluation of gravity, with no run.

use super::choices::method;
use super::gpu_engine;
use super::hardware::{CPU_PAIRS, Hardware};
use crate::model::{Backend, Body, Gravity, Integrator, Result, Settings, State};
use crate::physics::{Request, cpu, observe_into};
use glam::{DVec3, DVec4};

/// Exact sums at this many points cost about what sending the bodies to a device does.
const FEW_POINTS: usize = 200;

impl Hardware {
    /// The acceleration and, in `w`, the potential that each body gets from the others, or that each of `points` gets from all.
    /// A body without a softening length has none. A later call reuses the device and its kernels.
    pub fn field(&mut self, mut state: State, points: Option<&[DVec3]>) -> Result<Vec<DVec4>> {
        let Settings { units, g, softening, gravity, accuracy, .. } = state.settings;
        let integrator = Some(Integrator::Leapfrog);
        let sources = state.bodies.len();
        state.settings =
            Settings { units, g, softening, gravity, accuracy, integrator, shared_step: true, ..Settings::default() };
        state.validate()?;
        for &point in points.unwrap_or_default() {
            state.bodies.push(Body::default().at(point));
        }
        let bodies = &state.bodies;
        bodies.check()?;
        let wanted = if points.is_some() { sources..bodies.len() } else { 0..sources };
        let is_small = wanted.len() * sources <= CPU_PAIRS.max(FEW_POINTS * sources);
        let is_free = self.backend == Backend::Auto && gravity != Gravity::Tree;
        let stays_on_cpu = wanted.is_empty() || (is_small && is_free);
        let (device, method) = if stays_on_cpu { (None, method(&state, None)) } else { self.choose(&state)? };
        let Some(device) = device else { return Ok(cpu::exact_field(bodies, &Vec::from_iter(wanted), &method)) };
        let row_of = |id| bodies.slot(id)?.checked_sub(wanted.start);
        let mut engine = gpu_engine(&device, bodies, 0.0, &method)?;
        let request = Request::Observe { time: 0.0, forces: true };
        observe_into(&mut engine, request, (wanted.len(), row_of), |body| body.acceleration.extend(body.potential))
    }
}
