//! The one owner of a running system: its state, its clock and its engine.

mod accuracy;
mod choices;
mod start;
mod target;
mod update;

pub use accuracy::{ExactSample, ForceError};
pub use choices::{Hardware, method};
pub use start::{gpu_engine, lineage};
pub use target::Target;

use crate::gpu::Gpu;
use crate::model::{Body, BodyId, Checkpoint, Collision, Edit, Error, Result, State, Totals};
use crate::physics::gpu::Resident;
use crate::physics::{Engine, Goal, Method, Observation};
use glam::DVec4;
use std::sync::Arc;
use std::time::{Duration, Instant};
use update::{Departed, Update};

pub struct Simulation {
    /// The bodies are as they were at `state.time`, which may be before `time`.
    state: State,
    time: f64,
    hardware: Hardware,
    running: start::Running,
    /// Steps taken by engines that edits have since replaced, and by this one before it was resumed.
    earlier_steps: u64,
    resumed_steps: u64,
    /// Bodies that merged away since the engine's step of this number.
    departed: (u64, Departed),
}

impl Simulation {
    /// `hardware` may be just a [`crate::Backend`].
    pub fn new(mut state: State, hardware: impl Into<Hardware>) -> Result<Self> {
        let mut hardware = hardware.into();
        let running = start::start(&mut state, &mut hardware)?;
        let (time, resumed_steps, departed) = (state.time, running.engine.clock().steps, Default::default());
        Ok(Self { state, time, hardware, running, earlier_steps: 0, resumed_steps, departed })
    }

    pub fn time(&self) -> f64 {
        self.time
    }

    pub fn steps(&self) -> u64 {
        self.earlier_steps + (self.running.engine.clock().steps - self.resumed_steps)
    }

    /// How many bodies there were at the last whole step.
    pub fn count(&self) -> usize {
        self.running.engine.clock().bodies
    }

    /// The length of the next step.
    pub fn dt(&self) -> f64 {
        self.running.engine.clock().dt
    }

    /// The time of the last whole step.
    pub fn stepped_to(&self) -> f64 {
        self.running.engine.clock().time
    }

    pub fn method(&self) -> &Method {
        &self.running.method
    }

    /// The device that moves the bodies, unless the CPU does.
    pub fn gpu(&self) -> Option<&Gpu> {
        self.running.gpu.as_ref()
    }

    pub fn resident(&self) -> Option<&Resident> {
        self.running.engine.resident()
    }

    /// Everything but the motion is current. It never waits for the device.
    pub fn last_state(&self) -> &State {
        &self.state
    }

    /// Works until the target or the deadline, and says whether it reached the target.
    pub fn advance(&mut self, target: Target, deadline: Instant) -> Result<bool> {
        let time = target.time();
        if time < self.time || time.is_nan() || (time.is_infinite() && target.steps() == u64::MAX) {
            return Err(Error::input("--until", format!("{time} is not after the present time, {}", self.time)));
        }
        let steps = target.steps().saturating_sub(self.earlier_steps).saturating_add(self.resumed_steps);
        let arrived = self.running.engine.advance(Goal { time, steps }, deadline)?;
        self.time = match arrived && self.steps() < target.steps() {
            true => time,
            false => self.time.max(self.running.engine.clock().time.min(time)),
        };
        Ok(arrived)
    }

    pub fn has_reached(&self, target: Target) -> bool {
        self.time >= target.time() || self.steps() >= target.steps()
    }

    pub fn run_to(&mut self, target: Target) -> Result<()> {
        while !self.advance(target, Instant::now() + Duration::from_secs(3600))? {}
        Ok(())
    }

    pub fn run_until(&mut self, time: f64) -> Result<()> {
        self.run_to(Target::Time(time))
    }

    pub fn run_steps(&mut self, steps: u64) -> Result<()> {
        self.run_to(Target::Steps(self.steps().saturating_add(steps)))
    }

    fn settled_engine(&mut self) -> Result<(&mut dyn Engine, f64)> {
        let engine = self.running.engine.as_mut();
        engine.settle()?;
        // A fixed step may end within rounding of the time that was asked for.
        let clock = engine.clock();
        self.time = if clock.time > self.time + 1e-9 * clock.dt { clock.time } else { self.time };
        Ok((engine, self.time))
    }

