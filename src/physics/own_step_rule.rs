//! Each body's own step, on a hierarchy of powers of two (Makino 1991). `shaders/physics/step/level.wgsl` applies
//! the same rule on the GPU.
//!
//! Time is counted in ticks, and a body on level k takes steps of 2ᵏ ticks that start at multiples of their length.
//! A step is judged at its middle, by extrapolation, so that it would also be chosen backwards (Dehnen 2017).
//! Judged at its start, it would be too long on every way in and too short on every way out, and energy would leak.
//!
//! A softened body in a crowd passes its neighbours within a step, and no extrapolation sees that coming. If its level
//! followed those passes, each change would err the same way. Its wish is therefore a running mean of earlier ones.

use super::{Method, StepRule};
use crate::model::Integrator;
use serde::Serialize;

/// A system of fewer bodies than this, by [`Method::effective_count`], has its close passes resolved.
const GRAINY_COUNT: f64 = 5000.0;

/// The step that a body asks for.
pub struct Wish {
    pub step: f64,
    /// The share of its last step by which that judgement is behind the times.
    pub lag: f64,
    /// Whether it is to go into a running mean.
    pub is_noisy: bool,
}

/// A body's *rate* is the greatest G (m + m') / r³ over the other massive bodies: the square of the angular speed of
/// its tightest orbit. It wakes a star for its planet, and a moon whose acceleration is mostly its star's.
#[derive(Clone, Copy, Debug, Default, Serialize)]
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
    /// Whether `most_angle` holds even where softening would allow more. Among few bodies, pairs stay together and
    /// kick each other unequally from different levels, which soon shows in the energy.
    pub is_grainy: bool,
    /// The weight of the latest wish in a running mean.
    pub mean_weight: f64,
    /// The angle of a first step, which knows nothing yet of how the force changes.
    pub first_angle: f64,
}

impl OwnStepRule {
    pub fn new(method: &Method) -> Self {
        let StepRule { change, softened, .. } = StepRule::new(method);
        // A level rounds a step down by √2 on average, so this makes the mean step that of the shared rule.
        // In a collapse, bodies leave the core in another potential than they entered, and their errors do not cancel.
        let softened = softened * if method.is_cold { 0.5 } else { std::f64::consts::SQRT_2 };
        let (aarseth, most_angle) = match method.integrator {
            // Tracers are cheap, and stand beside masses that are right to rounding.
            Integrator::Radau => (0.05, 0.1),
            Integrator::Hermite => (0.1, 0.1),
            _ => (0.0, 0.03),
        };
        let (least_angle, most_angle) = if Self::needs_rates(method) { (1e-4, most_angle) } else { (0.0, 1e18) };
        let is_grainy = method.effective_count < GRAINY_COUNT;
        Self { change, softened, aarseth, least_angle, most_angle, is_grainy, mean_weight: 0.25, first_angle: 0.005 }
    }

    /// Where the masses are many and well softened, their softening alone bounds the steps.
    pub fn needs_rates(method: &Method) -> bool {
        let is_grainy = method.has_points || method.effective_count < GRAINY_COUNT;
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
    pub fn softened(&self, step: f64, softening: f64, acceleration: f64, rate: f64) -> Wish {
        let allowed = if softening > 0.0 { self.softened * (softening / acceleration).sqrt() } else { 0.0 };
        let bound = if self.is_grainy { self.most_angle / rate.sqrt() } else { f64::INFINITY };
        Wish { step: step.max(allowed).min(bound), lag: 0.0, is_noisy: !self.is_grainy && step < 4.0 * allowed }
    }

    /// Aarseth's (1985) criterion, from the sizes of the acceleration and its first three derivatives.
    pub fn hermite_step(&self, [acceleration, jerk, snap, crackle]: [f64; 4]) -> f64 {
        self.aarseth * ((acceleration * snap + jerk * jerk) / (jerk * crackle + snap * snap)).sqrt()
    }

    /// The level after a step on `level`, or `None` if even one tick is too long. `asked` is the base-2 logarithm of the
    /// ticks in `wish`, and `kept` what the body remembers of its earlier ones.
    pub fn next_level(&self, level: u32, highest: u32, wish: &Wish, asked: f64, kept: &mut f64) -> Option<u32> {
        let (wanted, slope) =
            if wish.is_noisy { (kept.min(asked + 0.75), 0.0) } else { (asked, (asked - *kept).clamp(-0.5, 0.5)) };
        *kept = if wish.is_noisy { wanted + self.mean_weight * (asked - wanted).min(4.0) } else { asked };
        let fits = |&next: &u32| {
            let half = 0.5 * (1u128 << next) as f64 / (1u128 << level) as f64;
            f64::from(next) <= wanted + slope * (wish.lag + half)
        };
        (0..=highest.min(level + 1).min((wanted + 1.0) as u32)).rev().find(fits)
    }
}

#[cfg(test)]
mod tests {
    use super::{OwnStepRule, Wish};
    use rand::{Rng, SeedableRng};

    #[test]
    fn a_level_is_aligned_near_its_wish_and_at_most_one_higher() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        let rule = OwnStepRule { mean_weight: 0.25, ..Default::default() };
        let wish = |is_noisy| Wish { step: 1.0, lag: 0.5, is_noisy };
        for _ in 0..10_000 {
            let (level, asked) = (random.random_range(5..60), random.random_range(2.0..70.0));
            let (highest, is_noisy) = (level + random.random_range(0..4), random.random());
            let next =
                rule.next_level(level, highest, &wish(is_noisy), asked, &mut random.random_range(2.0..70.0)).unwrap();
            assert!(next <= highest.min(level + 1) && f64::from(next) <= asked + 0.75);
            assert!(is_noisy || next == highest.min(level + 1) || f64::from(next) > asked - 1.75);
        }
        assert_eq!(rule.next_level(3, 9, &wish(false), -0.5, &mut 0.0), None);
    }
}
