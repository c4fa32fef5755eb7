//! The Keplerian drift in universal variables (Danby 1988), which hold for any eccentricity. It has no branch, so that a loop
//! over it becomes vector instructions. `shaders/physics/wisdom_holman/steps.wgsl` is its twin.

use glam::DVec3;

/// Beyond this argument, the series of the Stumpff functions are too short.
pub const LARGEST_ARGUMENT: f64 = 1.0;
/// A drift is kept if it ends within this share of its span of the right time. It is on the right orbit in any case.
const TIMING: f64 = 1e-10;
/// The square of the angle by which a circular orbit at a body's distance may turn in a step.
pub const SHARPEST_TURN: f64 = 0.3;

/// The functions G₁, G₂ and G₃ of the universal anomaly `x`, on an orbit with `beta` = GM / a.
#[inline(always)]
fn stumpff(x: f64, beta: f64) -> [f64; 3] {
    let z = beta * x * x;
    let mut c2 = 1.0;
    let mut c3 = 1.0;
    for n in [8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0] {
        c2 = 1.0 - z * (1.0 / ((2.0 * n - 1.0) * (2.0 * n))) * c2;
        c3 = 1.0 - z * (1.0 / ((2.0 * n) * (2.0 * n + 1.0))) * c3;
    }
    let third = c3 * x * x * x * (1.0 / 6.0);
    [x - beta * third, 0.5 * c2 * x * x, third]
}

/// The position and velocity after `span`, and whether the arc was short enough for them to be used.
#[inline(always)]
pub fn drift(position: DVec3, velocity: DVec3, gm: f64, span: f64) -> (DVec3, DVec3, bool) {
    let start = position.length();
    let radial = position.dot(velocity);
    let per_start = start.recip();
    let beta = 2.0 * gm * per_start - velocity.length_squared();
    let zeta = gm - beta * start;
    let first = span * per_start;
    let lean = 0.5 * radial * first * per_start;
    let bend = zeta * first * first * per_start * (1.0 / 6.0);
    let mut x = first * (1.0 - lean + 2.0 * lean * lean - bend);
    // Halley's method gains a factor of three in digits each time.
    for _ in 0..2 {
        let [g1, g2, g3] = stumpff(x, beta);
        let late = start * x + radial * g2 + zeta * g3 - span;
        let distance = start + radial * g1 + zeta * g2;
        x -= late * distance / (distance * distance - 0.5 * late * (radial * (1.0 - beta * g2) + zeta * g1));
    }
    let [g1, g2, g3] = stumpff(x, beta);
    let late = start * x + radial * g2 + zeta * g3 - span;
    let end = start + radial * g1 + zeta * g2;
    let per_end = end.recip();
    let nearest = if end < start { end } else { start };
    let moved = position * (-gm * g2 * per_start) + velocity * (start * g1 + radial * g2);
    let gained = (position * (g1 * per_start) + velocity * g2) * (-gm * per_end);
    let is_short = (late.abs() <= TIMING * span)
        & ((beta * x * x).abs() < LARGEST_ARGUMENT)
        & (gm * span * span < SHARPEST_TURN * nearest * nearest * nearest);
    (position + moved, velocity + gained, is_short)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Elements;
    use rand::{Rng, SeedableRng};

    #[test]
    fn a_short_drift_follows_keplers_equation_at_any_eccentricity() {
        let (mut random, mut short) = (rand_pcg::Pcg64::seed_from_u64(1), 0);
        for eccentricity in [0.0, 0.3, 0.9, 0.9999, 1.0, 1.0001, 2.0, 30.0].repeat(300) {
            let orbit = Elements { pericentre: 1.0, eccentricity, inclination: 0.4, ..Elements::default() };
            let at = |time: f64| {
                Elements { true_anomaly: Elements::true_anomaly(orbit.mean_motion(2.0) * time, eccentricity), ..orbit }
                    .vectors(2.0)
            };
            let (time, span) = (random.random_range(-9.0..9.0), 10f64.powf(random.random_range(-3.0..1.0)));
            let (position, velocity, is_short) = drift(at(time).0, at(time).1, 2.0, span);
            let error = position.distance(at(time + span).0) / position.length() + velocity.distance(at(time + span).1);
            assert!(if is_short { error < 1e-8 } else { span > 0.03 }, "{eccentricity}, {span}: {error}");
            short += u32::from(is_short);
        }
        assert!(short > 1500);
    }
}
