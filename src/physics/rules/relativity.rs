//! General relativity at first post-Newtonian order, pair by pair (Blanchet 2014, in harmonic coordinates).
//! `shaders/physics/extra/post_newtonian.wgsl` has the same formulas for the GPU.
//!
//! Each body has the two-body terms with each of a few dominant masses, and with each potential that is a point.
//! That is exact for a binary, and leaves out the terms that need three bodies.

use crate::model::{BodyId, Error, FEW, Result, State};
use glam::DVec3;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

pub const MOST_DOMINANT: usize = 16;
/// A mass matters to one that is up to a hundred times as heavy.
const DOMINANT_SHARE: f64 = 0.01;
/// GM / r c² of a pair is the size of its terms beside Newton's. Below this they are left out.
const SHALLOWEST: f64 = 1e-12;
/// Beyond this, at two Schwarzschild radii, the terms outweigh Newton's and would throw a falling body back.
pub const DEEPEST: f64 = 0.25;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Relativity {
    pub light_speed: f64,
    /// In rising order.
    pub dominant: Vec<BodyId>,
}

/// A body relative to a dominant mass.
#[derive(Clone, Copy)]
pub struct Pair {
    pub offset: DVec3,
    pub motion: DVec3,
    /// Of the body, and of the dominant mass.
    pub gm: [f64; 2],
}

/// The place and the mass of each potential that is a point.
fn points(state: &State) -> impl Iterator<Item = (DVec3, f64)> {
    state.world.potentials.iter().filter_map(|each| Some((each.position, each.point_mass()?)))
}

/// The slots of the masses that are near the heaviest of all, and of those that pull some body harder than any other
/// does. The second kind keeps a star's terms on its planets, whatever lies far away.
fn dominant_slots(state: &State, light_speed: f64) -> BTreeSet<usize> {
    let bodies = &state.bodies;
    let g = state.settings.gravitational_constant();
    let heaviest =
        points(state).map(|(_, mass)| mass).chain(bodies.mass.iter().copied()).fold(f64::MIN_POSITIVE, f64::max);
    let heavy = (0..bodies.len()).filter(|&slot| bodies.mass[slot] >= DOMINANT_SHARE * heaviest);
    let mut dominant: BTreeSet<usize> = heavy.take(MOST_DOMINANT + 1).collect();
    if dominant.len() > MOST_DOMINANT {
        return dominant;
    }
    // A softened body stands for many, and is no point.
    let is_real = |slot: &usize| bodies.mass[*slot] > 0.0 && (state.softening(*slot) == 0.0 || dominant.contains(slot));
    let mut sources: Vec<usize> = (0..bodies.len()).filter(is_real).collect();
    sources.sort_by(|&a, &b| bodies.mass[b].total_cmp(&bodies.mass[a]));
    sources.truncate(FEW);
    let ruler_of = |slot: usize| {
        let pull = |place: DVec3, mass: f64| mass / place.distance_squared(bodies.position[slot]);
        let pulls = sources.iter().filter(|&&source| source != slot);
        let pulls = pulls.map(|&source| (pull(bodies.position[source], bodies.mass[source]), source));
        let (strongest, source) = pulls.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let depth = g * bodies.mass[source] / bodies.position[source].distance(bodies.position[slot]);
        let matters =
            bodies.mass[source] >= DOMINANT_SHARE * bodies.mass[slot] && depth > SHALLOWEST * light_speed.powi(2);
        (matters && points(state).all(|(place, mass)| pull(place, mass) < strongest)).then_some(source)
    };
    let rulers: BTreeSet<usize> = (0..bodies.len()).into_par_iter().filter_map(ruler_of).collect();
    dominant.extend(rulers);
    dominant
}

impl Relativity {
    pub fn of(state: &State) -> Option<Self> {
        state.settings.relativity.then(|| {
            let light_speed = state.units().light_speed();
            let dominant = dominant_slots(state, light_speed).into_iter().map(|slot| state.bodies.id[slot]).collect();
            Self { light_speed, dominant }
        })
    }

