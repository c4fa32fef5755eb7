//! The WGSL back end. The state stays on the device, which chooses its own steps.

mod blocks;
mod conveyor;
mod direct;
mod frame;
mod observe;
mod profile;
mod program;
mod resident;
mod stepping;
pub mod tree;
mod tuning;

pub use blocks::split;
pub use frame::Frame;
pub use profile::Profile;
pub use resident::Resident;
pub use tuning::Tuning;

use super::{Clock, Engine, Goal, Method, Observation, Scheme, StepRule};
use crate::gpu::{Bindings, Gpu, Storage};
use crate::model::{Bodies, Error, Result, Totals};
use blocks::Status;
use conveyor::Conveyor;
use direct::DirectSum;
use glam::{UVec2, Vec4};
use minijinja::{Value, context};
use program::{Program, Solver};
use std::time::{Duration, Instant};
use tree::Tree;

/// Its inverse cube, times the total mass, is the largest that fits an f32.
const LEAST_SOFTENING_SQUARED: f32 = 1e-25;

/// Where an engine runs.
#[derive(Clone)]
pub struct Host {
    pub gpu: Gpu,
    pub tuning: Tuning,
    /// How long one submission may keep the queue.
    pub slice: Duration,
}

impl Host {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), tuning: Tuning::for_adapter(gpu), slice: Duration::from_millis(100) }
    }
}

pub struct GpuEngine {
    gpu: Gpu,
    resident: Resident,
    buffers: Bindings,
    solver: Solver,
    rules: Value,
    program: Program,
    conveyor: Conveyor,
    fixed_step: Option<f64>,
    status: Status,
    steps: u64,
    goal: blocks::Goal,
    /// The length of the partial step that the trial buffers hold.
    previewed: Option<f32>,
}

impl GpuEngine {
    /// Device memory for one body, in bytes, before any list has grown.
    pub fn bytes_each(method: &Method) -> u64 {
        Resident::BYTES_EACH + 40 + method.tree_accuracy.map_or(0, Tree::bytes_each)
    }

    /// `bodies` must not be empty.
    pub fn new(host: &Host, bodies: &Bodies, time: f64, method: &Method) -> Result<Self> {
        let (gpu, count) = (&host.gpu, bodies.len());
        let scheme = Scheme::of(method.integrator)
            .ok_or_else(|| Error::input("--integrator", "radau runs only on the CPU; use --backend cpu"))?;
        let frame = Frame::fitting(bodies, method.g, method.softening, time);
        let resident = Resident::new(gpu, bodies, frame)?;
        let mut buffers = resident.buffers.clone();
        buffers.extend([
            ("trial", Storage::new::<Vec4>(gpu, count)?),
            ("trial_low", Storage::new::<UVec2>(gpu, count)?),
            ("field", Storage::new::<Vec4>(gpu, count)?),
            ("exported", Storage::new::<Vec4>(gpu, observe::export_vectors(count))?),
            ("goal", Storage::new::<blocks::Goal>(gpu, 1)?),
            ("signals", Storage::new::<blocks::Signals>(gpu, 1)?),
        ]);
        let solver = match method.tree_accuracy {
            None => Solver::Direct(DirectSum::new(gpu, &buffers, count, host.tuning)?),
            Some(accuracy) => Solver::Tree(Tree::new(gpu, &buffers, count, accuracy, host.tuning)?),
        };

        let rule = StepRule::new(method);
        let dt = method.dt.unwrap_or_else(|| StepRule::first_step(bodies, method)) / frame.time;
        let softening = (method.softening / frame.length) as f32;
        let params = blocks::Params {
            bodies: count as u32,
            zero: 0,
            g: frame.g(method.g) as f32,
            softening,
            softening_squared: softening.powi(2).max(LEAST_SOFTENING_SQUARED),
            // Out to here, f32 resolves a 500th of the softening.
            narrow_reach: 32_768.0 * softening,
            longest_step: (dt * rule.longest) as f32,
            accuracy: method.tree_accuracy.unwrap_or(0.0) as f32,
            tolerance: method.tree_accuracy.map_or(0.0, Tree::tolerance) as f32,
        };
        let mut status = Status::default();
        (status.clock.dt, status.clock.tolerance) = (dt as f32, params.tolerance);
        if !status.clock.dt.is_normal() {
            return Err(Error::input("--dt", "it is over 1e38 times longer or shorter than an orbit"));
        }
        buffers["params"].write(gpu, 0, &[params]);
        buffers["clock"].write(gpu, 0, &[status.clock]);

        let rules = context! { scheme, rule, fixed => method.dt.is_some() };
        let mut engine = Self {
            gpu: gpu.clone(),
            program: Program::new(gpu, &buffers, count, &solver, &rules)?,
            conveyor: Conveyor::new(gpu, &buffers, host.slice),
            resident,
            buffers,
            solver,
            rules,
            fixed_step: method.dt,
            status,
            steps: 0,
            goal: blocks::Goal::default(),
            previewed: None,
        };
        engine.prime()?;
        Ok(engine)
    }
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
        let elapsed = match self.fixed_step {
            Some(dt) => self.steps as f64 * dt,
            None => (f64::from(clock.time[0]) + f64::from(clock.time[1])) * frame.time,
        };
        Clock {
            time: frame.epoch + elapsed,
            steps: self.steps,
            dt: self.fixed_step.unwrap_or(f64::from(clock.dt) * frame.time),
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

    fn resident(&self) -> Option<&Resident> {
        Some(&self.resident)
    }
}
