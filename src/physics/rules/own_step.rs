//! Each body's own step, on a hierarchy of powers of two (Makino 1991). `shaders/physics/step/level.wgsl` applies
//! the same rule on the GPU.
//!
//! Time is counted in ticks, and a body on level k takes steps of 2ᵏ ticks that start at multiples of their length.
//! Leapfrog keeps the energy while a body's level stays the same. Each change shifts it a little, and the shifts must
//! not add up (Dehnen 2017).
//!
//! Under a smooth force they can be made to cancel. A step is judged at its middle, by extrapolation, so that it would
//! also be chosen backwards. Judged at its start, it would be too long on every way in and too short on every way out.
//!
//! In a crowd, a softened body passes its neighbours within a step, and no extrapolation sees that coming. The changes
//! must be rare instead. Its level falls as soon as it must, but rises only when softening allows 8 times the step.
//! It then settles on the step of the pericentre, and holds for the whole orbit.

use crate::model::Integrator;
use crate::physics::{Method, StepRule};
use serde::Serialize;

/// A system of fewer bodies than this, by [`Method::effective_count`], has its close passes resolved.
const GRAINY_COUNT: f64 = 5000.0;

/// The width of the band, in levels. A step goes as 1/√a, so it spans a factor of 64 in acceleration.
/// With 2, a barred galaxy of 20,000 loses over ten times as much energy.
const BAND: f64 = 3.0;
/// The most levels by which a wish is taken to change in one step. A steeper trend would not last.
const STEEPEST_TREND: f64 = 0.5;

/// The step that a body asks for.
pub struct Wish {
    pub step: f64,
    /// The share of its last step by which that judgement is behind the times.
    pub lag: f64,
    /// In a crowd, the step that softening alone allows. Elsewhere it is zero.
    pub in_crowd: f64,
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
    /// [`BAND`] and [`STEEPEST_TREND`], for the shaders.
    pub band: f64,
    pub steepest_trend: f64,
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
        Self {
            change,
            softened,
            aarseth,
            least_angle,
            most_angle,
            is_grainy,
            band: BAND,
            steepest_trend: STEEPEST_TREND,
            first_angle: 0.005,
        }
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
        let step = step.max(allowed);
        match self.is_grainy {
            true => Wish { step: step.min(self.most_angle / rate.sqrt()), lag: 0.0, in_crowd: 0.0 },
            false => Wish { step, lag: 0.0, in_crowd: allowed },
        }
    }

    /// Aarseth's criterion (Makino & Aarseth 1992, eq. 7), from the sizes of the acceleration and its first three derivatives.
    pub fn hermite_step(&self, [acceleration, jerk, snap, crackle]: [f64; 4]) -> f64 {
        self.aarseth * ((acceleration * snap + jerk * jerk) / (jerk * crackle + snap * snap)).sqrt()
    }

    /// The level after a step on `level`, or `None` if even one tick is too long. It is at most `highest`, whose steps
    /// start now. `level_for` gives a step's level before rounding, and `last_asked` is that of the body's last wish.
    #[inline(always)]
    pub fn next_level(
        level: u32,
        highest: u32,
        wish: &Wish,
        level_for: impl Fn(f64) -> f64,
        last_asked: &mut f64,
    ) -> Option<u32> {
        let asked = level_for(wish.step);
        let earlier = std::mem::replace(last_asked, asked);
        let highest = highest.min(level + 1);
        // A force may change little over one step by chance, but hardly over two.
        let steady = asked.min(earlier);
        let in_crowd = (wish.in_crowd > 0.0).then(|| level_for(wish.in_crowd));
        if let Some(in_crowd) = in_crowd.filter(|in_crowd| steady < in_crowd + BAND) {
            let ceiling = if in_crowd >= f64::from(level) + BAND { highest } else { level };
            return (asked >= 0.0).then(|| ceiling.min(asked as u32));
        }
        let trend = (asked - earlier).clamp(-STEEPEST_TREND, STEEPEST_TREND);
        let fits = |&next: &u32| {
            let to_middle = 0.5 * (1u128 << next) as f64 / (1u128 << level) as f64;
            f64::from(next) <= asked + trend * (wish.lag + to_middle)
        };
        (0..=highest.min((asked + 1.0) as u32)).rev().find(fits)
    }
}

#[cfg(test)]
mod tests {
    use super::{OwnStepRule, Wish};
    use rand::Rng;

    fn after(level: u32, highest: u32, asked: f64, is_in_crowd: bool, last_asked: &mut f64) -> Option<u32> {
        let wish = Wish { step: asked.exp2(), lag: 0.5, in_crowd: asked.exp2() * f64::from(is_in_crowd) };
        OwnStepRule::next_level(level, highest, &wish, f64::log2, last_asked)
    }

    #[test]
    fn a_level_is_aligned_near_its_wish_and_at_most_one_higher() {
        let mut random = crate::tests::common::random(1);
        for _ in 0..10_000 {
            let (level, asked) = (random.random_range(5..60), random.random_range(2.0..70.0));
            let (highest, is_in_crowd) = (level + random.random_range(0..4), random.random());
            let next = after(level, highest, asked, is_in_crowd, &mut random.random_range(2.0..70.0)).unwrap();
            assert!(next <= highest.min(level + 1) && f64::from(next) <= asked + 0.75);
            assert!(is_in_crowd || next == highest.min(level + 1) || f64::from(next) > asked - 1.75);
        }
        assert_eq!([false, true].map(|is_in_crowd| after(3, 9, -0.5, is_in_crowd, &mut 0.0)), [None; 2]);
    }

    #[test]
    fn in_a_crowd_a_level_holds_for_a_whole_orbit_and_rises_after_an_escape() {
        let mut random = crate::tests::common::random(2);
        let (mut level, mut last_asked) = (22, 22.0);
        let mut levels = Vec::new();
        for step in 0..5000 {
            let asked = 21.5 + (0.1 * f64::from(step)).cos() + random.random_range(-0.3..0.3);
            level = after(level, 60, asked, true, &mut last_asked).unwrap();
            levels.push(level);
        }
        assert!(levels.is_sorted_by(|a, b| a >= b) && level == 20);
        (0..20).for_each(|_| level = after(level, 60, 30.5, true, &mut last_asked).unwrap());
        assert_eq!(level, 28);
    }
}
