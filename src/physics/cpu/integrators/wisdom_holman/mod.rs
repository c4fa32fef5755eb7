//! The Wisdom-Holman map in democratic heliocentric coordinates (Wisdom & Holman 1991; Duncan, Levison & Lee 1998),
//! split so that it is exact for two bodies (Hernandez & Dehnen 2017).
//!
//! A step is half a kick from the planets, half a jump for the central body's motion, a Keplerian drift, and the two halves again.
//! It is symplectic, and its error is the planets' share of the mass times the square of the step. A step in which a body comes
//! near a planet, or turns too fast about the centre, is integrated directly instead. The planets go first, for a batch of
//! steps, and every tracer then follows their record alone.

mod encounter;
mod integrator;
mod kepler;
mod on_gpu;
mod planets;
mod tracers;

pub use integrator::WisdomHolman;

use crate::model::{Bodies, Error, Result, State};
use std::f64::consts::TAU;

/// In the shortest period.
const STEPS_IN_AN_ORBIT: f64 = 30.0;
/// The other bodies together may have this share of the central one's mass.
const MOST_OTHER_MASS: f64 = 0.1;

fn heaviest(mass: &[f64]) -> usize {
    (0..mass.len()).rev().max_by(|&a, &b| mass[a].total_cmp(&mass[b])).unwrap_or(0)
}

/// Refuses a system that the map does not suit.
pub fn check(state: &State) -> Result<()> {
    let bodies = &state.bodies;
    let central = bodies.mass.get(heaviest(&bodies.mass)).copied().unwrap_or(0.0);
    let cause = match () {
        _ if state.settings.gravitational_constant() * central == 0.0
            || bodies.total_mass() > (1.0 + MOST_OTHER_MASS) * central =>
        {
            "wisdom-holman needs a dominant mass, at least ten times that of all other bodies; use radau or hermite"
        }
        _ if !state.world.potentials.is_empty() => "wisdom-holman has no external potentials; use radau or hermite",
        _ if state.softening_range()[1] > 0.0 => {
            "wisdom-holman has no softening; give a `softening` of 0, or use hermite"
        }
        _ if bodies.pinned.contains(&true) => "wisdom-holman has no pinned bodies; use radau or hermite",
        _ => return Ok(()),
    };
    Err(Error::input("`integrator`", cause))
}

/// A share of the shortest period. A planet's counts for less the more eccentric it is, so that its pericentre is resolved.
pub fn default_step(bodies: &Bodies, g: f64) -> f64 {
    let centre = heaviest(&bodies.mass);
    let period = |slot: usize| {
        let (offset, motion) =
            (bodies.position[slot] - bodies.position[centre], bodies.velocity[slot] - bodies.velocity[centre]);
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
