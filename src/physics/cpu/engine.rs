//! The clock and the order of a step on the CPU, for any integrator.

use super::merge::Mergers;
use super::system::{Outcome, System};
use super::{Stepper, Verdict, add_compensated};
use crate::model::{Checkpoint, Collision, Collisions, Error, Result, Totals};
use crate::physics::{Clock, Engine, Goal, KEPT_COLLISIONS, Observation};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::time::Instant;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Pace {
    pub start: f64,
    pub clock: Clock,
    /// What rounding has dropped from the clock's time.
    pub time_residue: f64,
    pub fixed: bool,
    pub longest_step: f64,
    pub aging: f64,
    /// Set while an accepted step waits for the goal to move past it: the step after that one.
    pub waiting: Option<f64>,
    /// Energy that contacts have taken out.
    pub spent: f64,
}

pub struct CpuEngine<S> {
    pub system: System,
    pub stepper: S,
    pub pace: Pace,
    pub collisions: VecDeque<Collision>,
}

/// Takes the step last attempted, and merges the bodies that met in it.
fn finish_step<S: Stepper>(stepper: &mut S, system: &mut System, span: f64) -> Outcome {
    if system.contacts.as_ref().is_none_or(|contacts| contacts.collisions != Collisions::Merge) {
        return stepper.commit(system, span);
    }
    let before = stepper.motion();
    let (mut outcome, mut after) = (stepper.commit(system, span), stepper.motion());
    if let Some(mergers) = Mergers::find(system, &before, &after, span, S::EXACT_IN_CONTACT) {
        outcome.collisions.extend(mergers.collisions(system, &before, &after, span));
        outcome.spent += mergers.loss(system, if S::EXACT_IN_CONTACT { &after } else { &before });
        mergers.apply(system, &mut after, &mut outcome);
        stepper.restart(after, system);
    }
    outcome
}

impl<S: Stepper> CpuEngine<S> {
    fn not_finite(&self, slot: usize) -> Error {
        Error::not_finite(self.pace.clock.time, format!("body {}", self.system.id[slot]))
    }

    fn attempt(&mut self) -> Result<()> {
        let Pace { clock: Clock { dt, time, .. }, start, longest_step, aging, .. } = self.pace;
        let longest = longest_step.max(aging * (time - start));
        match self.stepper.attempt(&mut self.system, dt, dt) {
            Verdict::NotFinite { slot } => return Err(self.not_finite(slot)),
            _ if self.pace.fixed => self.pace.waiting = Some(dt),
            Verdict::Accept { next } => self.pace.waiting = Some(next.min(longest)),
            Verdict::Retry { shorter } => self.pace.clock.dt = shorter,
        }
        let Pace { clock, start, .. } = self.pace;
        match clock.dt > 1e-18 * (clock.time - start) && clock.dt.is_normal() {
            true => Ok(()),
            false => Err(Error::step_vanished(clock.time)),
        }
    }

    fn commit(&mut self, next: f64) {
        let (began, pace) = (self.pace.clock.time, &mut self.pace);
        let (outcome, clock) = (finish_step(&mut self.stepper, &mut self.system, pace.clock.dt), &mut pace.clock);
        pace.spent += outcome.spent;
        self.collisions.extend(outcome.collisions.into_iter().map(|met| Collision { time: began + met.time, ..met }));
        self.collisions.drain(..self.collisions.len().saturating_sub(KEPT_COLLISIONS));
        clock.steps += 1;
        self.system.steps = clock.steps;
        match pace.fixed {
            true => clock.time = pace.start + clock.steps as f64 * clock.dt,
            false => add_compensated(&mut clock.time, &mut pace.time_residue, clock.dt),
        }
        (clock.dt, clock.bodies, pace.waiting) = (next, self.system.id.len(), None);
    }

    /// The bodies at `time`, and the energy spent by then.
    fn observations(&mut self, time: f64) -> Result<(Vec<Observation>, f64)> {
        let (mut scratch, mut system, mut pace) = (self.stepper.clone(), self.system.clone(), self.pace);
        if time > pace.clock.time {
            let span = time - pace.clock.time - pace.time_residue;
            if let Verdict::NotFinite { slot } = scratch.attempt(&mut system, span, pace.clock.dt) {
                return Err(self.not_finite(slot));
            }
            pace.spent += finish_step(&mut scratch, &mut system, span).spent;
        }
        let motion = scratch.motion();
        let field = system.gravity.field(&motion.position);
        if let Some(slot) = field.iter().position(|field| !field.is_finite()) {
            return Err(Error::not_finite(pace.clock.time, format!("body {}", system.id[slot])));
        }
        let observe = |slot: usize| Observation {
            id: system.id[slot],
            mass: system.mass[slot],
            radius: system.radius[slot],
            position: motion.position[slot],
            velocity: motion.velocity[slot],
            acceleration: field[slot].truncate(),
            potential: field[slot].w,
        };
        Ok(((0..field.len()).map(observe).collect(), pace.spent))
    }
}

impl<S: Stepper> Engine for CpuEngine<S> {
    fn advance(&mut self, goal: Goal, deadline: Instant) -> Result<bool> {
        let fixed = self.pace.fixed;
        let last_step = match fixed {
            true => goal.steps.min(Clock::fixed_steps(self.pace.start, goal.time, self.pace.clock.dt)),
            false => goal.steps,
        };
        while self.pace.clock.steps < last_step && (fixed || self.pace.clock.time < goal.time) {
            match self.pace.waiting {
                None => self.attempt()?,
                Some(_) if !fixed && self.pace.clock.time + self.pace.clock.dt > goal.time => break,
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
        self.pace.clock
    }

    fn observe(&mut self, time: f64, visit: &mut dyn FnMut(usize, Observation)) -> Result<()> {
        self.observations(time)?.0.into_iter().enumerate().for_each(|(slot, body)| visit(slot, body));
        Ok(())
    }

    fn totals(&mut self, time: f64) -> Result<Totals> {
        let ((bodies, spent), down) = (self.observations(time)?, self.system.uniform_gravity());
        let mut totals = Totals { spent, ..Totals::default() };
        for Observation { mass, position, velocity, potential, .. } in bodies {
            totals.kinetic += 0.5 * mass * velocity.length_squared();
            totals.potential += mass * (0.5 * potential - down.dot(position));
            totals.momentum += mass * velocity;
            totals.motion += mass * velocity.length();
        }
        Ok(totals)
    }

    fn take_collisions(&mut self) -> Result<Vec<Collision>> {
        Ok(self.collisions.drain(..).collect())
    }

    fn save(&mut self) -> Result<Checkpoint> {
        let mut checkpoint = Checkpoint::default();
        // Only an attempt that refines the stepper's own columns cannot be made again.
        checkpoint.note("pace", Pace { waiting: self.pace.waiting.filter(|_| S::EXACT_IN_CONTACT), ..self.pace });
        checkpoint.put("integrator", &self.stepper.columns().concat());
        self.system.save(&mut checkpoint);
        Ok(checkpoint)
    }
}
