//! Sends steps towards a goal and the agenda's rounds, and takes in the statuses that come back.

use super::blocks::{self, Status};
use super::columns::Source;
use super::program::{Gravity, Trial};
use super::{GpuEngine, Preview, Round};
use crate::gpu::{Pass, split};
use crate::model::Result;
use crate::physics::{Clock, Engine, Goal, OwnStepRule, Progress, Reply, Request};
use std::sync::Arc;

/// Substeps of few bodies that are sent before the host looks at the levels again.
const MOST_SUBSTEPS_SENT: u64 = 64;
/// The device counts steps in 32 bits, which wrap, so its goal must lie well within half of that range.
const FURTHEST_GOAL: u64 = 1 << 30;
/// That limit moves on only once in this many steps, since each new goal is a write to the device.
const GOAL_STRIDE: u64 = 1 << 24;
/// A time that f32 holds, for a goal that has none.
pub const LATEST_TIME: f64 = 1e37;
/// A step and rounding, in steps.
const ONE_STEP: f64 = 1.0001;

impl GpuEngine {
    /// Works on whatever must come before `request`. Gives `None` once there is nothing.
    pub(super) fn prepare(&mut self, request: Request) -> Result<Option<Progress>> {
        loop {
            while let Some(status) = self.queue.receive()? {
                self.absorb(status);
            }
            let only_steps = self.begun.is_none() && self.agenda.is_empty();
            if self.status.faults() != 0 {
                self.queue.abandon_round();
            } else if only_steps && matches!(request, Request::Advance(_) | Request::Collisions) {
                return Ok(None);
            } else if self.queue.is_mid_round() && self.queue.has_room() {
                let passes = self.begun.as_ref().map_or(&self.sending, |(_, passes)| passes).clone();
                self.queue.send(&passes, 1)?;
                continue;
            }
            if let Some(fence) = self.queue.fence() {
                return Ok(Some(Progress::Waiting(fence)));
            }
            if self.status.faults() != 0 {
                if let Some(fence) = self.recover()? {
                    return Ok(Some(Progress::Waiting(fence)));
                }
                if let Some((round, _)) = self.begun.take() {
                    self.agenda.push_front(round);
                }
            } else if let Some((round, _)) = self.begun.take() {
                self.finish(round)?;
            } else if let Some(round) = self.agenda.pop_front() {
                let passes = self.begin(&round)?;
                self.queue.send(&passes, 1)?;
                self.begun = Some((round, passes));
            } else {
                return Ok(None);
            }
        }
    }

    fn absorb(&mut self, status: Status) {
        self.steps += u64::from(status.clock.steps.wrapping_sub(self.status.clock.steps));
        self.status = status;
    }

    fn begin(&mut self, round: &Round) -> Result<Arc<[Pass]>> {
        self.previewed = None;
        let (trial, time, partial_span) = match *round {
            Round::FirstForces { .. } => (Trial::FirstForces { calibrating: false }, self.goal.time, 0.0),
            Round::Calibrate { .. } => (Trial::FirstForces { calibrating: true }, self.goal.time, 0.0),
            Round::Preview(Preview { span, forces }) => (Trial::Preview { forces }, self.goal.time, span),
            Round::Field(trial) => (trial, self.goal.time, 0.0),
            Round::Synchronize { time } => (Trial::Synchronize, split(self.units.clock(time)), self.span_until(time)),
            Round::Edit(ref batch) => return Ok(self.edit_passes(batch)?.into()),
            Round::Overwrite(ref bodies) => {
                let source = Source::new(bodies, &self.units);
                return self.store.write(&self.device.gpu, 0, &source, |row| row).map(|()| [].into());
            }
            Round::Compact => return Ok(self.compaction(self.slots())?.into()),
        };
        self.tried_tolerance = self.status.clock.tolerance;
        self.set_goal(blocks::Goal { time, partial_span, ..self.goal });
        self.program(trial)
    }

    fn finish(&mut self, round: Round) -> Result<()> {
        match round {
            Round::FirstForces { tries_left } | Round::Calibrate { tries_left } => {
                let is_rough = matches!(round, Round::FirstForces { .. });
                let has_passed = !is_rough && self.status.clock.has_passed(self.tried_tolerance);
                if matches!(self.gravity, Gravity::Tree(_)) && tries_left > 0 && !has_passed {
                    self.agenda.push_front(Round::Calibrate { tries_left: tries_left - 1 });
                }
                let has_potentials = !OwnStepRule::needs_rates(&self.method);
                self.previewed = has_potentials.then_some(Preview { span: 0.0, forces: true });
                self.extra_evaluations += 1;
            }
            Round::Preview(preview) => {
                self.previewed = Some(preview);
                self.extra_evaluations += u64::from(preview.forces);
            }
            Round::Synchronize { time } => self.origin = (time, self.steps),
            Round::Edit(_) | Round::Compact => self.fit_gravity()?,
            Round::Overwrite(_) | Round::Field(_) => {}
        }
        Ok(())
    }

