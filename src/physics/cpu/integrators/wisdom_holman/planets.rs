//! The bodies that have mass, and the record of their steps that tracers follow.

use super::kepler::drift;
use crate::model::{Bodies, Body, BodyId, Integrator, Result};
use crate::physics::rules::relativity::Pair;
use crate::physics::{Goal, Method, Reply, Request, complete, cpu};
use glam::DVec3;

/// A pair is in an encounter within this many Hill radii.
const HILL_RADII: f64 = 3.0;

/// Its position is from the central body, and its velocity from the barycentre.
#[derive(Clone, Copy, Debug)]
pub struct Planet {
    pub position: DVec3,
    pub velocity: DVec3,
    pub gm: f64,
    /// The square of the distance within which it has an encounter.
    pub reach_squared: f64,
}

/// What every body's step needs to know of the central one.
#[derive(Clone, Copy, Debug)]
pub struct Centre {
    pub gm: f64,
    /// Zero without relativity.
    pub per_light_squared: f64,
}

impl Centre {
    /// The post-Newtonian acceleration of a body that has `own_gm`, and moves so about this one.
    #[inline(always)]
    pub fn relativistic_pull(self, offset: DVec3, motion: DVec3, own_gm: f64) -> DVec3 {
        self.per_light_squared * Pair { offset, motion, gm: [own_gm, self.gm] }.acceleration()
    }
}

/// Above zero if a body is within a planet's reach, or could pass it too fast for the kicks to see.
#[inline(always)]
pub fn nearness(distance_squared: f64, motion: DVec3, reach_squared: f64, span: f64) -> f64 {
    reach_squared + span * span * motion.length_squared() - distance_squared
}

/// The planets at the start of each step of a batch, and at its end.
pub struct Record {
    pub centre: Centre,
    pub span: f64,
    pub count: usize,
    pub planets: Vec<Planet>,
    /// The central body's velocity, reversed: at each of those moments, and in the two jumps of each step.
    pub reflexes: Vec<DVec3>,
    pub jumps: Vec<[DVec3; 2]>,
}

impl Record {
    pub fn at(&self, step: usize) -> &[Planet] {
        &self.planets[step * self.count..][..self.count]
    }
}

#[derive(Clone)]
pub struct Planets {
    pub centre: Centre,
    pub bodies: Vec<Planet>,
    /// The central body's, then the planets'.
    pub ids: Vec<BodyId>,
    pub method: Method,
}

impl Planets {
    pub fn reflex(&self) -> DVec3 {
        self.bodies.iter().map(|planet| planet.velocity * planet.gm).sum::<DVec3>() / self.centre.gm
    }

    pub fn measure_reaches(&mut self) {
        for planet in &mut self.bodies {
            let share = HILL_RADII * (planet.gm / (3.0 * self.centre.gm)).cbrt();
            planet.reach_squared = share * share * planet.position.length_squared();
        }
    }

    /// Takes `steps` of `span` each.
    pub fn advance(&mut self, steps: usize, span: f64) -> Result<Record> {
        let (centre, count) = (self.centre, self.bodies.len());
        let mut record = Record {
            centre,
            span,
            count,
            planets: self.bodies.clone(),
            reflexes: vec![self.reflex()],
            jumps: Vec::new(),
        };
        for step in 0..steps {
            let were_apart = self.half_kick(span);
            self.relativistic_half_kick(span);
            let first_jump = self.jump(span);
            let is_short = self.drift(span);
            let mut jumps = [first_jump, self.jump(span)];
            self.relativistic_half_kick(span);
            if !(were_apart && is_short && self.half_kick(span)) {
                self.bodies.copy_from_slice(record.at(step));
                self.integrate_directly(span)?;
                jumps = [record.reflexes[step], self.reflex()].map(|reflex| reflex * (0.5 * span));
            }
            self.measure_reaches();
            record.planets.extend(&self.bodies);
            record.reflexes.push(self.reflex());
            record.jumps.push(jumps);
        }
        Ok(record)
    }

    /// Says whether all pairs are apart.
    fn half_kick(&mut self, span: f64) -> bool {
        let mut are_apart = true;
        for first in 0..self.bodies.len() {
            let (own, later) = self.bodies[first..].split_at_mut(1);
            let own = &mut own[0];
            for other in later {
                let apart = other.position - own.position;
                let (squared, reach_squared) = (apart.length_squared(), own.reach_squared.max(other.reach_squared));
                are_apart &= nearness(squared, other.velocity - own.velocity, reach_squared, span) < 0.0;
                let kick = apart * (0.5 * span / (squared * squared.sqrt()));
                (own.velocity, other.velocity) = (own.velocity + kick * other.gm, other.velocity - kick * own.gm);
            }
        }
        are_apart
    }

    fn relativistic_half_kick(&mut self, span: f64) {
        if self.centre.per_light_squared == 0.0 {
            return;
        }
        let reflex = self.reflex();
        for Planet { position, velocity, gm, .. } in &mut self.bodies {
            *velocity += self.centre.relativistic_pull(*position, *velocity + reflex, *gm) * (0.5 * span);
        }
    }

    /// Moves each planet by the reflex of the others, since its own is a part of its drift. Gives a tracer's jump.
    fn jump(&mut self, span: f64) -> DVec3 {
        let reflex = self.reflex();
        for Planet { position, velocity, gm, .. } in &mut self.bodies {
            *position += (reflex - *velocity * (*gm / self.centre.gm)) * (0.5 * span);
        }
        reflex * (0.5 * span)
    }

    /// Moves each planet as if it were alone with the central body. Says whether all arcs were short enough.
    fn drift(&mut self, span: f64) -> bool {
        let mut are_short = true;
        for planet in &mut self.bodies {
            let total = self.centre.gm + planet.gm;
            let to_relative = total / self.centre.gm;
            let (position, motion, is_short) = drift(planet.position, planet.velocity * to_relative, total, span);
            planet.position = position;
            planet.velocity = motion / to_relative;
            are_short &= is_short;
        }
        are_short
    }

    /// One step by the Gauss-Radau integrator.
    fn integrate_directly(&mut self, span: f64) -> Result<()> {
        let (g, mut bodies) = (self.method.g, Bodies::default());
        bodies.push_as(self.ids[0], Body::new(self.centre.gm / g).moving(-self.reflex()));
        for (planet, &id) in self.bodies.iter().zip(&self.ids[1..]) {
            bodies.push_as(id, Body::new(planet.gm / g).at(planet.position).moving(planet.velocity));
        }
        bodies.sort_by_id();
        let mut engine =
            cpu::engine(&bodies, 0.0, &Method { integrator: Integrator::Radau, dt: None, ..self.method.clone() })?;
        complete(engine.as_mut(), Request::Advance(Goal { time: span, steps: u64::MAX }), drop)?;
        complete(engine.as_mut(), Request::Observe { time: span, forces: false }, |reply| {
            let Reply::Bodies(seen) = reply else { return };
            let mut moved = self.ids.iter().filter_map(|&id| bodies.slot(id)).map(|slot| seen[slot]);
            let origin = moved.next().unwrap_or_default().position;
            for (planet, body) in self.bodies.iter_mut().zip(moved) {
                (planet.position, planet.velocity) = (body.position - origin, body.velocity);
            }
        })
    }
}
