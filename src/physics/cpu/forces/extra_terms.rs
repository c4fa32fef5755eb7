//! The force terms besides Newtonian gravity between the bodies: external potentials and relativity.

use super::jerk_sum::{Force, Particle};
use crate::model::{BodyId, ExternalField, Potential, Totals};
use crate::physics::rules::relativity::{DEEPEST, Pair};
use crate::physics::{Method, Observation};
use glam::DVec3;

#[derive(Clone)]
pub struct ExtraTerms {
    g: f64,
    potentials: Vec<Potential>,
    per_light_squared: f64,
    dominant_ids: Vec<BodyId>,
    /// Those masses, at the time that the terms are wanted for.
    dominant: Vec<Particle>,
    /// With relativity, the potentials that are points.
    points: Vec<Particle>,
}

impl ExtraTerms {
    pub fn new(method: &Method) -> Self {
        let (per_light_squared, dominant_ids) =
            method.relativity.as_ref().map(|own| (own.light_speed.powi(-2), own.dominant.clone())).unwrap_or_default();
        let point = |each: &Potential| {
            let mass = each.point_mass().filter(|_| method.relativity.is_some())?;
            Some(Particle { position: each.position, gm: method.g * mass, ..Particle::default() })
        };
        Self {
            points: method.potentials.iter().filter_map(point).collect(),
            g: method.g,
            potentials: method.potentials.clone(),
            per_light_squared,
            dominant_ids,
            dominant: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.potentials.is_empty() && !self.needs_velocities()
    }

    pub fn needs_velocities(&self) -> bool {
        !(self.dominant_ids.is_empty() && self.points.is_empty())
    }

    /// `find` gives the body with an id, if it is still there.
    pub fn locate(&mut self, find: impl Fn(BodyId) -> Option<Particle>) {
        self.dominant.clear();
        self.dominant.extend(self.dominant_ids.iter().filter_map(|&id| find(id)));
    }

    /// Nothing moves a point, so towards one every body is a tracer.
    fn pairs(&self, body: &Particle) -> impl Iterator<Item = Pair> {
        pairs(body, body.gm, &self.dominant).chain(pairs(body, 0.0, &self.points))
    }

    /// Whether the body is too deep in another's potential for relativity's first order.
    pub fn has_plunged(&self, body: &Particle) -> bool {
        self.pairs(body).any(|pair| self.per_light_squared * pair.depth() > DEEPEST)
    }

    /// The square of the fastest angular speed that the potentials give a body.
    pub fn rate_of(&self, position: DVec3, velocity: DVec3) -> f64 {
        ExternalField::of(&self.potentials, self.g, position, velocity).rate
    }

    pub fn force_on(&self, body: &Particle, with_jerk: bool) -> Force {
        let ExternalField { acceleration, jerk, rate, .. } =
            ExternalField::of(&self.potentials, self.g, body.position, body.velocity);
        let acceleration =
            acceleration + self.per_light_squared * self.pairs(body).map(|pair| pair.acceleration()).sum::<DVec3>();
        let relativistic: DVec3 = self.pairs(body).filter(|_| with_jerk).map(|pair| pair.jerk()).sum();
        Force {
            acceleration,
            jerk: if with_jerk { jerk + self.per_light_squared * relativistic } else { DVec3::ZERO },
            rate,
        }
    }

    fn locate_among(&mut self, bodies: &[Observation]) {
        let g = self.g;
        self.locate(|id| bodies.binary_search_by_key(&id, |body| body.id).ok().map(|slot| particle(&bodies[slot], g)));
    }

    /// Adds the terms to the forces and potentials of `bodies`, which are in id order.
    pub fn add_to(&mut self, bodies: &mut [Observation]) {
        self.locate_among(bodies);
        for body in bodies.iter_mut().filter(|_| !self.is_empty()) {
            body.acceleration += self.force_on(&particle(body, self.g), false).acceleration;
            body.potential += self.field_at(body.position).potential;
        }
    }

    fn field_at(&self, position: DVec3) -> ExternalField {
        ExternalField::of(&self.potentials, self.g, position, DVec3::ZERO)
    }

    /// The potential energy that is not in half of each body's mass times its potential.
    pub fn further_energy(&mut self, bodies: &[Observation]) -> Totals {
        self.locate_among(bodies);
        let own = |body: &Observation| {
            let outside = self.field_at(body.position);
            let own = particle(body, self.g);
            // A pair of dominant masses is met twice.
            let weight = if self.dominant_ids.contains(&body.id) { 0.5 } else { 1.0 };
            let with_masses: f64 = pairs(&own, own.gm, &self.dominant).map(|pair| pair.energy()).sum();
            let with_points: f64 = pairs(&own, 0.0, &self.points).map(|pair| pair.energy()).sum();
            let relativistic = self.per_light_squared * (weight * with_masses + with_points);
            Totals {
                potential: body.mass * (0.5 * outside.potential + relativistic),
                arbitrary: body.mass * (outside.potential + outside.virial),
                ..Totals::default()
            }
        };
        bodies.iter().filter(|_| !self.is_empty()).map(own).sum()
    }
}

/// A mass at the body's very position is taken to be the body itself.
fn pairs(body: &Particle, own_gm: f64, masses: &[Particle]) -> impl Iterator<Item = Pair> {
    let pair = move |mass: &Particle| Pair {
        offset: body.position - mass.position,
        motion: body.velocity - mass.velocity,
        gm: [own_gm, mass.gm],
    };
    masses.iter().map(pair).filter(|pair| pair.offset != DVec3::ZERO)
}

fn particle(body: &Observation, g: f64) -> Particle {
    Particle { position: body.position, velocity: body.velocity, gm: g * body.mass, half_square: 0.0 }
}