    fn span_until(&self, time: f64) -> f32 {
        ((time - self.clock().time).max(0.0) / self.units.time) as f32
    }

    /// Whether the device holds the bodies as they are at `time`. If not, that is put on the agenda.
    pub(super) fn has_preview(&mut self, time: f64, forces: bool) -> bool {
        let wanted = Preview { span: self.span_until(time), forces };
        let is_held = self.previewed.is_some_and(|held| held.span == wanted.span && held.forces >= forces);
        if !is_held {
            self.agenda.push_back(Round::Preview(wanted));
        }
        is_held
    }

    pub(super) fn step_towards(&mut self, goal: Goal) -> Result<Progress> {
        let last_step = match self.method.dt {
            Some(dt) => goal.steps.min(self.origin.1.saturating_add(Clock::fixed_steps(self.origin.0, goal.time, dt))),
            None => goal.steps,
        };
        self.set_goal(blocks::Goal {
            time: split(self.units.clock(goal.time).min(LATEST_TIME)),
            steps: last_step.min((self.steps + 1).next_multiple_of(GOAL_STRIDE) + FURTHEST_GOAL) as u32,
            partial_span: 0.0,
        });
        if let Some(contacts) = &mut self.contacts
            && contacts.shed_rounds(
                &self.device.gpu,
                &self.blocks.signals,
                self.status.signals.rounds_needed,
                self.steps,
            )
        {
            self.programs.clear();
        }
        while self.queue.has_room() {
            let mut rounds = self.rounds_wanted(goal.time, last_step).saturating_sub(self.queue.rounds_in_flight());
            if self.queue.is_mid_round() {
                rounds = if self.has_substeps_of_few() { 1 } else { rounds.max(1) };
            } else if rounds == 0 || (self.has_substeps_of_few() && self.queue.fence().is_some()) {
                break;
            } else if self.has_substeps_of_few() {
                self.sending = self.substeps_of_few(rounds)?;
                rounds = 1;
            } else {
                self.sending = self.program(Trial::Step)?;
            }
            self.previewed = None;
            self.queue.send(&self.sending, rounds)?;
        }
        Ok(self.queue.fence().map_or(Progress::Done(Reply::Nothing), Progress::Waiting))
    }

    /// The passes of up to `wanted` substeps: those of few bodies until a fuller level is due, and then that one.
    fn substeps_of_few(&mut self, wanted: u64) -> Result<Arc<[Pass]>> {
        let clock = self.status.clock;
        let ticks_to_fuller = !blocks::id_of(clock.tick) & ((1 << clock.few_levels) - 1);
        let of_few = (ticks_to_fuller >> clock.lowest_level).min(wanted).min(MOST_SUBSTEPS_SENT);
        let few = self.program(Trial::StepOfFew)?;
        let many = self.program(Trial::Step)?;
        let ends_with_tree = of_few < wanted && of_few < MOST_SUBSTEPS_SENT;
        let parts = std::iter::repeat_n(&few, of_few as usize).chain(ends_with_tree.then_some(&many));
        Ok(parts.flat_map(|passes| passes.iter().cloned()).collect())
    }

    /// Whether some substeps take the tree and some do not. The device chooses for each, and a trial of the other kind
    /// does nothing, so the host only has to guess well at their order.
    fn has_substeps_of_few(&self) -> bool {
        self.for_few.is_some() && self.status.clock.few_levels > self.status.clock.lowest_level
    }

    /// A guess at the trials left. Any too many do nothing, since the device knows the goal.
    fn rounds_wanted(&self, time: f64, last_step: u64) -> u64 {
        let left = last_step.saturating_sub(self.steps);
        let clock = self.clock();
        if self.method.dt.is_some() {
            return left;
        } else if time <= clock.time {
            return 0;
        }
        let whole = (time - clock.time) / clock.dt;
        if self.method.own_steps {
            // Within rounding, only the device can say whether the next substep fits.
            let is_refused = self.status.clock.refused_time == self.goal.time;
            return if whole < 0.5 || is_refused { 0 } else { left.min((whole as u64).max(1)) };
        }
        // The step that the goal falls in is tried too, so that a part of it is known to be safe.
        // Within rounding of a whole step, a partial step serves as well.
        match self.status.clock.validated != 0 && whole < ONE_STEP {
            true => 0,
            false => left.min((whole as u64).max(1)),
        }
    }

    pub(super) fn set_goal(&mut self, goal: blocks::Goal) {
        if goal != self.goal {
            self.blocks.goal.write(&self.device.gpu, goal);
            self.goal = goal;
        }
    }
}
