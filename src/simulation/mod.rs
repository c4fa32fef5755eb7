//! The one owner of a running system: its state, its clock and its engine.

mod accuracy;
mod blocking;
mod breaking;
mod choices;
mod editing;
mod energy_guard;
pub mod features;
mod field;
mod hardware;
mod neighbours;
mod on_ranks;
mod softening;
mod start;
mod stored_tuning;
mod target;
mod update;

pub use accuracy::{ExactSample, ForceError};
pub use choices::{method, method_for_whole_steps};
pub use energy_guard::EnergyGuard;
pub use hardware::Hardware;
#[cfg(command_line)]
pub use softening::MOST_STARS;
pub use softening::settle_softening;
pub use start::{gpu_engine, lineage};
pub use stored_tuning::TuningFile;
pub use target::Target;

use crate::gpu::Gpu;
use crate::model::{Error, Result, State};
use crate::physics::gpu::{BodyView, GpuEngine};
use crate::physics::{Goal, Method, Progress, Reply, Request};
use editing::Pending;
use std::task::Poll;
use std::time::Duration;
use update::{Departed, Update};

/// What a simulation can be set to do without waiting for it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Task {
    /// Steps on to the target.
    Advance(Target),
    /// Brings [`Simulation::last_state`] up to date.
    ReadState,
}

/// How far the task in hand has come.
enum Phase {
    Idle,
    /// The engine is finishing its step or taking in edits. Its clock must stand still before the task can be posed.
    Settling(Task),
    Advancing(Target),
    Reading(Update),
    /// On the way to the target, bodies that are about to meet are looked for.
    Reviewing(Target, breaking::Stage),
}

/// A system in motion.
///
/// [`submit`](Self::submit) and [`poll`](Self::poll) never wait, for callers with an event loop.
/// The other methods that do work are built on them, and wait until it is done.
pub struct Simulation {
    /// The bodies' motion is as it was at `state.time`, which may be before the present. All else is current.
    state: State,
    /// As the engine counts it. It always grows, so in a run that goes backwards it is the opposite of the user's.
    time: f64,
    /// The latest time that it was asked to reach.
    goal: f64,
    hardware: Hardware,
    running: start::Running,
    /// Edits that the engine has yet to be told of.
    pending: Pending,
    phase: Phase,
    /// Steps taken by engines that edits have since replaced, and by this one before it was resumed.
    earlier_steps: u64,
    resumed_steps: u64,
    /// Bodies that merged away since the engine's step of this number.
    departed: (u64, Departed),
    breaking: breaking::Breaking,
}

impl Simulation {
    /// As [`Self::new`], but the first forces are left for [`Self::poll`] to finish.
    pub fn begin(mut state: State, hardware: impl Into<Hardware>) -> Result<Self> {
        let mut hardware = hardware.into();
        let saved = breaking::Breaking::saved_in(&state);
        let running = start::start(&mut state, &mut hardware)?;
        let breaking = saved.filter(|_| running.not_resumed.is_none()).unwrap_or_default();
        let time = state.settings.direction() * state.time;
        let resumed_steps = running.engine.clock().steps;
        let departed = Default::default();
        let pending = Pending::default();
        let phase = Phase::Idle;
        Ok(Self {
            state,
            time,
            goal: time,
            hardware,
            running,
            pending,
            phase,
            earlier_steps: 0,
            resumed_steps,
            departed,
            breaking,
        })
    }

    /// The present time, which may lie between two steps.
    pub fn time(&self) -> f64 {
        self.direction() * self.time + 0.0
    }

    /// 1, or −1 if time runs backwards.
    pub fn direction(&self) -> f64 {
        self.state.settings.direction()
    }

    /// Whether the bodies have moved since the state was last read.
    fn is_ahead_of_state(&self) -> bool {
        self.time() != self.state.time
    }

    /// Forces on one body each, in the whole steps since the engine last started or was resumed.
    pub fn force_evaluations(&self) -> u64 {
        self.breaking.evaluations + self.running.engine.clock().evaluations - self.running.first_evaluations
    }

