//! The Wisdom-Holman map in democratic heliocentric coordinates (Wisdom & Holman 1991; Duncan, Levison & Lee 1998),
//! split so that it is exact for two bodies (Hernandez & Dehnen 2017).
//!
//! A step is half a kick from the planets, half a jump for the central body's motion, a Keplerian drift, and the two halves again.
//! It is symplectic, and its error is the planets' share of the mass times the square of the step.
//!
//! Planets that come near each other form a *group* for that step, as in TRACE (Lu, Hernandez & Rein 2024). Their pulls on
//! each other move from the kicks into the drift, which is then integrated directly, with any mergers. So is that of a planet
//! that turns too fast about the centre. The planets go first, for a batch of steps, and every tracer then follows their record alone.

mod encounter;
mod groups;
mod integrator;
mod kepler;
mod lanes;
mod neighbours;
mod on_gpu;
mod planet;
mod planets;
mod tracer_encounter;
mod tracers;

pub use integrator::WisdomHolman;

use crate::model::Bodies;
use crate::physics::Method;
use std::f64::consts::TAU;

/// In the shortest period.
const STEPS_IN_AN_ORBIT: f64 = 30.0;
/// The other bodies together may have this share of the central one's mass.
const MOST_OTHER_MASS: f64 = 0.1;
/// With up to this share, the energy stays within about 1e-5, and the map may be a default.
const SUITED_OTHER_MASS: f64 = 0.01;
/// The map saves little once one encounter holds more than one in this many of the bodies, as a cloud of debris does.
const GROUPED_ONE_IN: usize = 10;

fn heaviest(mass: &[f64]) -> usize {
    (0..mass.len()).rev().max_by(|&a, &b| mass[a].total_cmp(&mass[b])).unwrap_or(0)
}

fn others_weigh_at_most(share: f64, bodies: &Bodies) -> bool {
    let central = bodies.mass.get(heaviest(&bodies.mass)).copied().unwrap_or(0.0);
    central > 0.0 && bodies.total_mass() <= (1.0 + share) * central
}

/// Whether the map can be used at all.
pub fn has_dominant_mass(bodies: &Bodies) -> bool {
    others_weigh_at_most(MOST_OTHER_MASS, bodies)
}

/// Whether it is as right as a direct integration, and faster. `method` is the one that it would run with.
pub fn suits(bodies: &Bodies, method: impl FnOnce() -> Method) -> bool {
    others_weigh_at_most(SUITED_OTHER_MASS, bodies) && {
        let method = method();
        let is_sparse = |dt: f64| GROUPED_ONE_IN * integrator::largest_group(bodies, dt, &method) <= bodies.acting();
        method.dt.is_some_and(is_sparse)
    }
}

/// Whether a GPU would have anything to do. It moves only the tracers, and its record holds only so many planets.
pub fn has_work_for_gpu(bodies: &Bodies) -> bool {
    let masses = bodies.mass.iter().filter(|&&mass| mass > 0.0).count();
    masses < bodies.len() && masses <= on_gpu::MOST_KICKS
}

/// A share of the shortest period. A planet's counts for less the more eccentric it is, so that its pericentre is resolved.
pub fn default_step(bodies: &Bodies, g: f64) -> f64 {
    let centre = heaviest(&bodies.mass);
    let period = |slot: usize| {
        let offset = bodies.position[slot] - bodies.position[centre];
        let motion = bodies.velocity[slot] - bodies.velocity[centre];
        let gm = g * (bodies.mass[centre] + bodies.mass[slot]);
        let axis = Some((2.0 / offset.length() - motion.length_squared() / gm).recip()).filter(|&axis| axis > 0.0);
        let eccentricity = (motion.cross(offset.cross(motion)) / gm - offset.normalize()).length();
        let size = axis.map_or(offset.length(), |axis| {
            if bodies.mass[slot] > 0.0 { axis * (1.0 - eccentricity).max(0.2) } else { axis }
        });
        TAU * size * (size / gm).sqrt()
    };
    let shortest = (0..bodies.len())
        .filter(|&slot| slot != centre)
        .map(period)
        .filter(|period| period.is_normal())
        .reduce(f64::min);
    // Two digits, so that the value printed is the value used.
    format!("{:.1e}", shortest.unwrap_or(STEPS_IN_AN_ORBIT) / STEPS_IN_AN_ORBIT).parse().unwrap_or(1.0)
}
