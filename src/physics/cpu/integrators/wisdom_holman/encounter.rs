//! One step of a group, which the Gauss-Radau integrator takes as if the group were alone with the central body.

use super::planet::{Centre, Planet};
use crate::model::{Bodies, Body, Integrator, Result};
use crate::physics::cpu::Radau;
use crate::physics::cpu::stepper::{Pace, Stepper};
use crate::physics::cpu::system::Outcome;
use crate::physics::{Goal, Method, Observation};

/// A first step of this share of the span is safe, since one that is far too long is taken again.
const FIRST_SHARE: f64 = 0.25;

/// The end of that step, in a frame where the central body began at the origin.
pub struct Passage {
    /// Those that are left, in id order.
    bodies: Vec<Observation>,
    pub outcome: Outcome,
}

impl Passage {
    pub fn find(&self, id: u64) -> Option<&Observation> {
        self.bodies.binary_search_by_key(&id, |body| body.id).ok().map(|slot| &self.bodies[slot])
    }
}

/// The same physics for the integrator of encounters.
pub fn method_within(method: &Method) -> Method {
    Method { integrator: Integrator::Radau, dt: None, ..method.clone() }
}

pub fn integrate(centre: &Centre, members: &[Planet], method: &Method, span: f64) -> Result<Passage> {
    let reflex = members.iter().map(|planet| planet.velocity * planet.gm).sum::<glam::DVec3>() / centre.gm;
    let mut bodies = Bodies::default();
    bodies.push_as(centre.id, Body { radius: centre.radius, ..Body::new(centre.mass).moving(-reflex) });
    for &Planet { id, mass, position, velocity, radius, .. } in members {
        bodies.push_as(id, Body { radius, ..Body::new(mass).at(position).moving(velocity) });
    }
    bodies.sort_by_id();

    let mut pace = Pace { longest_step: span, ..Pace::default() };
    pace.clock.dt = FIRST_SHARE * span;
    let mut stepper = Stepper::<Radau>::start_at_pace(&bodies, pace, method);
    while !stepper.advance(Goal { time: span, steps: u64::MAX })? {}
    let last_step = crate::physics::Engine::clock(&stepper).time;
    let (bodies, mut outcome) = stepper.observe(span, true)?;
    outcome.collisions.iter_mut().for_each(|met| met.time += last_step);
    outcome.collisions.extend(stepper.take_collisions());
    outcome.spent += stepper.spent();
    Ok(Passage { bodies, outcome })
}