    /// Whole steps since this simulation was made. On own steps, each moment at which any body gets a force is one.
    pub fn steps(&self) -> u64 {
        self.earlier_steps + (self.running.engine.clock().steps - self.resumed_steps)
    }

    /// For a run that is resumed, and had taken `steps` before.
    #[cfg(command_line)]
    pub(crate) fn count_steps_from(&mut self, steps: u64) {
        self.earlier_steps = steps;
    }

    /// `target`, or `time` if that comes first.
    pub(crate) fn sooner(&self, target: Target, time: f64) -> Target {
        let is_sooner = self.direction() * time < target.along(self.direction());
        Target::Either { time: if is_sooner { time } else { target.time() }, steps: target.steps() }
    }

    /// How many bodies there were at the last whole step, or after the last edit.
    pub fn count(&self) -> usize {
        if self.pending.is_empty() { self.running.engine.clock().bodies as usize } else { self.state.bodies.len() }
    }

    /// The length of the next step.
    pub fn dt(&self) -> f64 {
        self.running.engine.clock().dt
    }

    /// Everything but the motion is current. It never waits for the device.
    pub fn last_state(&self) -> &State {
        &self.state
    }

    /// Why a snapshot's run could not go on bit for bit, and goes on from its bodies instead.
    pub fn not_resumed(&self) -> Option<&str> {
        self.running.not_resumed.as_deref()
    }

    /// The time of the last whole step.
    pub(crate) fn stepped_to(&self) -> f64 {
        self.direction() * self.running.engine.clock().time
    }

    /// Where it runs. A clone shares any device that it has opened, with the compiled kernels.
    pub fn hardware(&self) -> &Hardware {
        &self.hardware
    }

    /// The device to draw it with, opened if need be.
    pub(crate) fn open_gpu(&mut self) -> Result<Gpu> {
        let device = self.hardware.open(true)?.ok_or_else(|| Error::NoAdapter("there is no adapter".to_owned()));
        device.map(|device| device.gpu)
    }

    /// It changes when bodies break or are heated, as they can be without an edit.
    pub(crate) fn revision(&self) -> u64 {
        self.breaking.revision
    }

    pub(crate) fn method(&self) -> &Method {
        &self.running.method
    }

    /// The device that moves the bodies, unless the CPU does.
    pub(crate) fn gpu(&self) -> Option<&Gpu> {
        self.running.device.as_ref().map(|device| &device.gpu)
    }

    /// Why the bodies share a leapfrog step, if that is a feature's doing.
    #[cfg(command_line)]
    pub(crate) fn compromise(&self) -> Option<String> {
        let conflict = choices::compromise(&self.state, self.method(), self.gpu().is_some())?;
        Some(format!("All bodies share one leapfrog step, which holds orbits less well: {conflict}."))
    }

    /// What the user should be told of the device.
    #[cfg(command_line)]
    pub(crate) fn device_notice(&self) -> Option<&str> {
        self.running.device.as_ref()?.notice.as_deref()
    }

    pub(crate) fn on_gpu(&self) -> Option<&GpuEngine> {
        self.running.engine.on_gpu()
    }

    /// The bodies, if they live on the device. Edits show in it once the simulation has settled.
    pub(crate) fn view(&self) -> Option<BodyView> {
        self.on_gpu().map(|engine| BodyView { direction: self.direction(), ..engine.view() })
    }

    /// Whether the time or the count of steps has come to the target.
    pub fn has_reached(&self, target: Target) -> bool {
        self.time >= target.along(self.direction()) || self.steps() >= target.steps()
    }

    /// Sets the task that [`Self::poll`] works on, in place of any unfinished one.
    pub fn submit(&mut self, task: Task) -> Result<()> {
        if let Task::Advance(target) = task {
            let time = target.along(self.direction());
            if time < self.time || time.is_nan() || (time.is_infinite() && target.steps() == u64::MAX) {
                let [asked, now] = [target.time(), self.time()].map(|time| self.state.units().show_time(time));
                return Err(Error::input("`until`", format!("{asked} does not lie ahead of the present time, {now}")));
            }
            if let Phase::Reviewing(old, _) = &mut self.phase {
                *old = target;
                return Ok(());
            }
            // A new goal need not wait for the steps in flight.
            if self.pending.is_empty() && !matches!(self.phase, Phase::Settling(_)) {
                self.pose(task);
                return Ok(());
            }
        }
        self.hand_over_edits()?;
        self.running.engine.submit(Request::Settle);
        self.phase = Phase::Settling(task);
        Ok(())
    }

