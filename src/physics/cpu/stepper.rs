//! The stepper on the CPU. It keeps the clock, serves the requests and writes the restart block, for any integrator.

use super::integrators::{Integrate, Part, Verdict};
use super::system::{Outcome, System};
use super::{add_compensated, add_forces, totals_of};
use crate::model::{Bodies, BodyId, Checkpoint, Collision, Error, Result, Totals};
use crate::physics::{
    Clock, CollisionLog, Engine, Goal, Method, Observation, Observed, Progress, Reply, Request, StepRule,
};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// A poll ends after steps of about this many pairs, so that its caller can look up.
pub const PAIRS_IN_A_POLL: usize = 200_000;
/// A step that is under this share of the time gone by would never bring the run to an end.
const SHORTEST_STEP: f64 = 1e-18;

/// The clock, and the bounds on the next step.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Pace {
    pub start: f64,
    pub clock: Clock,
    /// What rounding has dropped from the clock's time.
    pub time_residue: f64,
    pub fixed: bool,
    /// As in [`StepRule`].
    pub longest_step: f64,
    pub aging: f64,
    /// Set while an accepted step waits for the goal to move past it: the step after that one.
    pub waiting: Option<f64>,
    /// Energy that contacts have taken out.
    pub spent: f64,
}

impl Pace {
    pub fn new(bodies: &Bodies, time: f64, method: &Method) -> Self {
        let (dt, longest_step) = StepRule::first_and_longest(bodies, method);
        Self {
            start: time,
            clock: Clock { time, dt, bodies: bodies.len() as u64, ..Clock::default() },
            fixed: method.dt.is_some(),
            longest_step,
            aging: StepRule::new(method).aging,
            ..Self::default()
        }
    }
}

pub struct Stepper<I> {
    pub(super) system: System,
    pub(super) integrator: I,
    pace: Pace,
    collisions: CollisionLog,
    /// When and why a step failed. It left some bodies moved and others not, so nothing more can be done.
    failure: Option<(f64, String)>,
    request: Request,
}

impl<I: Integrate> Stepper<I> {
    pub(super) fn new(mut system: System, integrator: I, pace: Pace) -> Self {
        system.steps = pace.clock.steps;
        Self { system, integrator, pace, collisions: CollisionLog::default(), failure: None, request: Request::Settle }
    }

    /// An integrator counts time from the last whole step.
    fn dated(&self, error: Error) -> Error {
        error.later_by(self.pace.clock.time)
    }

    /// As [`Self::dated`], for an error that ends the run for good.
    fn failed(&mut self, error: Error) -> Error {
        let error = self.dated(error);
        if let Error::Stopped { time, cause } = &error {
            self.failure = Some((*time, cause.clone()));
        }
        error
    }