    /// Finishes any step in progress.
    pub fn settle(&mut self) -> Result<()> {
        self.settled_engine().map(drop)
    }

    pub fn totals(&mut self) -> Result<Totals> {
        let (engine, time) = self.settled_engine()?;
        engine.totals(time)
    }

    /// Brings the state up to date, and shows `visit` each slot's body on the way.
    pub fn observe(&mut self, mut visit: impl FnMut(usize, Observation)) -> Result<&State> {
        let (_, time) = self.settled_engine()?;
        // Bodies that have not moved keep every digit that they came with.
        if time <= self.state.time {
            return self.running.engine.observe(time, &mut visit).map(|()| &self.state);
        }
        let (steps, sized) = (self.running.engine.clock().steps, self.running.method.contacts.is_some());
        let mut update = Update::new(&mut self.state.bodies, sized);
        self.running.engine.observe(time, &mut |slot, body| {
            update.take(&body);
            visit(slot, body);
        })?;
        if steps > self.departed.0 + 1 {
            self.departed = (steps, Departed::new());
        }
        update.finish(&mut self.departed.1);
        (self.state.time, self.state.checkpoint) = (time, None);
        Ok(&self.state)
    }

    pub fn state(&mut self) -> Result<&State> {
        match self.settled_engine()?.1 > self.state.time {
            true => self.observe(|_, _| {}),
            false => Ok(&self.state),
        }
    }

    /// The state with a checkpoint, from which a new simulation goes on bit for bit.
    pub fn resumable_state(&mut self) -> Result<&State> {
        let fingerprint = self.state()?.fingerprint();
        self.state.checkpoint = Some(Arc::new(Checkpoint { fingerprint, ..self.running.save()? }));
        Ok(&self.state)
    }

    /// The collisions of the whole steps since the last call, in order of time.
    /// Only the latest [`crate::physics::KEPT_COLLISIONS`] are kept.
    pub fn take_collisions(&mut self) -> Result<Vec<Collision>> {
        let mut collisions = self.running.engine.take_collisions()?;
        collisions.sort_by(|a, b| a.time.total_cmp(&b.time).then((a.body, a.impact).cmp(&(b.body, b.impact))));
        Ok(collisions)
    }

    /// The state, with each body's acceleration and, in `w`, its potential.
    pub fn field(&mut self) -> Result<(&State, Vec<DVec4>)> {
        let mut field = Vec::with_capacity(self.state.bodies.len());
        self.observe(|_, body| field.push(body.acceleration.extend(body.potential)))?;
        Ok((&self.state, field))
    }

    /// Compares the present forces on about `sample` bodies with exact sums.
    pub fn force_error(&mut self, sample: usize) -> Result<ForceError> {
        let (slots, mut found) = (ExactSample::slots(self.state()?.bodies.len(), sample), Vec::new());
        self.observe(|slot, body| {
            if slots.get(found.len()) == Some(&slot) {
                found.push(body.acceleration.extend(body.potential));
            }
        })?;
        Ok(ExactSample::new(&self.state.bodies, self.method(), slots).errors(&found))
    }

    /// Applies `edits` at the present time. If one is refused, none is applied.
    pub fn edit(&mut self, edits: impl IntoIterator<Item = Edit>) -> Result<()> {
        let edits: Vec<Edit> = edits.into_iter().collect();
        let restarts = edits.iter().any(Edit::changes_motion);
        let mut state = if restarts { self.state()?.clone() } else { self.state.clone() };
        for edit in edits {
            edit.apply(&mut state)?;
        }
        if !restarts {
            self.state = state;
            return Ok(());
        }
        state.checkpoint = None;
        *self = Self { earlier_steps: self.steps(), ..Self::new(state, self.hardware.clone())? };
        Ok(())
    }

    pub fn add(&mut self, body: Body) -> Result<BodyId> {
        let id = self.state.bodies.next_id();
        self.edit([Edit::Add(body)]).map(|()| id)
    }
}
