//! The bodies that have mass, and the record of their steps that tracers follow.

use super::kepler::drift;
use crate::model::{Bodies, Body, BodyId, Integrator, Result};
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
    /// The potential −3 (GM / c r)² gives the relativistic precession (Nobili & Roxburgh 1986). This is its force times r³.
    pub relativistic: f64,
}

impl Centre {
    #[inline(always)]
    pub fn extra_pull(self, position: DVec3) -> DVec3 {
        position * (-self.relativistic / (position.length_squared() * position.length_squared()))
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
            let (mut is_smooth, mut jumps) = (self.half_kick(span), [DVec3::ZERO; 2]);
            jumps[0] = self.jump(span);
            for planet in &mut self.bodies {
                let is_short;
                (planet.position, planet.velocity, is_short) = drift(planet.position, planet.velocity, centre.gm, span);
                is_smooth &= is_short;
            }
            jumps[1] = self.jump(span);
            if !(is_smooth && self.half_kick(span)) {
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
            own.velocity += self.centre.extra_pull(own.position) * (0.5 * span);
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

    fn jump(&mut self, span: f64) -> DVec3 {
        let jump = self.reflex() * (0.5 * span);
        self.bodies.iter_mut().for_each(|planet| planet.position += jump);
        jump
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
