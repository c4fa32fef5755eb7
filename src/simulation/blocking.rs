//! The methods of a simulation that wait until their work is done.

use super::start::with_count_that_fits;
use super::{ExactSample, ForceError, Hardware, Phase, Simulation, Target, Task};
use crate::model::{Checkpoint, Collision, Edit, Result, Settings, State, Totals};
use crate::physics::gpu::RestartColumns;
use crate::physics::{Observation, Progress, Reply, Request, complete, observe_into, wall_clock};
use crate::platform::Instant;
use bytemuck::Pod;
use glam::DVec4;
use std::sync::Arc;

impl Simulation {
    /// Starts from `state`, or goes on from its checkpoint. `hardware` may be just a [`Backend`](crate::Backend).
    pub fn new(state: State, hardware: impl Into<Hardware>) -> Result<Self> {
        let mut simulation = Self::begin(state, hardware)?;
        let Err(error) = simulation.settle() else { return Ok(simulation) };
        let gpu = simulation.gpu().cloned();
        let count = simulation.count();
        let method = simulation.method().clone();
        drop(simulation);
        Err(match gpu {
            Some(gpu) => with_count_that_fits(error, &gpu, count as u64, &method),
            None => error,
        })
    }

    /// Says whether the task was done by the deadline.
    fn finish(&mut self, task: Task, deadline: Option<Instant>) -> Result<bool> {
        self.submit(task)?;
        // The deadline is not held against work that has had no chance to finish.
        let mut has_waited = false;
        loop {
            let progress = self.work(wall_clock())?;
            let is_late = deadline.map_or(Ok(false), |deadline| self.hardware.ranks.any(Instant::now() >= deadline))?;
            match progress {
                Progress::Done(_) => return Ok(true),
                // A review that is broken off starts again, so it would never end under short deadlines.
                _ if is_late && has_waited && !matches!(self.phase, Phase::Reviewing(..)) => return Ok(false),
                Progress::Waiting(fence) => fence.wait()?,
                Progress::Working | Progress::Part(_) => crate::platform::take_turns(),
            }
            has_waited = true;
        }
    }

    /// Works until the target or the deadline, and says whether it reached the target.
    pub fn advance(&mut self, target: Target, deadline: Instant) -> Result<bool> {
        self.finish(Task::Advance(target), Some(deadline))
    }

    /// Runs to the target.
    pub fn run_to(&mut self, target: Target) -> Result<()> {
        self.finish(Task::Advance(target), None).map(drop)
    }

    /// Runs to exactly this time, backwards if it is in the past.
    pub fn run_until(&mut self, time: f64) -> Result<()> {
        self.head_for(time).and_then(|()| self.run_to(Target::Time(time)))
    }

    /// Turns the direction of time round, if `time` lies behind. What loses energy or bodies cannot run backwards.
    pub fn head_for(&mut self, time: f64) -> Result<()> {
        let settings = Settings { backwards: !self.state.settings.backwards, ..self.state.settings };
        self.edit((time.is_finite() && self.direction() * time < self.time).then_some(Edit::Settings(settings)))
    }

    /// Takes this many more steps.
    pub fn run_steps(&mut self, steps: u64) -> Result<()> {
        self.run_to(Target::Steps(self.steps().saturating_add(steps)))
    }

    /// Finishes any step in progress, and takes in any edits.
    pub fn settle(&mut self) -> Result<()> {
        self.hand_over_edits()?;
        self.ask(Request::Settle, drop)?;
        self.catch_up_with_clock();
        Ok(())
    }

    /// Drops any task that was submitted and is unfinished.
    fn ask(&mut self, request: Request, take: impl FnMut(Reply)) -> Result<()> {
        self.phase = Phase::Idle;
        complete(self.running.engine.as_mut(), request, take)
            .map_err(|error| error.in_user_time(&self.state.settings))?;
        self.running.engine.submit(Request::Settle);
        Ok(())
    }

    /// The energy and momentum now. It evaluates the forces once.
    pub fn totals(&mut self) -> Result<Totals> {
        self.settle()?;
        let mut found = Totals::default();
        self.ask(Request::Totals { time: self.time }, |reply| {
            if let Reply::Totals(totals) = reply {
                found = totals;
            }
        })?;
        found.momentum *= self.direction();
        found.spent += self.breaking.spent;
        if self.keeps_momentum()? && found.mass > 0.0 {
            found.rest_frame = found.momentum / found.mass;
        }
        Ok(found)
    }

    /// Whether nothing that is fixed acts on the bodies, so that any frame is as good as another.
    pub(crate) fn keeps_momentum(&self) -> Result<bool> {
        let State { bodies, world, .. } = &self.state;
        let has_pins = bodies.count_where(|slot| bodies.pinned[slot] && !bodies.is_passive(slot)) > 0;
        let is_dragged = bodies.identities.values().any(|own| own.material.drag > Some(0.0));
        Ok(!self.hardware.ranks.any(has_pins || is_dragged)? && !world.acts() && world.potentials.is_empty())
    }

