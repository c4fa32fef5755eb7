//! Keplerian orbits (Murray & Dermott 1999, chapter 2).

use glam::{DQuat, DVec3};
use std::f64::consts::{PI, TAU};

/// Angles are in radians, from the xy plane and the x axis.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Elements {
    pub pericentre: f64,
    pub eccentricity: f64,
    pub inclination: f64,
    pub ascending_node: f64,
    pub argument_of_pericentre: f64,
    pub true_anomaly: f64,
}

/// Newton's method, from a start on the side where the function curves away from its root.
fn descend(mut guess: f64, step: impl Fn(f64) -> f64) -> f64 {
    for _ in 0..200 {
        let change = step(guess);
        guess -= change;
        if change < 1e-15 {
            break;
        }
    }
    guess
}

impl Elements {
    /// Solves Kepler's equation, or Barker's for a parabola.
    pub fn true_anomaly(mean: f64, e: f64) -> f64 {
        let mean = if e < 1.0 { (mean + PI).rem_euclid(TAU) - PI } else { mean };
        let size = mean.abs();
        let half_tangent = if e < 1.0 {
            let angle = descend(PI.min(size + e), |x| (x - e * x.sin() - size) / (1.0 - e * x.cos()));
            ((1.0 + e) / (1.0 - e)).sqrt() * (angle / 2.0).tan().abs()
        } else if e > 1.0 {
            let angle = descend((size / (e - 1.0)).asinh(), |x| (e * x.sinh() - x - size) / (e * x.cosh() - 1.0));
            ((e + 1.0) / (e - 1.0)).sqrt() * (angle / 2.0).tanh()
        } else {
            2.0 * ((1.5 * size).asinh() / 3.0).sinh()
        };
        2.0 * half_tangent.atan().copysign(mean)
    }

    /// The rate of the mean anomaly, in radians.
    pub fn mean_motion(&self, gm: f64) -> f64 {
        let shape = if self.eccentricity == 1.0 { 0.5 } else { (1.0 - self.eccentricity).abs().powi(3) };
        (gm * shape / self.pericentre.powi(3)).sqrt()
    }

    /// Position and velocity relative to the primary.
    pub fn vectors(&self, gm: f64) -> (DVec3, DVec3) {
        let (e, (sin, cos)) = (self.eccentricity, self.true_anomaly.sin_cos());
        let latus = self.pericentre * (1.0 + e);
        let turn = DQuat::from_rotation_z(self.ascending_node)
            * DQuat::from_rotation_x(self.inclination)
            * DQuat::from_rotation_z(self.argument_of_pericentre);
        let position = DVec3::new(cos, sin, 0.0) * (latus / (1.0 + e * cos));
        let velocity = DVec3::new(-sin, e + cos, 0.0) * (gm / latus).sqrt();
        (turn * position, turn * velocity)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{Rng, SeedableRng};

    #[test]
    fn vectors_have_the_energy_shape_and_phase_asked_for() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        for _ in 0..2000 {
            let (e, mean): (f64, f64) = (random.random_range(0.01..3.0), random.random_range(-3.0..3.0));
            let elements = Elements {
                pericentre: 2.0,
                eccentricity: e,
                inclination: random.random_range(0.0..PI),
                ascending_node: random.random_range(0.0..TAU),
                argument_of_pericentre: random.random_range(0.0..TAU),
                true_anomaly: Elements::true_anomaly(mean, e),
            };
            let (x, v) = elements.vectors(3.0);
            let axis = 1.0 / (2.0 / x.length() - v.length_squared() / 3.0);
            assert!((axis * (1.0 - e) / 2.0 - 1.0).abs() < 1e-6);
            assert!((x.cross(v).normalize().z - elements.inclination.cos()).abs() < 1e-9);
            let (sine, cosine) = (x.dot(v) / (3.0 * axis.abs()).sqrt(), 1.0 - x.length() / axis);
            let found = if e < 1.0 { sine.atan2(cosine) - sine } else { sine - (sine / e).asinh() };
            assert!((found - mean).abs() < 1e-6, "{e} {mean} {found}");
        }
    }
}
