//! Tracers on the CPU. Before each of their substeps, the masses are brought to where it ends.

use super::{Masses, PREFIX, resume_masses, start_masses};
use crate::model::{Bodies, Checkpoint, Result};
use crate::physics::cpu::{Guide, OwnSteps, Stepper};
use crate::physics::{Clock, Engine, Goal, Method, Observation, Observed, Progress, Reply, Request};
use std::time::Duration;

/// A poll ends after this many forces on tracers, or substeps, so that its caller can look up.
const FORCES_IN_A_POLL: u64 = 3000;

pub struct GuidedOnCpu {
    masses: Masses,
    tracers: Stepper<OwnSteps>,
    request: Request,
}

fn guides_at(masses: &mut Masses, time: f64) -> Result<Vec<Guide>> {
    let (seen, _) = masses.observe(time, true)?;
    let guide = |body: Observation| Guide { body, softening: masses.softening_of(body.id).unwrap_or(0.0) };
    Ok(seen.into_iter().map(guide).collect())
}

impl GuidedOnCpu {
    pub fn new(bodies: &Bodies, time: f64, method: &Method) -> Result<Self> {
        // A pinned body outranks a mass that touches it, so the masses must know of it.
        let guides = |&slot: &usize| bodies.mass[slot] > 0.0 || (bodies.pinned[slot] && method.contacts.is_some());
        let (guiding, following): (Vec<usize>, Vec<usize>) = (0..bodies.len()).partition(guides);
        let mut masses = start_masses(&bodies.select(&guiding), time, method);
        let tracers =
            OwnSteps::follow(&bodies.select(&following), guides_at(&mut masses, time)?, bodies, time, method)?;
        Ok(Self { masses, tracers, request: Request::Settle })
    }

    pub fn resume(checkpoint: &Checkpoint, method: &Method) -> Result<Self> {
        let masses = resume_masses(checkpoint, method)?;
        Ok(Self { masses, tracers: OwnSteps::resume(checkpoint, method)?, request: Request::Settle })
    }

    /// Says whether the goal is reached. The steps of both count towards it.
    fn advance(&mut self, goal: Goal) -> Result<bool> {
        let work = |clock: Clock| clock.evaluations + clock.steps;
        let enough = work(self.tracers.clock()) + FORCES_IN_A_POLL;
        while work(self.tracers.clock()) < enough {
            let Clock { time, dt, steps, .. } = self.tracers.clock();
            let next = time + dt;
            if !self.masses.advance(Goal { time: next.min(goal.time), steps: goal.steps.saturating_sub(steps) })? {
                return Ok(false);
            }
            if next > goal.time || self.clock().steps >= goal.steps {
                return Ok(true);
            }
            self.tracers.guide(guides_at(&mut self.masses, next)?);
            self.tracers.advance(Goal { time: f64::INFINITY, steps: steps + 1 })?;
        }
        Ok(false)
    }

    fn observe(&mut self, time: f64, forces: bool) -> Result<Vec<Observation>> {
        let (mut seen, _) = self.masses.observe(time, true)?;
        seen.extend(self.tracers.observe(time, true)?.0);
        seen.sort_by_key(|body| body.id);
        if forces {
            self.tracers.add_forces(&mut seen, |id| self.masses.softening_of(id))?;
        }
        Ok(seen)
    }
}

impl Engine for GuidedOnCpu {
    fn submit(&mut self, request: Request) {
        self.request = request;
    }

    fn poll(&mut self, _now: Duration) -> Result<Progress> {
        let request = self.request;
        Ok(Progress::Done(match request {
            Request::Advance(goal) if !self.advance(goal)? => return Ok(Progress::Working),
            Request::Advance(_) | Request::Settle => Reply::Nothing,
            Request::Observe { time, forces } => Reply::Bodies(Observed::Listed(self.observe(time, forces)?)),
            Request::Totals { time } => Reply::Totals(self.masses.totals(time)?),
            Request::Collisions => {
                Reply::Collisions([self.masses.take_collisions(), self.tracers.take_collisions()].concat())
            }
            Request::Checkpoint => {
                let mut checkpoint = self.tracers.save()?;
                checkpoint.nest(PREFIX, self.masses.save()?);
                Reply::Checkpoint(checkpoint)
            }
        }))
    }

    /// From the later of the two last steps to the sooner of the two next.
    fn clock(&self) -> Clock {
        let masses = self.masses.clock();
        let tracers = self.tracers.clock();
        let time = masses.time.max(tracers.time);
        let next = (masses.time + masses.dt).min(tracers.time + tracers.dt);
        Clock {
            time,
            dt: (next - time).max(0.0),
            steps: masses.steps + tracers.steps,
            bodies: masses.bodies + tracers.bodies,
            evaluations: masses.evaluations + tracers.evaluations,
        }
    }
}
