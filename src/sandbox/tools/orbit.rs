//! Two-body orbits: the one that a body is on, and the velocity for one that is wanted.

use crate::model::BodyId;
use crate::render::SampledBody;
use glam::DVec3;
use std::f64::consts::TAU;

/// What a body orbits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Primary {
    /// `None` for a crowd, of which only the mass inside the orbit counts.
    pub id: Option<BodyId>,
    pub position: DVec3,
    pub velocity: DVec3,
    pub mass: f64,
    /// A pinned primary does not fall towards the body.
    pub pinned: bool,
    pub g: f64,
    pub softening: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OrbitPlan {
    /// `None` takes the body that dominates.
    pub around: Option<BodyId>,
    /// The body starts at its farthest.
    pub eccentricity: f64,
    /// Seen from above.
    pub clockwise: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Orbit {
    pub eccentricity: f64,
    /// `None` if the body is not bound.
    pub period: Option<f64>,
    latus: f64,
    /// Towards the pericentre, and along the motion there.
    axes: [DVec3; 2],
}

impl Primary {
    /// G times the masses, weakened by softening at the body's distance.
    fn gm(&self, body: &SampledBody) -> f64 {
        let distance = body.position.distance(self.position);
        self.g
            * (self.mass + if self.pinned { 0.0 } else { body.mass })
            * (distance / distance.hypot(self.softening)).powi(3)
    }

    pub fn circular_speed(&self, body: &SampledBody) -> Option<f64> {
        Some((self.gm(body) / body.position.distance(self.position)).sqrt()).filter(|speed| speed.is_normal())
    }

    pub fn orbit_velocity(&self, body: &SampledBody, plan: OrbitPlan) -> Option<DVec3> {
        let heading = DVec3::Z.cross(body.position - self.position).normalize_or(DVec3::X);
        let speed = self.circular_speed(body)? * (1.0 - plan.eccentricity).sqrt();
        Some(self.velocity + heading * if plan.clockwise { -speed } else { speed })
    }

    pub fn orbit_of(&self, body: &SampledBody) -> Option<Orbit> {
        let offset = body.position - self.position;
        let motion = body.velocity - self.velocity;
        let gm = self.gm(body);
        let spin = offset.cross(motion);
        let outward = offset.try_normalize()?;
        let shape = motion.cross(spin) / gm - outward;
        let axis = 1.0 / (2.0 / offset.length() - motion.length_squared() / gm);
        let first = shape.normalize_or(outward);
        shape.is_finite().then(|| Orbit {
            eccentricity: shape.length(),
            period: (axis > 0.0).then(|| TAU * axis * (axis / gm).sqrt()),
            latus: spin.length_squared() / gm,
            axes: [first, spin.normalize_or_zero().cross(first)],
        })
    }
}

impl Orbit {
    /// Points along the orbit relative to the primary, as far as `reach` from it.
    pub fn outline(&self, reach: f64) -> Vec<DVec3> {
        const POINTS: usize = 256;
        let widest = ((self.latus / reach - 1.0) / self.eccentricity).clamp(-1.0, 1.0).acos();
        let point = |index: usize| {
            let (sin, cos) = (widest * (2.0 * index as f64 / POINTS as f64 - 1.0)).sin_cos();
            (self.axes[0] * cos + self.axes[1] * sin) * (self.latus / (1.0 + self.eccentricity * cos))
        };
        (0..=POINTS).map(point).filter(|point| point.is_finite()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{Rng, SeedableRng};

    #[test]
    fn a_body_gets_the_orbit_that_was_planned() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        for _ in 0..500 {
            let [position, velocity, place] = random.random::<[[f64; 3]; 3]>().map(DVec3::from);
            let primary = Primary { id: None, position, velocity, mass: 3.0, pinned: false, g: 2.0, softening: 0.0 };
            let plan =
                OrbitPlan { around: None, eccentricity: random.random_range(0.0..0.95), clockwise: random.random() };
            let mut body = SampledBody { mass: 1.0, position: place, ..SampledBody::default() };
            body.velocity = primary.orbit_velocity(&body, plan).unwrap();
            let orbit = primary.orbit_of(&body).unwrap();
            let axis = place.distance(position) / (1.0 + plan.eccentricity);
            assert!((orbit.eccentricity - plan.eccentricity).abs() < 1e-9);
            assert!((orbit.period.unwrap() / (TAU * (axis.powi(3) / 8.0).sqrt()) - 1.0).abs() < 1e-9);
            assert_eq!((place - position).cross(body.velocity - velocity).z < 0.0, plan.clockwise);
        }
    }
}
