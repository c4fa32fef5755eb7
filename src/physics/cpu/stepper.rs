//! The clock and the order of a step on the CPU, for any integrator.

use super::contacts::Mergers;
use super::system::{Motion, Outcome, System};
use super::{ExtraTerms, Stepper, Verdict, add_compensated};
use crate::model::{Checkpoint, Collision, Collisions, Error, Result, Totals, Values};
use crate::physics::{Clock, CollisionLog, Engine, Goal, Observation, Progress, Relativity, Reply, Request};
use glam::{DVec3, DVec4};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// A poll ends after steps of about this many pairs, so that its caller can look up.
pub const PAIRS_IN_A_POLL: usize = 20_000;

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
    pub collisions: CollisionLog,
    pub request: Request,
}

/// `down` is the uniform gravity.
pub fn totals_of(bodies: &[Observation], down: DVec3, extra: &mut ExtraTerms) -> Totals {
    let mut totals = extra.further_energy(bodies);
    for &Observation { mass, position, velocity, potential, .. } in bodies {
        totals.kinetic += 0.5 * mass * velocity.length_squared();
        totals.potential += mass * (0.5 * potential - down.dot(position));
        totals.mass += mass;
        totals.momentum += mass * velocity;
        totals.motion += mass * velocity.length();
    }
    totals
}

fn merges(system: &System) -> bool {
    system.contacts.as_ref().is_some_and(|contacts| contacts.collisions == Collisions::Merge)
}

/// Merges the bodies that met on the way from `before` to `after`, and says whether any did.
fn merge<S: Stepper>(
    system: &mut System,
    before: &Motion,
    after: &mut Motion,
    span: f64,
    outcome: &mut Outcome,
) -> bool {
    let Some(mergers) = Mergers::find(system, before, after, span, S::EXACT_IN_CONTACT) else { return false };
    outcome.collisions.extend(mergers.collisions(system, before, after, span));
    outcome.spent += mergers.loss(system, if S::EXACT_IN_CONTACT { after } else { before });
    mergers.apply(system, after, outcome);
    true
}

/// Takes the step last attempted.
fn finish_step<S: Stepper>(stepper: &mut S, system: &mut System, span: f64) -> Outcome {
    let before = merges(system).then(|| stepper.motion());
    let mut outcome = stepper.commit(system, span);
    if let Some(before) = before {
        let mut after = stepper.motion();
        if merge::<S>(system, &before, &mut after, span, &mut outcome) {
            stepper.restart(after, system);
        }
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
        match self.stepper.attempt(&mut self.system, dt) {
            Verdict::NotFinite { slot } => return Err(self.not_finite(slot)),
            Verdict::Beyond(limit) => return Err(limit.error(time)),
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
        clock.steps += 1;
        clock.evaluations += S::EVALUATIONS * clock.bodies;
        self.system.steps = clock.steps;
        match pace.fixed {
            true => clock.time = pace.start + clock.steps as f64 * clock.dt,
            false => add_compensated(&mut clock.time, &mut pace.time_residue, clock.dt),
        }
        (clock.dt, clock.bodies, pace.waiting) = (next, self.system.id.len() as u64, None);
    }

    fn check_depth(&mut self) -> Result<()> {
        let has_relativity = self.system.extra.needs_velocities();
        match has_relativity.then(|| self.system.first_to_plunge(&self.stepper.motion())).flatten() {
            Some(slot) => Err(Relativity::plunged(self.pace.clock.time, &format!("body {}", self.system.id[slot]))),
            None => Ok(()),
        }
    }

    /// The bodies at `time`, and the energy dissipated by then.
    fn observations(&mut self, time: f64, forces: bool) -> Result<(Vec<Observation>, f64)> {
        let span =
            (time - self.pace.clock.time - self.pace.time_residue).max(0.0) * f64::from(time > self.pace.clock.time);
        while S::INTERPOLATES && span > 0.0 && self.pace.waiting.is_none() {
            self.attempt()?;
        }
        let (mut system, mut pace) = (self.system.clone(), self.pace);
        let (mut motion, accelerations, mut outcome) = match span > 0.0 {
            true => self.stepper.partial(&system, span, pace.clock.dt),
            false => (self.stepper.motion(), self.stepper.accelerations().to_vec(), Outcome::default()),
        };
        if let Some(limit) = outcome.limit.filter(|_| pace.fixed) {
            return Err(limit.error(pace.clock.time));
        }
        if span > 0.0 && merges(&system) {
            merge::<S>(&mut system, &self.stepper.motion(), &mut motion, span, &mut outcome);
        }
        pace.spent += outcome.spent;
        let known = |id| self.system.id.binary_search(id).map_or(DVec4::ZERO, |slot| accelerations[slot].extend(0.0));
        let field = if forces { system.gravity.field(&motion.position) } else { system.id.iter().map(known).collect() };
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
        let mut seen: Vec<Observation> = (0..field.len()).map(observe).collect();
        if forces {
            system.extra.add_to(&mut seen);
        }
        Ok((seen, pace.spent))
    }
    /// Says whether the goal is reached.
    fn advance(&mut self, goal: Goal) -> Result<bool> {
        let (fixed, mut pairs) = (self.pace.fixed, 0);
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
                    self.check_depth()?;
                    pairs += (self.system.id.len().min(PAIRS_IN_A_POLL) + 4).pow(2);
                    if pairs >= PAIRS_IN_A_POLL {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }

    fn totals(&mut self, time: f64) -> Result<Totals> {
        let ((bodies, spent), down) = (self.observations(time, true)?, self.system.uniform_gravity());
        Ok(Totals { spent, ..totals_of(&bodies, down, &mut self.system.extra) })
    }

    fn save(&mut self) -> Checkpoint {
        let mut checkpoint = Checkpoint::default();
        // Only an attempt that refines the stepper's own columns cannot be made again.
        checkpoint.put("pace", Pace { waiting: self.pace.waiting.filter(|_| S::INTERPOLATES), ..self.pace });
        for (name, values) in self.stepper.columns() {
            checkpoint.put_column(name, values.len().clamp(1, 3), Values::F64(values.to_vec()));
        }
        self.system.save(&mut checkpoint);
        checkpoint
    }
}

impl<S: Stepper> Engine for CpuEngine<S> {
    fn submit(&mut self, request: Request) {
        self.request = request;
    }

    fn poll(&mut self, _now: Duration) -> Result<Progress> {
        let request = self.request;
        Ok(Progress::Done(match request {
            Request::Advance(goal) if !self.advance(goal)? => return Ok(Progress::Working),
            Request::Advance(_) | Request::Settle => Reply::Nothing,
            Request::Observe { time, forces } => Reply::Bodies(self.observations(time, forces)?.0),
            Request::Totals { time } => Reply::Totals(self.totals(time)?),
            Request::Collisions => Reply::Collisions(self.collisions.take()),
            Request::Checkpoint => Reply::Checkpoint(self.save()),
        }))
    }

    fn clock(&self) -> Clock {
        self.pace.clock
    }
}
