//! Keplerian orbits (Murray & Dermott 1999, chapter 2).

use crate::model::{BodyId, ExternalField, State};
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

/// A body's osculating orbit about another, under the names that scenes use. Angles are in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// The primary.
    pub around: BodyId,
    /// Negative if the orbit is open.
    pub semi_major_axis: f64,
    /// The least distance.
    pub pericentre: f64,
    /// 1 or more if the orbit is open.
    pub eccentricity: f64,
    /// From the xy plane.
    pub inclination: f64,
    /// From the x axis. It is 0 for an orbit in the xy plane.
    pub ascending_node: f64,
    /// From the node. It is 0 for a circle.
    pub argument_of_pericentre: f64,
    /// From 0 to 360 if the orbit is closed.
    pub mean_anomaly: f64,
    /// Infinite if the orbit is open.
    pub period: f64,
}

impl State {
    /// The orbit of the body in `slot` about the one in `around`, or else about the heavier body with the smallest
    /// Hill sphere that holds it. `None` if there is no such body.
    pub fn orbit(&self, slot: usize, around: Option<usize>) -> Option<Orbit> {
        let bodies = &self.bodies;
        let g = self.settings.gravitational_constant();
        let outer_tide = |place| ExternalField::of(&self.world.potentials, g, place, DVec3::ZERO).rate / g;
        let primary = around.or_else(|| bodies.primary(slot, outer_tide))?;
        let own_mass = if bodies.pinned[primary] { 0.0 } else { bodies.mass[slot] };
        let gm = g * (bodies.mass[primary] + own_mass);
        let offset = bodies.position[slot] - bodies.position[primary];
        let motion = bodies.velocity[slot] - bodies.velocity[primary];
        let elements = Elements::of(offset, motion, gm);
        let axis = (2.0 / offset.length() - motion.length_squared() / gm).recip();
        let degrees = |angle: f64| angle.to_degrees().rem_euclid(360.0) % 360.0;
        (gm > 0.0 && offset != DVec3::ZERO).then(|| Orbit {
            around: bodies.id[primary],
            semi_major_axis: axis,
            pericentre: elements.pericentre,
            eccentricity: elements.eccentricity,
            inclination: elements.inclination.to_degrees(),
            ascending_node: degrees(elements.ascending_node),
            argument_of_pericentre: degrees(elements.argument_of_pericentre),
            mean_anomaly: if elements.eccentricity < 1.0 {
                degrees(elements.mean_anomaly())
            } else {
                elements.mean_anomaly().to_degrees()
            },
            period: if axis > 0.0 { TAU * axis * (axis / gm).sqrt() } else { f64::INFINITY },
        })
    }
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

    /// From the position and velocity relative to the primary.
    pub fn of(offset: DVec3, motion: DVec3, gm: f64) -> Self {
        let spin = offset.cross(motion);
        let outward = offset.normalize_or(DVec3::X);
        let pole = spin.normalize_or(outward.any_orthonormal_vector());
        let shape = motion.cross(spin) / gm - outward;
        let node = DVec3::Z.cross(pole).normalize_or(DVec3::X);
        let towards = if shape.length() > 1e-14 { shape } else { node };
        let angle = |from: DVec3, to: DVec3| from.cross(to).dot(pole).atan2(from.dot(to));
        Self {
            pericentre: spin.length_squared() / gm / (1.0 + shape.length()),
            eccentricity: shape.length(),
            inclination: pole.truncate().length().atan2(pole.z),
            ascending_node: node.y.atan2(node.x),
            argument_of_pericentre: angle(node, towards),
            true_anomaly: angle(towards, outward),
        }
    }

    pub fn mean_anomaly(&self) -> f64 {
        let e = self.eccentricity;
        let half_tangent = (0.5 * self.true_anomaly).tan();
        let scaled = ((1.0 - e) / (1.0 + e)).abs().sqrt() * half_tangent;
        match e {
            1.0 => half_tangent + half_tangent.powi(3) / 3.0,
            ..1.0 => 2.0 * scaled.atan() - e * (2.0 * scaled.atan()).sin(),
            _ => e * (2.0 * scaled.atanh()).sinh() - 2.0 * scaled.atanh(),
        }
    }

    /// The rate of the mean anomaly, in radians.
    pub fn mean_motion(&self, gm: f64) -> f64 {
        let shape = if self.eccentricity == 1.0 { 0.5 } else { (1.0 - self.eccentricity).abs().powi(3) };
        (gm * shape / self.pericentre.powi(3)).sqrt()
    }

    /// Position and velocity relative to the primary.
    pub fn vectors(&self, gm: f64) -> (DVec3, DVec3) {
        let e = self.eccentricity;
        let (sin, cos) = self.true_anomaly.sin_cos();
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
            let back = Elements::of(x, v, 3.0);
            assert!(back.vectors(3.0).0.distance(x) < 1e-8 * x.length() && (back.mean_anomaly() - mean).abs() < 1e-6);
        }
    }
}
