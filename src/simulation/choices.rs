//! The choices left open by the settings: solver, integrator and kind of steps.
//! Only bodies that can affect others are counted, so that adding tracers changes no other body's integrator.

#[cfg(command_line)]
use super::features::Conflict;
use super::features::{Feature, Features};
use super::softening::MOST_STARS;
use crate::model::parallel::{rows, sum_over};
use crate::model::{Backend, Bodies, Error, Extent, FEW, Gravity, Integrator, Result, Settings, State};
use crate::physics::cpu::wisdom_holman;
use crate::physics::gpu::DeviceContext;
use crate::physics::{Contacts, Method, Relativity};
use rayon::prelude::*;

/// Softened bodies with a real one among them get the Hermite integrator up to this count.
const MOST_MIXED: usize = 4096;
/// The CPU holds each tracer against every body that has a size, so it guides tracers among this many at most.
const MOST_SOLIDS: usize = 4096;
/// v² r / GM, by the median relative speed and distance, below which a system collapses. In equilibrium it is 0.05 to 0.3.
const COLD: f64 = 0.02;

pub fn uses_tree(settings: &Settings, count: usize, device: Option<&DeviceContext>) -> bool {
    // Each tenfold gain in accuracy about doubles the tree's work.
    let crossover = |device: &DeviceContext| device.tuning.crossover as f64 * (1e-3 / settings.accuracy).powf(0.3);
    match settings.gravity {
        Gravity::Auto => device.is_some_and(|device| count as f64 >= crossover(device)),
        chosen => chosen == Gravity::Tree,
    }
}

/// Whether Gauss-Radau can take them all on one step.
pub fn is_few(bodies: &Bodies) -> bool {
    bodies.len() <= 2 * FEW && bodies.acting() <= FEW
}

/// The integrator: the one that was asked for, or else the most exact that suits the bodies and combines with the rest.
pub fn stepping(state: &State, asked: Features) -> Feature {
    let settings = &state.settings;
    let bodies = &state.bodies;
    if let Some(given) = settings.integrator {
        return Feature::of(given);
    }
    let masses = bodies.count_where(|slot| bodies.mass[slot] > 0.0);
    let points = bodies.count_where(|slot| bodies.mass[slot] > 0.0 && state.softening(slot) == 0.0);
    let gravitates = masses > 0 && !asked.has(Feature::NoGravity);
    let merges = asked.has(Feature::Mergers);
    let can_search = !merges || bodies.acting() <= MOST_SOLIDS;
    let suits = |candidate: Feature| match candidate {
        Feature::Guided => gravitates && masses <= FEW && bodies.len() > 2 * FEW && !settings.shared_step && can_search,
        Feature::Radau => is_few(bodies),
        // Without mergers, Hermite is more exact and has a path on the GPU.
        Feature::WisdomHolman => {
            let method = || method_with(state, None, Feature::WisdomHolman, asked);
            merges && !settings.shared_step && bodies.acting() <= MOST_STARS && wisdom_holman::suits(bodies, method)
        }
        _ => {
            let are_stars =
                gravitates && points > 0 && masses <= if points == masses { MOST_STARS } else { MOST_MIXED };
            let are_tracers_in_potential = masses == 0 && asked.has(Feature::Potentials);
            (are_stars || are_tracers_in_potential) && (!merges || bodies.acting() <= MOST_STARS)
        }
    };
    let candidates = [Feature::Guided, Feature::Radau, Feature::WisdomHolman, Feature::Hermite];
    let is_usable = |&candidate: &Feature| settings.dt.is_none() && asked.with(candidate).combine() && suits(candidate);
    candidates.into_iter().find(is_usable).unwrap_or(Feature::Leapfrog)
}

fn features_on(state: &State, device: Option<&DeviceContext>) -> Features {
    Features::asked(state, if device.is_some() { Backend::Gpu } else { Backend::Auto })
}

pub fn method(state: &State, device: Option<&DeviceContext>) -> Method {
    let asked = features_on(state, device);
    method_with(state, device, stepping(state, asked), asked)
}

