//! Queues steps towards a goal, and answers the statuses that come back.

use super::GpuEngine;
use super::blocks::{self, Status, halt};
use super::program::{Program, Solver};
use crate::model::{Error, Result};
use crate::physics::{Clock, Engine, Goal};
use std::time::Instant;

impl GpuEngine {
    pub(super) fn step_towards(&mut self, goal: Goal, deadline: Instant) -> Result<bool> {
        let last_step = match self.method.dt {
            Some(dt) => goal.steps.min(Clock::fixed_steps(self.resident.frame.epoch, goal.time, dt)),
            None => goal.steps,
        };
        loop {
            self.set_goal(blocks::Goal {
                time: blocks::split(self.resident.frame.clock(goal.time).min(1e37)),
                // The device counts in 32 bits, which wrap.
                steps: last_step.min((self.steps | 0xff_ffff) + (1 << 30)) as u32,
                preview: 0.0,
            });
            let rounds = self.rounds_wanted(goal.time, last_step).saturating_sub(self.conveyor.rounds_in_flight());
            let rounds = rounds.max(self.conveyor.is_mid_round().into());
            if rounds > 0 && self.conveyor.has_room() {
                self.previewed = None;
                self.conveyor.send(&self.program.step, rounds)?;
            } else if let Some(status) = self.conveyor.receive()? {
                self.absorb(status)?;
                if Instant::now() >= deadline {
                    let done = self.rounds_wanted(goal.time, last_step) == 0;
                    return Ok(done && self.conveyor.is_empty() && !self.conveyor.is_mid_round());
                }
            } else {
                return Ok(true);
            }
        }
    }

    /// A guess at the trials left. Any too many do nothing, since the device knows the goal.
    fn rounds_wanted(&self, time: f64, last_step: u64) -> u64 {
        let (left, clock) = (last_step.saturating_sub(self.steps), self.clock());
        if self.method.dt.is_some() || time <= clock.time {
            return if self.method.dt.is_some() { left } else { 0 };
        }
        let whole = (time - clock.time) / clock.dt;
        // The step that the goal falls in is tried too, so that a part of it is known to be safe.
        // Within rounding of a whole step, a partial step serves as well.
        match self.status.clock.vetted != 0 && whole < 1.0001 {
            true => 0,
            false => left.min((whole as u64).max(1)),
        }
    }

    pub(super) fn set_goal(&mut self, goal: blocks::Goal) {
        if goal != self.goal {
            self.buffers["goal"].write(&self.gpu, 0, &[goal]);
            self.goal = goal;
        }
    }

    pub(super) fn absorb(&mut self, mut status: Status) -> Result<()> {
        if status.faults() != 0 {
            self.conveyor.abandon_round();
            status = self.conveyor.complete(&[], false)?.unwrap_or(status);
        }
        self.steps += u64::from(status.clock.steps.wrapping_sub(self.status.clock.steps));
        self.status = status;
        match status.faults() {
            0 => Ok(()),
            faults => self.mend(faults),
        }
    }

    /// Grows what was full, so that the trial can be taken again, or says why the run must stop.
    fn mend(&mut self, faults: u32) -> Result<()> {
        let (time, signals) = (self.clock().time, self.status.signals);
        if faults & halt::NOT_FINITE != 0 {
            let id = self.resident.id.get(signals.not_finite_slot as usize).copied().unwrap_or_default();
            return Err(Error::not_finite(time, format!("body {id}")));
        }
        if faults & halt::STEP_VANISHED != 0 {
            return Err(Error::step_vanished(time));
        } else if faults & halt::HAUNTED != 0 {
            return self.sweep_ghosts();
        } else if faults & halt::CROWDED != 0 {
            let cause = "tens of thousands of bodies are within one step's reach of another; try a shorter --dt";
            return Err(Error::Stopped { time, cause: cause.to_owned() });
        }
        match (&mut self.contacts, &mut self.solver) {
            (Some(contacts), _) if faults & (halt::ROUNDS_SHORT | halt::MERGERS_FULL) != 0 => {
                contacts.grow(&self.gpu, faults)?;
                self.buffers.extend(contacts.buffers.clone());
            }
            (_, Solver::Tree(tree)) => tree.grow(&self.gpu, &signals)?,
            _ => return Err(Error::Device("this driver cut a long loop short".to_owned())),
        }
        let solvers = (&self.solver, self.contacts.as_ref());
        self.program = Program::new(&self.gpu, &self.buffers, self.resident.count, solvers, &self.rules)?;
        self.buffers["signals"].write(&self.gpu, 0, &[0u32]);
        Ok(())
    }

    /// Gives the state its first accelerations. The tree holds its errors against the last forces,
    /// so it starts from a rough set, and goes on until its probes find the accuracy asked.
    pub(super) fn prime(&mut self) -> Result<()> {
        const MOST_TRIES: usize = 6;
        let time = self.clock().time;
        self.preview(time)?;
        self.conveyor.dispatcher.run(&self.program.adopt)?;
        for _ in 0..if self.program.calibrate.is_empty() { 0 } else { MOST_TRIES } {
            let tried = self.status.clock.tolerance;
            self.previewed = None;
            self.preview(time)?;
            let passes = [&self.program.calibrate[..], &self.program.adopt].concat();
            self.status = self.conveyor.complete(&passes, true)?.unwrap_or(self.status);
            if self.status.clock.tolerance > 0.8 * tried {
                break;
            }
        }
        Ok(())
    }

    /// Leaves the bodies as they are at `time` in the trial buffers, with their potentials.
    pub(super) fn preview(&mut self, time: f64) -> Result<()> {
        self.settle()?;
        let preview = ((time - self.clock().time).max(0.0) / self.resident.frame.time) as f32;
        while self.previewed != Some(preview) {
            self.set_goal(blocks::Goal { preview, ..self.goal });
            if let Some(status) = self.conveyor.complete(&self.program.preview, true)? {
                self.absorb(status)?;
                self.previewed = (status.faults() == 0).then_some(preview);
            }
        }
        Ok(())
    }
}
