//! The WGSL back end. The state stays on the device, which chooses its own steps.

mod blocks;
mod checkpoint;
mod code_units;
mod columns;
mod contacts;
mod direct;
mod edits;
mod events;
mod extra_terms;
mod field_solver;
mod index;
mod listed_sum;
mod observe;
mod packing;
mod profile;
mod program;
mod queue;
mod recovery;
mod restart_columns;
mod softening;
mod start;
mod stepping;
mod store;
mod transfer;
mod tree;
mod tuning;
mod view;

pub use blocks::{id_of, id_words};
pub use code_units::{CodeUnits, vector};
pub use edits::{Change, Changes};
pub use field_solver::{FieldSolver, Point, SolverState};
pub use observe::PackedBodies;
pub use profile::{KernelTime, Profile};
pub use restart_columns::{RestartColumns, StoredRows};
pub use tree::{Load, Probing, Work};
pub use tuning::Tuning;
pub use view::{BodyView, DeviceCopy};

use super::{Clock, Engine, Method, Progress, Reply, Request};
use crate::gpu::{Array, Download, Gpu, Pass, Scope, resources};
use crate::model::Result;
use blocks::{Blocks, Status};
use contacts::ContactSolver;
use program::{Gravity, Trial};
use queue::SubmissionQueue;
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;
use store::Store;

/// A device, and how an engine is to use it.
#[derive(Clone)]
pub struct DeviceContext {
    pub gpu: Gpu,
    pub tuning: Tuning,
    /// How long one submission may keep the queue.
    pub slice: Duration,
    /// Why a stored tuning is not in use.
    pub notice: Option<String>,
}

impl DeviceContext {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), tuning: Tuning::for_adapter(gpu), slice: Duration::from_millis(100), notice: None }
    }
}

resources! {
    struct WorkBuffers {
        /// The sum of the force terms on each body: its acceleration, and its potential or its rate if one was asked for.
        field: Array<[f32; 4]>,
        field_jerk: Option<Array<[f32; 4]>>,
        exported: Array<u32>,
        /// An alias of `exported`.
        partial_totals: Array<observe::PartialTotals>,
    }

    struct Levels {
        /// With own steps, the bodies on each level.
        level_counts: Array<u32>,
    }
}

/// Work that must be done, in order, before the request is served.
enum Round {
    /// The tree holds its errors against the last forces, so it starts from a rough set, and tries again until its
    /// probes find the accuracy asked.
    FirstForces {
        tries_left: u32,
    },
    Calibrate {
        tries_left: u32,
    },
    Preview(Preview),
    Field(Trial),
    Synchronize {
        time: f64,
    },
    Edit(Box<edits::Batch>),
    /// Puts these bodies in the first slots.
    Overwrite(Box<crate::model::Bodies>),
    Compact,
}

/// A part of a step that the device holds, ready to be read.
#[derive(Clone, Copy, PartialEq)]
struct Preview {
    span: f32,
    forces: bool,
}

pub struct GpuEngine {
    device: DeviceContext,
    method: Method,
    units: CodeUnits,
    store: Store,
    blocks: Blocks,
    work: WorkBuffers,
    levels: Levels,
    gravity: Gravity,
    /// Stands in for the tree in substeps that are nearly empty.
    for_few: Option<listed_sum::ListedSum>,
    contacts: Option<ContactSolver>,
    extra: Option<extra_terms::ExtraTerms>,
    /// The passes of each kind of trial that has been needed since the buffers or the count last changed.
    programs: HashMap<Trial, Arc<[Pass]>>,
    /// The same for reading the motion, and the field.
    exports: [Option<observe::Export>; 2],
    queue: SubmissionQueue,
    /// The steps that the queue is in the middle of, if it is.
    sending: Arc<[Pass]>,

    /// The host's copies of the blocks. The status lags behind the device.
    params: blocks::Params,
    goal: blocks::Goal,
    status: Status,
    /// The device counts in 32 bits, which wrap.
    steps: u64,
    /// The time and the number of the step from which fixed steps are counted.
    origin: (f64, u64),
    previewed: Option<Preview>,
    /// The tree's tolerance when the latest round began.
    tried_tolerance: f32,

