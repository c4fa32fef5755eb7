//! Where a simulation runs. The choice follows from the input and the kind of adapter, so it is the same on every run.

use super::choices::{is_few, method_with, stepping};
use super::features::{Feature, Features};
use crate::gpu::Gpu;
use crate::model::{Backend, Collisions, Error, Result, State};
use crate::physics::Method;
use crate::physics::cpu::wisdom_holman;
use crate::physics::gpu::DeviceContext;
use crate::ranks::Ranks;

/// With more pairs than this in a step, a GPU outruns the CPU's Hermite integrator in spite of its latency.
pub(super) const CPU_PAIRS: usize = 4096 * 4096;
/// The same for the count of tracers about a few masses.
const CPU_TRACERS: usize = 50_000;

/// Where a simulation may run.
#[derive(Clone, Default)]
pub struct Hardware {
    /// The CPU, the GPU, or whichever suits.
    pub backend: Backend,
    /// Part of the name of the adapter to open.
    pub adapter: Option<String>,
    /// A device that is open already.
    pub(crate) device: Option<DeviceContext>,
    pub(crate) lacks_adapter: bool,
    /// With several, the state is this rank's share, and every rank makes the same calls.
    pub(crate) ranks: Ranks,
}

impl From<Backend> for Hardware {
    fn from(backend: Backend) -> Self {
        Self { backend, ..Self::default() }
    }
}

impl Hardware {
    /// Whether a GPU was looked for and none was found, so that the CPU took its work.
    pub fn lacks_adapter(&self) -> bool {
        self.lacks_adapter
    }

    /// Whether an adapter has been looked for. If so, clones need not look again.
    pub fn has_looked(&self) -> bool {
        self.lacks_adapter || self.device.is_some()
    }

    /// The device to simulate on, or `None` for the CPU, and the method. It refuses features that do not combine.
    pub(super) fn choose(&mut self, state: &State) -> Result<(Option<DeviceContext>, Method)> {
        let asked = Features::asked(state, self.backend);
        asked.check()?;
        let stepping = stepping(state, asked);
        let device = self.device_for(state, asked, stepping)?;
        let asked = if device.is_some() { asked.with(Feature::Gpu) } else { asked };
        let method = method_with(state, device.as_ref(), stepping, asked);
        Ok((device, method))
    }

    /// It is opened if need be.
    fn device_for(&mut self, state: &State, asked: Features, stepping: Feature) -> Result<Option<DeviceContext>> {
        let bodies = &state.bodies;
        let needs_gpu = asked.has(Feature::Gpu);
        if asked.has(Feature::Cpu) || bodies.is_empty() {
            return Ok(None);
        }
        if let Some(cause) = why_not_on_gpu(state, asked) {
            let refusal = Error::input("the bodies", format!("{cause}; use `backend = cpu`"));
            return if needs_gpu { Err(refusal) } else { Ok(None) };
        }
        if needs_gpu {
            return self.open(true);
        }
        if is_few(bodies) || !asked.with(stepping).with(Feature::Gpu).combine() {
            return Ok(None);
        }
        // The integrators of high order are quicker on the CPU itself than on a software adapter.
        let suits_hardware = match stepping {
            Feature::Guided | Feature::WisdomHolman => bodies.len() > CPU_TRACERS,
            Feature::Hermite => bodies.len().saturating_mul(bodies.acting()) > CPU_PAIRS || bodies.len() > CPU_TRACERS,
            _ => return self.open(false),
        };
        let device = if suits_hardware { self.open(false)? } else { None };
        Ok(device.filter(|device| !device.gpu.is_software()))
    }

    /// Opens the device before it is known to be wanted. A failure comes again when it is.
    #[cfg(command_line)]
    pub(crate) fn open_early(&mut self) {
        self.open(true).ok();
    }

    /// `None` if there is no adapter and none is `needed`.
    pub(super) fn open(&mut self, needed: bool) -> Result<Option<DeviceContext>> {
        if self.device.is_none() && (needed || !self.lacks_adapter) {
            let name = self.adapter.as_deref();
            let turn = self.ranks.on_machine;
            match if turn == 0 { Gpu::open(name) } else { Gpu::open_in_turn(name, turn) } {
                Err(Error::NoAdapter(_)) if !needed && self.adapter.is_none() => self.lacks_adapter = true,
                opened => self.device = Some(super::TuningFile::of(&opened?).device()),
            }
        }
        Ok(self.device.clone())
    }
}

/// Whether a small body's bounce off a large one would be lost in rounding.
fn outranges_f32(state: &State) -> bool {
    let radii = || state.bodies.radius.iter().copied().filter(|&radius| radius > 0.0);
    state.settings.collisions == Collisions::Bounce
        && radii().fold(f64::INFINITY, f64::min) < 1e-6 * radii().fold(0.0, f64::max)
}

fn why_not_on_gpu(state: &State, asked: Features) -> Option<&'static str> {
    if outranges_f32(state) {
        Some("one that bounces is under a millionth of another's size, which the GPU cannot resolve")
    } else if asked.has(Feature::WisdomHolman) && !wisdom_holman::has_work_for_gpu(&state.bodies) {
        Some("wisdom-holman gives the GPU only tracers, about up to 8,192 masses, so here it would have no work")
    } else {
        None
    }
}
