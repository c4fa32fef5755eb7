//! The choices left open by the settings: back end, solver, integrator and kind of steps.
//! Each follows from the input and the kind of adapter, so it is the same on every run.
//! Only bodies that can affect others are counted, so that adding tracers changes no other body's integrator.

use super::softening::MOST_STARS;
use crate::gpu::Gpu;
use crate::model::{Backend, Collisions, Error, Extent, FEW, Gravity, Integrator, Result, Settings, State};
use crate::physics::cpu::wisdom_holman;
use crate::physics::gpu::DeviceContext;
use crate::physics::{Contacts, Method, Relativity};
use crate::ranks::Ranks;

/// With more pairs than this in a step, a GPU outruns the CPU's Hermite integrator in spite of its latency.
pub(super) const CPU_PAIRS: usize = 4096 * 4096;
/// The same for the count of tracers about a few masses.
const CPU_TRACERS: usize = 50_000;
/// Softened bodies with a real one among them get the Hermite integrator up to this count.
const MOST_MIXED: usize = 4096;

/// v² r / GM, by the median relative speed and distance, below which a system collapses. In equilibrium it is 0.05 to 0.3.
const COLD: f64 = 0.02;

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
    /// The device to simulate on, opened if need be, or `None` for the CPU.
    pub(super) fn choose(&mut self, state: &State) -> Result<Option<DeviceContext>> {
        let (settings, bodies) = (&state.settings, &state.bodies);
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
        let (count, acting) = (bodies.len(), bodies.acting());
        if !needs_cpu && outranges_f32(state) {
            let cause = "one that bounces is under a millionth of another's size, which the GPU cannot resolve; use `backend = cpu`";
            return if needs_gpu { Err(Error::input("the bodies", cause)) } else { Ok(None) };
        }
        if needs_cpu || count == 0 || (acting <= FEW && count <= 2 * FEW && !needs_gpu) {
            return Ok(None);
        }
        // The integrators of high order are quicker on the CPU itself than on a software adapter.
        let suits_hardware = match integrator(state, Contacts::of(state).as_ref(), false) {
            _ if needs_gpu => return self.open(true),
            Integrator::Radau | Integrator::WisdomHolman => count > CPU_TRACERS,
            Integrator::Hermite => count.saturating_mul(acting) > CPU_PAIRS || count > CPU_TRACERS,
            _ => return self.open(false),
        };
        let device = if suits_hardware { self.open(false)? } else { None };
        Ok(device.filter(|device| !device.gpu.is_software()))
    }

    /// `None` if there is no adapter and none is `needed`.
    pub(super) fn open(&mut self, needed: bool) -> Result<Option<DeviceContext>> {
        if self.device.is_none() && (needed || !self.lacks_adapter) {
            let (name, turn) = (self.adapter.as_deref(), self.ranks.on_machine);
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

pub fn uses_tree(settings: &Settings, count: usize, device: Option<&DeviceContext>) -> bool {
    // Each tenfold gain in accuracy about doubles the tree's work.
    let crossover = |device: &DeviceContext| device.tuning.crossover as f64 * (1e-3 / settings.accuracy).powf(0.3);
    match settings.gravity {
        Gravity::Auto => device.is_some_and(|device| count as f64 >= crossover(device)),
        chosen => chosen == Gravity::Tree,
    }
}

/// Whether tracers are so many that they should leave the masses' steps, and take their own.
fn has_crowd_of_tracers(state: &State) -> bool {
    state.bodies.len() > 2 * FEW && !state.settings.shared_step
}

fn integrator(state: &State, contacts: Option<&Contacts>, on_gpu: bool) -> Integrator {
    let (settings, bodies) = (&state.settings, &state.bodies);
    let massive = || (0..bodies.len()).filter(|&slot| bodies.mass[slot] > 0.0);
    let (masses, points) = (massive().count(), massive().filter(|&slot| state.softening(slot) == 0.0).count());
    let is_free = contacts.is_none() && settings.gravitational_constant() > 0.0 && masses > 0;
    let are_tracers_in_potential = masses == 0 && contacts.is_none() && !state.world.potentials.is_empty();
    let is_few = bodies.acting() <= FEW && bodies.len() <= 2 * FEW;
    match settings.integrator {
        Some(given) => given,
        None if settings.dt.is_some() || settings.gravity == Gravity::Tree => Integrator::Leapfrog,
        None if is_free && masses <= FEW && has_crowd_of_tracers(state) => Integrator::Radau,
        None if is_few && !on_gpu && contacts.is_none_or(|contacts| !contacts.flights) => Integrator::Radau,
        None if are_tracers_in_potential => Integrator::Hermite,
        None if is_free && points > 0 && masses <= if points == masses { MOST_STARS } else { MOST_MIXED } => {
            Integrator::Hermite
        }
        None => Integrator::Leapfrog,
    }
}

pub fn method(state: &State, device: Option<&DeviceContext>) -> Method {
    let contacts = Contacts::of(state);
    method_with(state, device, integrator(state, contacts.as_ref(), device.is_some()), contacts)
}

/// For timing and checking a solver: every step gives every body a force, by leapfrog unless another was asked for.
pub fn method_for_whole_steps(state: &State, device: &DeviceContext) -> Method {
    let integrator = state.settings.integrator.unwrap_or(Integrator::Leapfrog);
    Method { own_steps: false, ..method_with(state, Some(device), integrator, Contacts::of(state)) }
}

fn method_with(
    state: &State,
    device: Option<&DeviceContext>,
    integrator: Integrator,
    contacts: Option<Contacts>,
) -> Method {
    let (settings, bodies, g) = (&state.settings, &state.bodies, state.settings.gravitational_constant());
    let may_step_alone = settings.dt.is_none() && !settings.shared_step && contacts.is_none() && g > 0.0;
    let own_steps = match integrator {
        Integrator::Radau => settings.integrator.is_none() && has_crowd_of_tracers(state),
        Integrator::Leapfrog | Integrator::Hermite => bodies.total_mass() > 0.0 || !state.world.potentials.is_empty(),
        Integrator::Euler | Integrator::SemiImplicit | Integrator::WisdomHolman => false,
    };
    let is_direct =
        matches!(integrator, Integrator::Radau | Integrator::Hermite | Integrator::WisdomHolman) || g == 0.0;
    let Extent { size, dispersion, .. } = Extent::of(bodies);
    let ([least, greatest], total) = (state.softening_range(), bodies.total_mass());
    let (softening, has_points) = least_softening(state);
    let is_cold = dispersion * dispersion * size < COLD * g * total;
    // A collapse of one scale needs short steps for nearly all bodies, and a shared one keeps its energy far better.
    let prefers_shared = integrator == Integrator::Leapfrog && is_cold && least == greatest && !has_points;
    Method {
        g,
        softening,
        own_softening: least < greatest,
        has_points,
        effective_count: if total > 0.0 {
            bodies.mass.iter().map(|mass| (mass / total).powi(2)).sum::<f64>().recip()
        } else {
            1.0
        },
        is_cold,
        integrator,
        dt: settings
            .dt
            .or_else(|| (integrator == Integrator::WisdomHolman).then(|| wisdom_holman::default_step(bodies, g))),
        own_steps: own_steps && may_step_alone && !prefers_shared,
        tree_accuracy: (!is_direct && uses_tree(settings, bodies.len(), device)).then_some(settings.accuracy),
        contacts,
        potentials: state.world.potentials.clone(),
        relativity: Relativity::of(state),
    }
}

/// The least length among the massive bodies, and whether it is next to nothing.
pub fn least_softening(state: &State) -> (f64, bool) {
    let bodies = &state.bodies;
    let of_masses = (0..bodies.len()).filter(|&slot| bodies.mass[slot] > 0.0).map(|slot| state.softening(slot));
    let least = of_masses.reduce(f64::min).unwrap_or_else(|| state.softening_range()[0]);
    (least, least <= 0.01 * bodies.quantile(0.5, |slot| state.softening(slot)))
}

/// Refuses an integrator or a force that was asked for and cannot do the job.
pub fn check_method(state: &State, method: &Method) -> Result<()> {
    method.relativity.iter().try_for_each(|relativity| relativity.check_suits(state))?;
    let flights = method.contacts.as_ref().map(|contacts| contacts.flights);
    let cause = match (method.integrator, flights) {
        (Integrator::Radau, Some(true)) => "radau has no bounces, walls, drag or uniform gravity; use leapfrog",
        (Integrator::Hermite, Some(_)) => "hermite has no collisions, walls, drag or uniform gravity; use leapfrog",
        (Integrator::Hermite, _) if state.settings.gravity == Gravity::Tree => {
            "hermite needs a direct sum; add `gravity = direct`, or use leapfrog"
        }
        (Integrator::WisdomHolman, Some(_)) => {
            "wisdom-holman has no collisions, walls, drag or uniform gravity; use leapfrog"
        }
        (Integrator::WisdomHolman, _) if state.settings.gravity == Gravity::Tree => {
            "wisdom-holman needs a direct sum; add `gravity = direct`"
        }
        (Integrator::WisdomHolman, _) => return wisdom_holman::check(state),
        _ => return Ok(()),
    };
    Err(Error::input("`integrator`", cause))
}