    fn check(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), |(time, cause)| Err(Error::Stopped { time, cause }))
    }

    fn attempt(&mut self) -> Result<()> {
        let Pace { clock, start, longest_step, aging, .. } = self.pace;
        let age = clock.time - start;
        match self.integrator.attempt(&mut self.system, clock.dt).map_err(|error| self.dated(error))? {
            _ if self.pace.fixed => self.pace.waiting = Some(clock.dt),
            Verdict::Accept { next } => self.pace.waiting = Some(next.min(longest_step.max(aging * age))),
            Verdict::Retry { shorter } => self.pace.clock.dt = shorter,
        }
        let dt = self.pace.clock.dt;
        if dt > SHORTEST_STEP * age && dt.is_normal() { Ok(()) } else { Err(Error::step_vanished(clock.time)) }
    }

    /// Takes the step that waits, or up to `most_steps` fixed ones. Gives their cost in pairs.
    fn commit(&mut self, next: f64, most_steps: u64) -> Result<usize> {
        let Clock { time: began, dt, .. } = self.pace.clock;
        let taken = self.integrator.commit(&mut self.system, dt, most_steps).map_err(|error| self.failed(error))?;
        let Outcome { spent, collisions, .. } = taken.outcome;
        self.pace.spent += spent;
        self.collisions.extend(collisions.into_iter().map(|met| Collision { time: began + met.time, ..met }));

        let clock = &mut self.pace.clock;
        clock.steps += taken.steps;
        clock.evaluations += taken.evaluations;
        clock.bodies = taken.bodies_left as u64;
        clock.dt = taken.next_step.unwrap_or(next);
        match self.pace.fixed {
            true => clock.time = self.pace.start + clock.steps as f64 * dt,
            false => add_compensated(&mut clock.time, &mut self.pace.time_residue, dt),
        }
        self.system.steps = clock.steps;
        self.pace.waiting = None;
        Ok(taken.pairs)
    }

    /// Does a little of the work, and says whether the goal is reached.
    pub fn advance(&mut self, goal: Goal) -> Result<bool> {
        self.check()?;
        let fixed = self.pace.fixed;
        let last_step = match fixed {
            true => goal.steps.min(Clock::fixed_steps(self.pace.start, goal.time, self.pace.clock.dt)),
            false => goal.steps,
        };
        let mut pairs = 0;
        while self.pace.clock.steps < last_step && (fixed || self.pace.clock.time < goal.time) {
            let clock = self.pace.clock;
            match self.pace.waiting {
                None => self.attempt()?,
                Some(_) if !fixed && clock.time + clock.dt > goal.time => break,
                Some(next) => pairs += self.commit(next, if fixed { last_step - clock.steps } else { 1 })?,
            }
            if pairs >= PAIRS_IN_A_POLL {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The bodies in id order at `time`, which is within the next step, and what contacts have done since the last.
    /// It evaluates no force. Without `tracers`, those may be left out.
    pub fn observe(&mut self, time: f64, tracers: bool) -> Result<(Vec<Observation>, Outcome)> {
        self.check()?;
        let Pace { clock, time_residue, .. } = self.pace;
        let span = if time > clock.time { (time - clock.time - time_residue).max(0.0) } else { 0.0 };
        while I::INTERPOLATES && span > 0.0 && self.pace.waiting.is_none() {
            self.attempt()?;
        }
        let part = Part { span, dt: self.pace.clock.dt, tracers };
        let (seen, outcome) = self.integrator.observe(&self.system, part).map_err(|error| self.dated(error))?;
        match outcome.limit.filter(|_| self.pace.fixed) {
            Some(limit) => Err(limit.error(clock.time)),
            None => Ok((seen, outcome)),
        }
    }

    /// `None` if it has no such body.
    pub fn softening_of(&self, id: BodyId) -> Option<f64> {
        self.system.slot(id).map(|slot| self.system.softening[slot])
    }

    /// Gives bodies in id order their forces and potentials. `softening_elsewhere` knows those that it does not hold.
    pub fn add_forces(
        &mut self,
        seen: &mut [Observation],
        softening_elsewhere: impl Fn(BodyId) -> Option<f64>,
    ) -> Result<()> {
        let length = |body: &Observation| self.softening_of(body.id).or_else(|| softening_elsewhere(body.id));
        let softening: Vec<f64> = seen.iter().map(|body| length(body).unwrap_or(0.0)).collect();
        add_forces(seen, &softening, self.system.g, &mut self.system.extra).map_err(|error| self.dated(error))
    }

    pub fn totals(&mut self, time: f64) -> Result<Totals> {
        let (mut seen, outcome) = self.observe(time, false)?;
        seen.retain(|body| body.mass > 0.0);
        self.add_forces(&mut seen, |_| None)?;
        let totals = totals_of(&seen, self.system.uniform_gravity(), &mut self.system.extra);
        Ok(Totals { spent: self.pace.spent + outcome.spent, ..totals })
    }

    /// The energy that contacts have taken out in the whole steps.
    pub fn spent(&self) -> f64 {
        self.pace.spent
    }

    pub fn take_collisions(&mut self) -> Vec<Collision> {
        self.collisions.take()
    }

    pub fn save(&mut self) -> Result<Checkpoint> {
        self.check()?;
        let mut checkpoint = Checkpoint::default();
        // Only an attempt that refines the integrator's own columns cannot be made again.
        checkpoint.put("pace", Pace { waiting: self.pace.waiting.filter(|_| I::INTERPOLATES), ..self.pace });
        self.integrator.save(&mut self.system, &mut checkpoint);
        self.system.save(&mut checkpoint);
        Ok(checkpoint)
    }
}

impl<I: Integrate> Engine for Stepper<I> {
    fn submit(&mut self, request: Request) {
        self.request = request;
    }

    fn poll(&mut self, _now: Duration) -> Result<Progress> {
        self.check()?;
        let request = self.request;
        let reads_tracers = matches!(request, Request::Observe { .. } | Request::Checkpoint);
        if let Some(fence) = self.integrator.wait(reads_tracers).map_err(|error| self.failed(error))? {
            return Ok(Progress::Waiting(fence));
        }
        Ok(Progress::Done(match request {
            Request::Advance(goal) if !self.advance(goal)? => return Ok(Progress::Working),
            Request::Advance(_) | Request::Settle => Reply::Nothing,
            Request::Observe { time, forces } => {
                let (mut seen, _) = self.observe(time, true)?;
                if forces {
                    self.add_forces(&mut seen, |_| None)?;
                }
                Reply::Bodies(Observed::Listed(seen))
            }
            Request::Totals { time } => Reply::Totals(self.totals(time)?),
            Request::Collisions => Reply::Collisions(self.take_collisions()),
            Request::Checkpoint => Reply::Checkpoint(self.save()?),
        }))
    }

    fn clock(&self) -> Clock {
        self.pace.clock
    }
}