    /// The state now. It evaluates no force.
    pub fn state(&mut self) -> Result<&State> {
        // The host has applied the edits to its own copy.
        if !self.pending.is_empty() && !self.is_ahead_of_state() {
            return Ok(&self.state);
        }
        self.finish(Task::ReadState, None).map(|_| &self.state)
    }

    /// The state with a checkpoint, from which a new simulation goes on bit for bit.
    pub fn resumable_state(&mut self) -> Result<&State> {
        self.resumable_state_with(|_| {})
    }

    /// `add` puts the caller's own fields in the checkpoint.
    pub(crate) fn resumable_state_with(&mut self, add: impl FnOnce(&mut Checkpoint)) -> Result<&State> {
        self.settle()?;
        self.state()?;
        let mut saved = Checkpoint::default();
        let mut columns = RestartColumns::beside(&self.state.bodies, self.state.settings.direction());
        self.phase = Phase::Idle;
        let take = |reply| match reply {
            Reply::Stored(rows) => columns.add(&rows),
            Reply::Checkpoint(checkpoint) => saved = checkpoint,
            _ => {}
        };
        let engine = self.running.engine.as_mut();
        complete(engine, Request::Checkpoint, take).map_err(|error| error.in_user_time(&self.state.settings))?;
        engine.submit(Request::Settle);
        columns.put_into(&mut saved);
        add(&mut saved);
        self.breaking.save(&self.state, &mut saved);
        self.state.checkpoint = Some(Arc::new(self.running.label(saved, &self.state)));
        Ok(&self.state)
    }

    /// The collisions of the whole steps since the last call, in order of time: every merger, and the latest 16,384 bounces.
    pub fn take_collisions(&mut self) -> Result<Vec<Collision>> {
        let mut collisions = self.breaking.collisions.take();
        self.ask(Request::Collisions, |reply| {
            if let Reply::Collisions(part) = reply {
                collisions.extend(part);
            }
        })?;
        collisions.sort_by(|a, b| a.time.total_cmp(&b.time).then((a.body, a.impact).cmp(&(b.body, b.impact))));
        collisions.iter_mut().for_each(|collision| collision.time *= self.direction());
        Ok(collisions)
    }

    /// Brings the state up to date, and gives the `value` of each of its bodies.
    pub(crate) fn observe<T: Pod + Sync>(
        &mut self,
        forces: bool,
        value: impl Fn(&Observation) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.settle()?;
        self.state()?;
        let bodies = &self.state.bodies;
        let request = Request::Observe { time: self.time, forces };
        observe_into(self.running.engine.as_mut(), request, (bodies.len(), |id| bodies.slot(id)), value)
            .map_err(|error| error.in_user_time(&self.state.settings))
    }

    /// The state, with each body's acceleration and, in `w`, its potential.
    pub fn field(&mut self) -> Result<(&State, Vec<DVec4>)> {
        let field = self.observe(true, |body| body.acceleration.extend(body.potential))?;
        Ok((&self.state, field))
    }

    /// What a snapshot holds: the state with a checkpoint, to which `add` adds, and each body's potential.
    pub(crate) fn snapshot(&mut self, add: impl FnOnce(&mut Checkpoint)) -> Result<(&State, Vec<f64>)> {
        let potential = self.observe(true, |body| body.potential)?;
        Ok((self.resumable_state_with(add)?, potential))
    }

    /// Writes the present state in the format that the extension names. A snapshot has the potentials, and resumes exactly.
    pub fn save(&mut self, path: impl AsRef<std::path::Path>) -> Result<()> {
        self.save_with(path.as_ref(), |_| {})
    }

    /// `add` puts the caller's own fields in a snapshot's checkpoint.
    pub(crate) fn save_with(&mut self, path: &std::path::Path, add: impl FnOnce(&mut Checkpoint)) -> Result<()> {
        let ranks = self.hardware.ranks;
        if crate::io::Format::of(path)? != crate::io::Format::Snapshot {
            return crate::io::through_first(self.state()?, path, ranks, |whole| crate::io::write(path, whole));
        }
        let (state, potential) = self.snapshot(add)?;
        crate::io::write_snapshot(path, state, Some(&potential), ranks)
    }

    /// Compares the present forces on about `sample` bodies with exact sums.
    pub fn force_error(&mut self, sample: usize) -> Result<ForceError> {
        self.settle()?;
        self.state()?;
        let exact = ExactSample::among(self.hardware.ranks, &self.state.bodies, self.method(), sample)?;
        exact.errors(self.running.engine.as_mut(), self.time)
    }
}
