//! Tracers on the GPU.
//!
//! The device moves its own copies of the masses along with the tracers, by the Hermite scheme, so no step waits for the
//! host. Every few crossing times they are replaced by the CPU's, and every output has the CPU's.

use super::{Masses, PREFIX, resume_masses, start_masses};
use crate::model::{Bodies, Checkpoint, Result};
use crate::physics::gpu::{DeviceContext, GpuEngine};
use crate::physics::{Clock, Engine, Goal, Method, Observed, Progress, Reply, Request, StepRule};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// The time between two corrections, in cautious first steps. It is a few crossing times.
const PERIOD: f64 = 2048.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Corrections {
    start: f64,
    /// A power of two, so that most steps end there.
    period: f64,
    done: u64,
}

pub struct GuidedOnGpu {
    gpu: GpuEngine,
    masses: Masses,
    /// The massive bodies, as of the last correction.
    copies: Bodies,
    corrections: Corrections,
    request: Request,
}

impl GuidedOnGpu {
    pub fn new(device: &DeviceContext, bodies: &Bodies, time: f64, method: &Method) -> Result<Self> {
        let period = (PERIOD * StepRule::first_and_longest(bodies, method).0).log2().floor().exp2();
        let gpu = GpuEngine::new(device, bodies, time, method)?;
        let copies = bodies.massive();
        let masses = start_masses(&copies, time, method);
        let corrections = Corrections { start: time, period, done: 0 };
        Ok(Self { gpu, masses, copies, corrections, request: Request::Settle })
    }

    pub fn resume(device: &DeviceContext, bodies: &Bodies, checkpoint: &Checkpoint, method: &Method) -> Result<Self> {
        let gpu = GpuEngine::resume(device, bodies, checkpoint, method)?;
        let masses = resume_masses(checkpoint, method)?;
        let copies = bodies.massive();
        let corrections: Corrections = checkpoint.field("corrections")?;
        match corrections.period > 0.0 && masses.clock().bodies as usize == copies.len() {
            true => Ok(Self { gpu, masses, copies, corrections, request: Request::Settle }),
            false => Err(Checkpoint::damaged("corrections")),
        }
    }

    fn next_correction(&self) -> f64 {
        self.corrections.start + (self.corrections.done + 1) as f64 * self.corrections.period
    }

    fn advance(&mut self, goal: Goal, now: Duration) -> Result<Progress> {
        let progress = self.gpu.poll(now)?;
        let next = self.next_correction();
        let is_there = matches!(progress, Progress::Done(_));
        let clock = self.gpu.clock();
        let time = if is_there && clock.steps < goal.steps { goal.time.min(next) } else { clock.time.min(goal.time) };
        let has_caught_up = self.masses.advance(Goal { time, steps: u64::MAX })?;
        if has_caught_up && !(is_there && time == next) {
            return Ok(progress);
        }
        if has_caught_up {
            for (slot, seen) in self.masses.observe(next, true)?.0.into_iter().enumerate() {
                (self.copies.position[slot], self.copies.velocity[slot]) = (seen.position, seen.velocity);
            }
            self.gpu.submit_first_slots(next, self.copies.clone());
            self.corrections.done += 1;
        }
        self.submit(self.request);
        Ok(Progress::Working)
    }
}

impl Engine for GuidedOnGpu {
    fn submit(&mut self, request: Request) {
        self.request = request;
        self.gpu.submit(match request {
            Request::Advance(goal) => Request::Advance(Goal { time: goal.time.min(self.next_correction()), ..goal }),
            Request::Totals { .. } => Request::Settle,
            other => other,
        });
    }

    fn poll(&mut self, now: Duration) -> Result<Progress> {
        if let Request::Observe { time, .. } | Request::Totals { time } = self.request
            && !self.masses.advance(Goal { time, steps: u64::MAX })?
        {
            return Ok(Progress::Working);
        }
        let mut progress = match self.request {
            Request::Advance(goal) => return self.advance(goal, now),
            Request::Totals { time } => return Ok(Progress::Done(Reply::Totals(self.masses.totals(time)?))),
            _ => self.gpu.poll(now)?,
        };
        match (&mut progress, self.request) {
            (Progress::Part(Reply::Bodies(observed)), Request::Observe { time, forces: false }) => {
                let (exact, _) = self.masses.observe(time, true)?;
                let mut seen = std::mem::replace(observed, Observed::Listed(Vec::new())).into_list();
                for body in &mut seen {
                    if let Some(slot) = self.copies.slot(body.id) {
                        (body.position, body.velocity) = (exact[slot].position, exact[slot].velocity);
                    }
                }
                *observed = Observed::Listed(seen);
            }
            (Progress::Done(Reply::Checkpoint(checkpoint)), _) => {
                checkpoint.put("corrections", self.corrections);
                checkpoint.nest(PREFIX, self.masses.save()?);
            }
            _ => {}
        }
        Ok(progress)
    }

    fn clock(&self) -> Clock {
        self.gpu.clock()
    }

    fn on_gpu(&self) -> Option<&GpuEngine> {
        Some(&self.gpu)
    }
}