    /// Refuses a state that these terms would get wrong, or would leave as it is.
    pub fn check_suits(&self, state: &State) -> Result<()> {
        self.check()?;
        let bodies = &state.bodies;
        let g = state.settings.gravitational_constant();
        let refuse = |cause: String| Err(Error::input("`relativity`", cause));
        let dominant = self.dominant.iter().filter_map(|&id| bodies.slot(id));
        let of_bodies = dominant.map(|slot| (bodies.position[slot], bodies.velocity[slot], bodies.mass[slot]));
        let masses: Vec<_> = of_bodies.chain(points(state).map(|(place, mass)| (place, DVec3::ZERO, mass))).collect();
        if masses.is_empty() && !state.world.potentials.is_empty() {
            return refuse("it has terms only for bodies and `point` potentials, and here neither has mass".to_owned());
        }
        for slot in 0..bodies.len() {
            let label = || bodies.body(slot).label(bodies.id[slot]);
            let frames = masses.iter().map(|&(_, velocity, _)| velocity).chain([DVec3::ZERO]);
            if frames.map(|frame| bodies.velocity[slot].distance(frame)).any(|speed| speed >= self.light_speed) {
                return refuse(format!("{} moves as fast as light, or faster", label()));
            }
            let depth = |&(place, _, mass): &(DVec3, DVec3, f64)| g * mass / bodies.position[slot].distance(place);
            let is_too_deep = |depth: f64| depth.is_finite() && depth > DEEPEST * self.light_speed.powi(2);
            if !bodies.pinned[slot] && masses.iter().map(depth).any(is_too_deep) {
                return refuse(format!("{} starts inside a horizon, or within twice its radius", label()));
            }
        }
        Ok(())
    }

    pub fn plunged(time: f64, body: &str) -> Error {
        let cause = format!(
            "{body} has come within twice the radius of a horizon, where `relativity` to first order is wrong; \
             give the black hole a radius of three times its horizon's, and `collisions = merge`"
        );
        Error::Stopped { time, cause }
    }

    pub fn check(&self) -> Result<()> {
        let cause = format!(
            "it needs a few dominant masses, and over {MOST_DOMINANT} bodies here have 1% of the heaviest one's or a close satellite"
        );
        (self.dominant.len() <= MOST_DOMINANT && self.light_speed > 0.0)
            .then_some(())
            .ok_or(Error::input("`relativity`", cause))
    }
}

impl Pair {
    /// GM / r, with both masses.
    pub fn depth(&self) -> f64 {
        (self.gm[0] + self.gm[1]) / self.offset.length()
    }

    /// GM / r, the symmetric mass ratio, the outward direction and the speed along it.
    #[inline(always)]
    fn parts(&self) -> (f64, f64, DVec3, f64) {
        let total = self.gm[0] + self.gm[1];
        let distance = self.offset.length();
        (
            total / distance,
            self.gm[0] * self.gm[1] / (total * total),
            self.offset / distance,
            self.offset.dot(self.motion) / distance,
        )
    }

    /// Of the body, times c².
    #[inline(always)]
    pub fn acceleration(&self) -> DVec3 {
        let (depth, ratio, outward, radial) = self.parts();
        let along_radius = (4.0 + 2.0 * ratio) * depth - (1.0 + 3.0 * ratio) * self.motion.length_squared()
            + 1.5 * ratio * radial * radial;
        self.gm[1] / self.offset.length_squared()
            * (along_radius * outward + (4.0 - 2.0 * ratio) * radial * self.motion)
    }

    /// The rate of that along the Newtonian orbit. A difference is precise enough for so small a term.
    pub fn jerk(&self) -> DVec3 {
        let (depth, _, outward, _) = self.parts();
        let distance = self.offset.length();
        let span = 1e-3 * self.offset.length() / (self.motion.length_squared() + depth).sqrt();
        let after = |span: f64| Self {
            offset: self.offset + self.motion * span,
            motion: self.motion - outward * (depth / distance * span),
            ..*self
        };
        (after(span).acceleration() - after(-span).acceleration()) / (2.0 * span)
    }

    /// Of the pair, times c² and over the body's mass.
    pub fn energy(&self) -> f64 {
        let (depth, ratio, _, radial) = self.parts();
        let square = self.motion.length_squared();
        let each = 0.375 * (1.0 - 3.0 * ratio) * square * square
            + 0.5 * depth * ((3.0 + ratio) * square + ratio * radial * radial + depth);
        each * self.gm[1] / (self.gm[0] + self.gm[1])
    }
}