    request: Option<Request>,
    agenda: VecDeque<Round>,
    /// The agenda's first round once it has begun, with its passes.
    begun: Option<(Round, Arc<[Pass]>)>,
    transfer: transfer::Transfer,
    /// The sizes of the tree's levels, on their way after a fault.
    level_sizes: Option<Download>,
    /// Rounds that evaluated forces outside a step.
    pub extra_evaluations: u64,
}

impl GpuEngine {
    pub fn view(&self) -> BodyView {
        BodyView::new(&self.device.gpu, &self.store, &self.blocks.clock, self.units, self.slots())
    }

    fn slots(&self) -> usize {
        self.status.clock.bodies as usize
    }

    fn scope(&self) -> Scope {
        let rule = super::StepRule::new(&self.method);
        let scheme = super::Scheme::of(self.method.integrator);
        let fixed = self.method.dt.is_some();
        let has_forces = !matches!(self.gravity, Gravity::None);
        let scope = Scope::new(&self.device.gpu)
            .with(&self.store)
            .with(&self.blocks)
            .with(&self.work)
            .with(&self.levels)
            .with_values(minijinja::context! {
                rule, scheme, fixed, has_forces, counters => blocks::COUNTERS,
                contacts => false, wakes => false, extrapolated => true, potential => false, rates => false,
                own_rule => super::OwnStepRule::new(&self.method), least_square => softening::LEAST_SQUARE,
                own_steps => self.method.own_steps, own_softening => self.method.own_softening, hermite => self.method.uses_jerk(),
            })
            .declaring(&[blocks::wgsl(), blocks::halt::wgsl(), packing::wgsl()].concat());
        let scope = self.extra.iter().fold(scope, |scope, extra| extra.add_to(&scope));
        self.contacts.iter().fold(scope, |scope, contacts| contacts.add_to(&scope))
    }

    fn program(&mut self, trial: Trial) -> Result<Arc<[Pass]>> {
        if !self.programs.contains_key(&trial) {
            self.programs.insert(trial, self.trial_passes(trial)?.into());
        }
        Ok(self.programs[&trial].clone())
    }

    fn serve(&mut self, request: Request) -> Result<Progress> {
        match request {
            Request::Advance(goal) => self.step_towards(goal),
            Request::Settle => Ok(Progress::Done(Reply::Nothing)),
            Request::Observe { time, forces } => self.export(time, forces),
            Request::Totals { time } => self.sum_totals(time),
            Request::Collisions => self.read_collisions(),
            Request::Checkpoint => self.save(),
        }
    }
}

impl Engine for GpuEngine {
    fn submit(&mut self, request: Request) {
        self.request = Some(request);
        self.transfer = Default::default();
    }

    fn poll(&mut self, now: Duration) -> Result<Progress> {
        self.queue.now = now;
        let request = self.request.unwrap_or(Request::Settle);
        let progress = match self.prepare(request)? {
            Some(progress) => progress,
            None => self.serve(request)?,
        };
        if let Progress::Done(_) = progress {
            self.request = None;
        }
        Ok(progress)
    }

    fn clock(&self) -> Clock {
        let units = &self.units;
        let clock = &self.status.clock;
        let time = match self.method.dt {
            Some(dt) => self.origin.0 + (self.steps - self.origin.1) as f64 * dt,
            None => units.epoch + blocks::joined(clock.time) * units.time,
        };
        let dt = self.method.dt.unwrap_or(f64::from(clock.dt) * units.time);
        let bodies = clock.bodies.saturating_sub(clock.dead_slots).into();
        let evaluations = id_of(clock.evaluations);
        Clock { time, steps: self.steps, bodies, dt, evaluations }
    }

    fn on_gpu(&self) -> Option<&GpuEngine> {
        Some(self)
    }

    fn on_gpu_mut(&mut self) -> Option<&mut GpuEngine> {
        Some(self)
    }
}
