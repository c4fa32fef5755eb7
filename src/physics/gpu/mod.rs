//! The WGSL back end. The state stays on the device, which chooses its own steps.

mod blocks;
mod checkpoint;
mod code_units;
mod contacts;
mod direct;
mod observe;
mod profile;
mod program;
mod queue;
mod resident;
mod start;
mod stepping;
pub mod tree;
mod tuning;

pub use blocks::split;
pub use code_units::CodeUnits;
pub use profile::Profile;
pub use resident::{Mirror, Resident};
pub use tuning::Tuning;

use super::{Clock, Engine, Goal, Method, Observation};
use crate::gpu::{Bindings, Gpu};
use crate::model::{Checkpoint, Collision, Result, Totals};
use blocks::Status;
use contacts::ContactSolver;
use minijinja::Value;
use program::{Program, Solver};
use queue::SubmissionQueue;
use std::time::{Duration, Instant};

/// Where an engine runs.
#[derive(Clone)]
pub struct DeviceContext {
    pub gpu: Gpu,
    pub tuning: Tuning,
    /// How long one submission may keep the queue.
    pub slice: Duration,
}

impl DeviceContext {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), tuning: Tuning::for_adapter(gpu), slice: Duration::from_millis(100) }
    }
}

pub struct GpuEngine {
    gpu: Gpu,
    device: DeviceContext,
    method: Method,
    resident: Resident,
    buffers: Bindings,
    solver: Solver,
    contacts: Option<ContactSolver>,
    rules: Value,
    program: Program,
    conveyor: SubmissionQueue,
    params: blocks::Params,
    status: Status,
    steps: u64,
    goal: blocks::Goal,
    /// The length of the partial step that the trial buffers hold.
    previewed: Option<f32>,
    /// Collisions read and not yet taken, and how many of the device's have been read.
    collisions: Vec<Collision>,
    collisions_read: u32,
    /// Energy booked to slots that have been swept out.
    spent_by_ghosts: f64,
}

impl Engine for GpuEngine {
    fn advance(&mut self, goal: Goal, deadline: Instant) -> Result<bool> {
        self.step_towards(goal, deadline)
    }

    fn settle(&mut self) -> Result<()> {
        let status = self.conveyor.complete(&self.program.step, false)?;
        status.map_or(Ok(()), |status| self.absorb(status))
    }

    fn clock(&self) -> Clock {
        let (frame, clock) = (&self.resident.frame, &self.status.clock);
        let elapsed = match self.method.dt {
            Some(dt) => self.steps as f64 * dt,
            None => (f64::from(clock.time[0]) + f64::from(clock.time[1])) * frame.time,
        };
        Clock {
            time: frame.epoch + elapsed,
            steps: self.steps,
            bodies: self.resident.count.saturating_sub(clock.ghosts as usize),
            dt: self.method.dt.unwrap_or(f64::from(clock.dt) * frame.time),
        }
    }

    fn observe(&mut self, time: f64, visit: &mut dyn FnMut(usize, Observation)) -> Result<()> {
        self.preview(time)?;
        self.export(visit)
    }

    fn totals(&mut self, time: f64) -> Result<Totals> {
        self.preview(time)?;
        self.sum_totals()
    }

    fn take_collisions(&mut self) -> Result<Vec<Collision>> {
        let (first, end) = (self.collisions_read, self.status.clock.events);
        if let Some(contacts) = self.contacts.as_ref().filter(|_| first != end) {
            self.collisions.extend(contacts.collisions(&self.gpu, &self.resident, first, end)?);
            self.collisions_read = end;
        }
        Ok(std::mem::take(&mut self.collisions))
    }

    fn save(&mut self) -> Result<Checkpoint> {
        self.settle()?;
        self.checkpoint()
    }

    fn resident(&self) -> Option<&Resident> {
        Some(&self.resident)
    }
}