    /// Does a little of the task, and is ready once the task is done.
    /// `now` is any clock that runs at the real rate. It only sets how much work is sent to the device at once.
    pub fn poll(&mut self, now: Duration) -> Result<Poll<()>> {
        Ok(if let Progress::Done(_) = self.work(now)? { Poll::Ready(()) } else { Poll::Pending })
    }

    fn pose(&mut self, task: Task) {
        let request;
        (self.phase, request) = match task {
            Task::Advance(target) if self.time >= self.next_review() && !self.has_reached(target) => {
                self.begin_review(target)
            }
            Task::Advance(target) => {
                let time = target.along(self.direction()).min(self.next_review());
                self.goal = if self.time >= self.goal { time } else { self.goal.max(time) };
                let steps = target.steps().saturating_sub(self.earlier_steps).saturating_add(self.resumed_steps);
                (Phase::Advancing(target), Request::Advance(Goal { time, steps }))
            }
            // Bodies that have not moved keep every digit that they came with.
            Task::ReadState if !self.is_ahead_of_state() => (Phase::Idle, Request::Settle),
            Task::ReadState => {
                let update = Update::new(&self.state.bodies, self.running.method.contacts.is_some(), self.direction());
                (Phase::Reading(update), Request::Observe { time: self.time, forces: false })
            }
        };
        self.running.engine.submit(request);
    }

    fn work(&mut self, now: Duration) -> Result<Progress> {
        let direction = self.direction();
        let progress = self.running.engine.poll(now).map_err(|error| error.in_user_time(&self.state.settings))?;
        match std::mem::replace(&mut self.phase, Phase::Idle) {
            Phase::Reviewing(target, stage) => return self.review(target, stage, progress),
            other => self.phase = other,
        }
        let is_done = matches!(progress, Progress::Done(_));
        if let (Phase::Reading(update), Progress::Part(Reply::Bodies(seen)) | Progress::Done(Reply::Bodies(seen))) =
            (&mut self.phase, &progress)
        {
            update.take(&mut self.state.bodies, seen);
        }
        if let Phase::Advancing(target) = self.phase {
            let stop = target.along(direction).min(self.next_review());
            self.time = match is_done && self.steps() < target.steps() {
                true => stop,
                false => self.time.max(self.running.engine.clock().time.min(stop)),
            };
        }
        if is_done {
            match std::mem::replace(&mut self.phase, Phase::Idle) {
                Phase::Settling(task) => {
                    self.catch_up_with_clock();
                    self.pose(task);
                    return Ok(Progress::Working);
                }
                Phase::Reading(update) => self.finish_reading(update),
                Phase::Advancing(target) if !self.has_reached(target) => {
                    self.pose(Task::Advance(target));
                    return Ok(Progress::Working);
                }
                _ => self.running.engine.submit(Request::Settle),
            }
        }
        Ok(progress)
    }

    /// Steps that were in flight may have passed the present time. One may end within rounding of it, or of the goal.
    fn catch_up_with_clock(&mut self) {
        let clock = self.running.engine.clock();
        self.time =
            if clock.time > self.time + 1e-9 * clock.dt { clock.time.min(self.goal).max(self.time) } else { self.time };
    }

    fn finish_reading(&mut self, update: Update) {
        let steps = self.running.engine.clock().steps;
        if steps > self.departed.0 + 1 {
            self.departed = (steps, Departed::new());
        }
        update.finish(&mut self.state.bodies, &mut self.departed.1);
        (self.state.time, self.state.checkpoint) = (self.time(), None);
        self.running.engine.submit(Request::Settle);
    }
}
