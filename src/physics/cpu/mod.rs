//! The double-precision back end: the reference, and the precise path for a few bodies.

mod direct;
mod leapfrog;
mod radau;
mod radau_constants;

pub use direct::{DirectSum, exact_field};

use super::{Clock, Engine, Goal, Method, Observation, Scheme, StepRule};
use crate::model::{Bodies, BodyId, Error, Result, Totals};
use glam::{DVec3, DVec4};
use leapfrog::Leapfrog;
use radau::Radau;
use std::time::Instant;

/// An integrator with its state.
trait Stepper: Clone + Send {
    /// Works out a step of `dt` without taking it.
    fn attempt(&mut self, gravity: &mut DirectSum, dt: f64) -> Verdict;
    /// Takes the step last attempted.
    fn commit(&mut self, gravity: &mut DirectSum, dt: f64);
    fn position(&self, slot: usize) -> DVec3;
    fn velocity(&self, slot: usize) -> DVec3;
}

enum Verdict {
    Accept { next: f64 },
    Retry { shorter: f64 },
    NotFinite { slot: usize },
}

/// Starts the CPU back end at `time`.
pub fn engine(bodies: &Bodies, time: f64, method: &Method) -> Box<dyn Engine> {
    let mut gravity = DirectSum::new(bodies, method.g, method.softening);
    match Scheme::of(method.integrator) {
        Some(scheme) => {
            let stepper = Leapfrog::new(bodies, &mut gravity, scheme, method);
            Box::new(CpuEngine::new(bodies, time, method, gravity, stepper))
        }
        None => {
            let stepper = Radau::new(bodies, &mut gravity);
            Box::new(CpuEngine::new(bodies, time, method, gravity, stepper))
        }
    }
}

struct CpuEngine<S> {
    gravity: DirectSum,
    stepper: S,
    id: Vec<BodyId>,
    mass: Vec<f64>,
    start: f64,
    clock: Clock,
    /// What rounding has dropped from the clock's time.
    time_residue: f64,
    fixed: bool,
    longest_step: f64,
    /// Set while an accepted step waits for the goal to move past it: the step after that one.
    waiting: Option<f64>,
}

impl<S: Stepper> CpuEngine<S> {
    fn new(bodies: &Bodies, time: f64, method: &Method, gravity: DirectSum, stepper: S) -> Self {
        let dt = method.dt.unwrap_or_else(|| StepRule::first_step(bodies, method));
        Self {
            gravity,
            stepper,
            id: bodies.id.clone(),
            mass: bodies.mass.clone(),
            start: time,
            clock: Clock { time, steps: 0, dt },
            time_residue: 0.0,
            fixed: method.dt.is_some(),
            longest_step: dt * StepRule::new(method).longest,
            waiting: None,
        }
    }

    fn not_finite(&self, slot: usize) -> Error {
        Error::not_finite(self.clock.time, format!("body {}", self.id[slot]))
    }

    fn attempt(&mut self) -> Result<()> {
        match self.stepper.attempt(&mut self.gravity, self.clock.dt) {
            Verdict::NotFinite { slot } => return Err(self.not_finite(slot)),
            _ if self.fixed => self.waiting = Some(self.clock.dt),
            Verdict::Accept { next } => self.waiting = Some(next.min(self.longest_step)),
            Verdict::Retry { shorter } => self.clock.dt = shorter,
        }
        let elapsed = self.clock.time - self.start;
        match self.clock.dt > 1e-18 * elapsed && self.clock.dt.is_normal() {
            true => Ok(()),
            false => Err(Error::step_vanished(self.clock.time)),
        }
    }

    fn commit(&mut self, next: f64) {
        let clock = &mut self.clock;
        self.stepper.commit(&mut self.gravity, clock.dt);
        clock.steps += 1;
        match self.fixed {
            true => clock.time = self.start + clock.steps as f64 * clock.dt,
            false => add_compensated(&mut clock.time, &mut self.time_residue, clock.dt),
        }
        (clock.dt, self.waiting) = (next, None);
    }

    fn observations(&mut self, time: f64) -> Result<Vec<Observation>> {
        let mut scratch = self.stepper.clone();
        if time > self.clock.time {
            let dt = time - self.clock.time - self.time_residue;
            if let Verdict::NotFinite { slot } = scratch.attempt(&mut self.gravity, dt) {
                return Err(self.not_finite(slot));
            }
            scratch.commit(&mut self.gravity, dt);
        }
        let position: Vec<DVec3> = (0..self.id.len()).map(|slot| scratch.position(slot)).collect();
        let field: Vec<DVec4> = self.gravity.field(&position);
        if let Some(slot) = field.iter().position(|field| !field.is_finite()) {
            return Err(self.not_finite(slot));
        }
        let observe = |slot: usize| Observation {
            position: position[slot],
            velocity: scratch.velocity(slot),
            acceleration: field[slot].truncate(),
            potential: field[slot].w,
        };
        Ok((0..position.len()).map(observe).collect())
    }
}

impl<S: Stepper> Engine for CpuEngine<S> {
    fn advance(&mut self, goal: Goal, deadline: Instant) -> Result<bool> {
        let last_step = match self.fixed {
            true => goal.steps.min(Clock::fixed_steps(self.start, goal.time, self.clock.dt)),
            false => goal.steps,
        };
        while self.clock.steps < last_step && (self.fixed || self.clock.time < goal.time) {
            match self.waiting {
                None => self.attempt()?,
                Some(_) if !self.fixed && self.clock.time + self.clock.dt > goal.time => break,
                Some(next) => {
                    self.commit(next);
                    if Instant::now() >= deadline {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }

    fn clock(&self) -> Clock {
        self.clock
    }

    fn observe(&mut self, time: f64, visit: &mut dyn FnMut(usize, Observation)) -> Result<()> {
        for (slot, body) in self.observations(time)?.into_iter().enumerate() {
            visit(slot, body);
        }
        Ok(())
    }

    fn totals(&mut self, time: f64) -> Result<Totals> {
        let mut totals = Totals::default();
        for (body, &mass) in self.observations(time)?.iter().zip(&self.mass) {
            totals.kinetic += 0.5 * mass * body.velocity.length_squared();
            totals.potential += 0.5 * mass * body.potential;
            totals.momentum += mass * body.velocity;
            totals.motion += mass * body.velocity.length();
        }
        Ok(totals)
    }
}

/// Kahan's sum: `residue` keeps what rounding drops from `sum`.
#[inline(always)]
fn add_compensated<T>(sum: &mut T, residue: &mut T, term: T)
where
    T: Copy + std::ops::Add<Output = T> + std::ops::Sub<Output = T>,
{
    let term = term + *residue;
    let next = *sum + term;
    *residue = term - (next - *sum);
    *sum = next;
}
