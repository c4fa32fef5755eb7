//! The choices left open by the settings: back end, solver, integrator and softening.
//! Each follows from the input and the kind of adapter, so it is the same on every run.

use crate::gpu::Gpu;
use crate::model::{Backend, Bodies, Error, FEW, Gravity, Integrator, Result, Settings, State};
use crate::physics::gpu::DeviceContext;
use crate::physics::{Contacts, Method};
use rayon::prelude::*;

/// Where a simulation may run.
#[derive(Clone, Default)]
pub struct Hardware {
    /// The CPU, the GPU, or whichever suits.
    pub backend: Backend,
    /// Part of the name of the adapter to open.
    pub adapter: Option<String>,
    /// A device that is open already.
    pub(crate) device: Option<DeviceContext>,
}

impl From<Backend> for Hardware {
    fn from(backend: Backend) -> Self {
        Self { backend, ..Self::default() }
    }
}

impl Hardware {
    /// The device to simulate on, opened if need be, or `None` for the CPU.
    pub(super) fn choose(&mut self, state: &State) -> Result<Option<DeviceContext>> {
        let settings = &state.settings;
        let needs_gpu = self.backend == Backend::Gpu || settings.gravity == Gravity::Tree;
        let needs_cpu = self.backend == Backend::Cpu || settings.integrator == Some(Integrator::Radau);
        if needs_cpu && needs_gpu {
            let (place, cause) = match (self.backend, settings.gravity) {
                (Backend::Cpu, _) => ("`backend = cpu`", "the tree runs only on the GPU; add `gravity = direct`"),
                (_, Gravity::Tree) => {
                    ("the tree", "radau needs a direct sum; add `gravity = direct` or `integrator = leapfrog`")
                }
                _ => ("`backend = gpu`", "radau runs only on the CPU; add `integrator = leapfrog`"),
            };
            return Err(Error::input(place, cause));
        }
        if needs_cpu || state.bodies.is_empty() || (is_few(&state.bodies) && !needs_gpu) {
            return Ok(None);
        }
        self.open(needs_gpu)
    }

    /// `None` if there is no adapter and none is `needed`.
    pub(super) fn open(&mut self, needed: bool) -> Result<Option<DeviceContext>> {
        if self.device.is_none() {
            match Gpu::open(self.adapter.as_deref()) {
                Err(Error::NoAdapter(_)) if !needed && self.adapter.is_none() => {}
                opened => self.device = Some(DeviceContext::new(&opened?)),
            }
        }
        Ok(self.device.clone())
    }
}

/// Whether the CPU is the quicker. A few probes more do not tip it.
fn is_few(bodies: &Bodies) -> bool {
    bodies.acting() <= FEW && bodies.len() <= 2 * FEW
}

pub fn uses_tree(settings: &Settings, count: usize, device: Option<&DeviceContext>) -> bool {
    // Each tenfold gain in accuracy about doubles the tree's work.
    let crossover = |device: &DeviceContext| device.tuning.crossover as f64 * (1e-3 / settings.accuracy).powf(0.3);
    match settings.gravity {
        Gravity::Auto => device.is_some_and(|device| count as f64 >= crossover(device)),
        chosen => chosen == Gravity::Tree,
    }
}

pub fn method(state: &State, device: Option<&DeviceContext>) -> Method {
    let (Settings { accuracy, dt, .. }, bodies) = (state.settings, &state.bodies);
    let count = bodies.acting();
    let (g, contacts) = (state.settings.gravitational_constant(), Contacts::of(state));
    let smooth = contacts.as_ref().is_none_or(|contacts| !contacts.flights);
    let precise = device.is_none() && count <= FEW && dt.is_none() && smooth;
    // Bodies that collide are real objects, whose size keeps them apart.
    let are_sized = || (0..bodies.len()).all(|slot| bodies.radius[slot] > 0.0 || bodies.is_passive(slot));
    let solid = g == 0.0 || contacts.as_ref().is_some_and(|contacts| contacts.softness > 0.0 && are_sized());
    let tree = uses_tree(&state.settings, bodies.len(), device);
    Method {
        g,
        softening: state.softening().unwrap_or_else(|| if solid { 0.0 } else { suited_softening(&state.bodies) }),
        integrator: state.settings.integrator.unwrap_or(if precise { Integrator::Radau } else { Integrator::Leapfrog }),
        dt,
        tree_accuracy: (tree && g > 0.0).then_some(accuracy),
        contacts,
    }
}

/// Zero where the bodies are real objects, and else a third of the distance between neighbours.
pub fn suited_softening(bodies: &Bodies) -> f64 {
    if bodies.len() <= FEW {
        return 0.0;
    }
    let mut masses: Vec<f64> = bodies.mass.iter().copied().filter(|&mass| mass > 0.0).collect();
    let massive = masses.len();
    if massive <= FEW {
        return 0.0;
    }
    let heaviest = masses.select_nth_unstable_by(FEW.min(massive / 20), |a, b| b.total_cmp(a)).0;
    if heaviest.iter().sum::<f64>() > 0.95 * bodies.total_mass() {
        return 0.0;
    }
    // Neighbours, unlike the extent, do not care how far apart two clusters are.
    let slots = (0..bodies.len()).filter(|&slot| bodies.mass[slot] > 0.0);
    let sample: Vec<_> = slots.step_by((massive / 50_000) | 1).map(|slot| bodies.position[slot]).collect();
    let mut gaps: Vec<f64> = sample
        .par_iter()
        .step_by((sample.len() / 200) | 1)
        .map(|probe| {
            sample
                .iter()
                .map(|other| other.distance_squared(*probe))
                .filter(|&gap| gap > 0.0)
                .fold(f64::INFINITY, f64::min)
        })
        .collect();
    gaps.sort_by(f64::total_cmp);
    let spacing = gaps[gaps.len() / 2].sqrt() * (sample.len() as f64 / massive as f64).cbrt();
    // Two digits, so that the value printed is the value used.
    format!("{:.1e}", spacing / 3.0).parse().ok().filter(|length: &f64| length.is_finite()).unwrap_or(0.0)
}