/// For timing and checking a solver: every step gives every body a force, by leapfrog unless another was asked for.
pub fn method_for_whole_steps(state: &State, device: &DeviceContext) -> Method {
    let stepping = state.settings.integrator.map_or(Feature::Leapfrog, Feature::of);
    Method { own_steps: false, ..method_with(state, Some(device), stepping, features_on(state, Some(device))) }
}

fn wants_own_steps(state: &State) -> bool {
    let feels_gravity = state.bodies.total_mass() > 0.0 || !state.world.potentials.is_empty();
    state.settings.dt.is_none() && !state.settings.shared_step && feels_gravity
}

pub fn method_with(state: &State, device: Option<&DeviceContext>, stepping: Feature, asked: Features) -> Method {
    let settings = &state.settings;
    let bodies = &state.bodies;
    let g = settings.gravitational_constant();
    let integrator = settings.integrator.unwrap_or(match stepping {
        Feature::Radau | Feature::Guided => Integrator::Radau,
        Feature::Hermite => Integrator::Hermite,
        Feature::WisdomHolman => Integrator::WisdomHolman,
        _ => Integrator::Leapfrog,
    });
    let chosen = asked.with(stepping);
    let Extent { size, dispersion, .. } = Extent::of(bodies);
    let [least, greatest] = state.softening_range();
    let total = bodies.total_mass();
    let (softening, has_points) = least_softening(state);
    let is_cold = dispersion * dispersion * size < COLD * g * total;
    // A collapse of one scale needs short steps for nearly all bodies, and a shared one keeps its energy far better.
    let prefers_shared = integrator == Integrator::Leapfrog && is_cold && least == greatest && !has_points;
    let may_use_tree = g > 0.0 && chosen.with(Feature::Tree).combine();
    let squared_shares: f64 = sum_over(bodies.len(), |slot| (bodies.mass[slot] / total).powi(2));
    Method {
        g,
        softening,
        own_softening: least < greatest,
        has_points,
        effective_count: if total > 0.0 { squared_shares.recip() } else { 1.0 },
        is_cold,
        integrator,
        dt: settings.dt.or_else(|| (stepping == Feature::WisdomHolman).then(|| wisdom_holman::default_step(bodies, g))),
        own_steps: wants_own_steps(state) && chosen.with(Feature::OwnSteps).combine() && !prefers_shared,
        tree_accuracy: (may_use_tree && uses_tree(settings, bodies.len(), device)).then_some(settings.accuracy),
        contacts: Contacts::of(state),
        potentials: state.world.potentials.clone(),
        relativity: Relativity::of(state),
    }
}

/// The least length among the massive bodies, and whether it is next to nothing.
pub fn least_softening(state: &State) -> (f64, bool) {
    let bodies = &state.bodies;
    let of_masses = rows(bodies.len()).filter(|&slot| bodies.mass[slot] > 0.0).map(|slot| state.softening(slot));
    let least = of_masses.reduce_with(f64::min).unwrap_or_else(|| state.softening_range()[0]);
    (least, least <= 0.01 * bodies.quantile(0.5, |slot| state.softening(slot)))
}

/// Why gravitating bodies share a leapfrog step, which is the least exact default, where the user did not ask for that.
#[cfg(command_line)]
pub fn compromise(state: &State, method: &Method, on_gpu: bool) -> Option<&'static Conflict> {
    let is_shared = method.integrator == Integrator::Leapfrog && !method.own_steps;
    let conflict = Features::of_method(method, on_gpu).with(Feature::OwnSteps).conflict();
    conflict.filter(|_| is_shared && method.g > 0.0 && wants_own_steps(state))
}

/// Refuses bodies that the features which were asked for would get wrong.
pub fn check_method(state: &State, method: &Method) -> Result<()> {
    method.relativity.iter().try_for_each(|relativity| relativity.check_suits(state))?;
    if method.integrator == Integrator::WisdomHolman && !wisdom_holman::has_dominant_mass(&state.bodies) {
        let cause =
            "wisdom-holman needs a dominant mass, at least ten times that of all other bodies; use radau or hermite";
        return Err(Error::input("`integrator`", cause));
    }
    Ok(())
}
