//! Each body's own step, on a hierarchy of powers of two (Makino 1991). `shaders/physics/step/level.wgsl` applies
//! the same rule on the GPU.
//!
//! Time is counted in ticks, and a body on level k takes steps of 2ᵏ ticks that start at multiples of their length.
//! A step is judged at its middle, by extrapolation, so that it would also be chosen backwards (Dehnen 2017).
//! Judged at its start, it would be too long on every way in and too short on every way out, and energy would leak.

use super::{Method, StepRule};
use crate::model::Integrator;
use serde::Serialize;

/// A body's *rate* is the greatest G (m + m') / r³ over the other massive bodies: the square of the angular speed of
/// its tightest orbit. It wakes a star for its planet, and a moon whose acceleration is mostly its star's.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct OwnStepRule {
    /// With leapfrog, as in [`StepRule`].
    pub change: f64,
    pub softened: f64,
    /// With Hermite, the square root of Aarseth's η.
    pub aarseth: f64,
    /// A step is between these many radians of the tightest orbit. The lower bound keeps a body that feels only noise,
    /// as at a centre of symmetry, from chasing it.
    pub least_angle: f64,
    pub most_angle: f64,
    /// This bound holds even where softening would allow more. Two bodies on different levels kick each other unequally,
    /// and the energy that this makes grows with the square of the angle and with the graininess of the system.
    pub grain_angle: f64,
    /// The angle of a first step, which knows nothing yet of how the force changes.
    pub first_angle: f64,
}

impl OwnStepRule {
    pub fn new(method: &Method) -> Self {
        let StepRule { change, softened, .. } = StepRule::new(method);
        let (aarseth, most_angle) = match method.integrator {
            // Tracers are cheap, and stand beside masses that are right to rounding.
            Integrator::Radau => (0.05, 0.1),
            Integrator::Hermite => (0.1, 0.1),
            _ => (0.0, 0.03),
        };
        let (least_angle, most_angle, grain_angle) = match Self::needs_rates(method) {
            true => (1e-4, most_angle, Self::grain_angle(method)),
            false => (0.0, 1e18, 1e18),
        };
        Self { change, softened, aarseth, least_angle, most_angle, grain_angle, first_angle: 0.005 }
    }

    fn grain_angle(method: &Method) -> f64 {
        0.03 * (method.effective_count / 200.0).sqrt().max(1.0)
    }

    /// Where the masses are many and well softened, their softening alone bounds the steps.
    pub fn needs_rates(method: &Method) -> bool {
        let is_grainy = method.has_points || Self::grain_angle(method) < 0.2;
        method.dt.is_none() && (method.uses_jerk() || (method.own_steps && is_grainy))
    }

    /// No first step is over 2 to this power times the cautious one: a body that feels no force yet may soon.
    pub const FIRST_LEVELS: u32 = 6;

    /// Holds `step` within the angles allowed. A step that is not a number stands for any.
    pub fn within_orbit(&self, step: f64, rate: f64) -> f64 {
        let radian = rate.sqrt().recip();
        step.min(self.most_angle * radian).max(self.least_angle * radian)
    }

    /// Lengthens a leapfrog step as far as softening allows. `softening` is the least that the body has with any other.
    pub fn softened(&self, step: f64, softening: f64, acceleration: f64, rate: f64) -> f64 {
        let allowed = if softening > 0.0 { self.softened * (softening / acceleration).sqrt() } else { 0.0 };
        step.max(allowed).min(self.grain_angle / rate.sqrt())
    }

    /// Aarseth's (1985) criterion, from the sizes of the acceleration and its first three derivatives.
    pub fn hermite_step(&self, [acceleration, jerk, snap, crackle]: [f64; 4]) -> f64 {
        self.aarseth * ((acceleration * snap + jerk * jerk) / (jerk * crackle + snap * snap)).sqrt()
    }

    /// The level after a step on `level`, or `None` if even one tick is too long. `wanted` and `before` are the
    /// base-2 logarithms of the ticks that this step and the last asked for, and stand for `lag` of a step ago.
    pub fn next_level(level: u32, highest: u32, (wanted, before): (f64, f64), lag: f64) -> Option<u32> {
        let slope = (wanted - before).clamp(-0.5, 0.5);
        let fits = |&next: &u32| {
            let half = 0.5 * (1u128 << next) as f64 / (1u128 << level) as f64;
            f64::from(next) <= wanted + slope * (lag + half)
        };
        (0..=highest.min(level + 1).min((wanted + 1.0) as u32)).rev().find(fits)
    }
}

#[cfg(test)]
mod tests {
    use super::OwnStepRule;
    use rand::{Rng, SeedableRng};

    #[test]
    fn a_level_is_aligned_near_its_wish_and_at_most_one_higher() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        for _ in 0..10_000 {
            let (level, wishes) =
                (random.random_range(5..60), (random.random_range(2.0..70.0), random.random_range(2.0..70.0)));
            let highest = level + random.random_range(0..4);
            let next = OwnStepRule::next_level(level, highest, wishes, 0.5).unwrap();
            assert!(next <= highest.min(level + 1) && f64::from(next) <= wishes.0 + 0.75);
            assert!(next == highest.min(level + 1) || f64::from(next) > wishes.0 - 1.75);
        }
        assert_eq!(OwnStepRule::next_level(3, 9, (-0.5, 0.0), 0.0), None);
    }
}
