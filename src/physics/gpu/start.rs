//! Sets up the device for a run, and fits its buffers to a new count of bodies.

use super::blocks::{self, Blocks, Params};
use super::columns::{Features, Source};
use super::contacts::ContactSolver;
use super::direct::DirectSum;
use super::listed_sum::ListedSum;
use super::program::Gravity;
use super::queue::SubmissionQueue;
use super::store::Store;
use super::tree::Tree;
use super::{CodeUnits, DeviceContext, GpuEngine, Levels, Round, WorkBuffers, observe};
use crate::gpu::{Array, Gpu};
use crate::model::parallel::{first_where, rows};
use crate::model::{Bodies, Error, ExternalField, Result};
use crate::physics::{Method, OwnStepRule, Scheme, StepRule};
use rayon::prelude::*;
use std::sync::Arc;

/// A direct sum for this many bodies costs about what building a tree does.
const FEW_TARGETS: u32 = 64;
/// Bodies that the typical acceleration is taken from.
const SAMPLED_BODIES: f64 = 2048.0;
/// For each body beside its columns: the jerk in the field, and the sources and sums of a direct sum with jerks.
const HERMITE_WORK_BYTES: u64 = 64;
/// Evaluations that the tree may spend on finding its first tolerance.
const CALIBRATION_TRIES: u32 = 6;

pub(super) struct Setup {
    pub units: CodeUnits,
    pub features: Features,
    pub params: Params,
    pub clock: blocks::Clock,
}

/// The units follow the bulk of the bodies. If those are a small clump far from the one that has most of the mass, as a
/// planet's debris is from its star, the unit of time is far shorter than their orbit. The highest level must reach that.
fn tick_doublings(bodies: &Bodies, units: &CodeUnits) -> u32 {
    let total = bodies.total_mass();
    let dominant = first_where(bodies.len(), |slot| bodies.mass[slot] > 0.5 * total);
    let distance = dominant.map_or(1.0, |slot| units.position(bodies.position[slot]).length());
    let radian_level = 1.5 * distance.log2() + f64::from(blocks::UNIT_LEVEL);
    ((radian_level - f64::from(blocks::HIGHEST_LEVEL)) as u32).min(blocks::MOST_TICK_DOUBLINGS)
}

impl WorkBuffers {
    fn new(gpu: &Gpu, features: Features, capacity: usize) -> Result<Self> {
        let exported = Array::new(gpu, observe::exported_words(capacity))?;
        let (field, field_jerk) = match features.jerk {
            true => Array::packed(gpu, [capacity; 2]).map(|[field, jerk]| (field, Some(jerk)))?,
            false => (Array::new(gpu, capacity)?, None),
        };
        Ok(Self { field, field_jerk, partial_totals: exported.alias(), exported })
    }
}

impl GpuEngine {
    /// Device memory for one body, in bytes, before any list has grown.
    pub fn bytes_each(method: &Method) -> u64 {
        let contacts = method.contacts.is_some();
        let store = Store::bytes_each(Features::of(method)) + HERMITE_WORK_BYTES * u64::from(method.uses_jerk());
        let gravity = method.tree_accuracy.map_or(DirectSum::BYTES_EACH, Tree::bytes_each);
        store + size_of::<[f32; 4]>() as u64 + gravity + u64::from(contacts) * ContactSolver::BYTES_EACH
    }

    /// `bodies` must not be empty. Their first forces are evaluated at the first poll.
    pub fn new(device: &DeviceContext, bodies: &Bodies, time: f64, method: &Method) -> Result<Self> {
        let falling = method.contacts.as_ref().map_or(0.0, |contacts| contacts.world.uniform_gravity.length());
        let mut units = CodeUnits::fitting(bodies, (method.g, falling), method.softening, time);
        units.shorten_time_to(ExternalField::typical_rate(&method.potentials, method.g, bodies).sqrt().recip());
        let (dt, longest_step) = StepRule::first_and_longest(bodies, method);
        let massive = bodies.count_where(|slot| bodies.mass[slot] > 0.0);
        // The sums over sources end early if the masses come first. The tree has its own order.
        let masses_first = method.tree_accuracy.is_none() && method.contacts.is_none() && 2 * massive < bodies.len();
        let tick_doublings = tick_doublings(bodies, &units);
        let cautious_level = (dt / units.time).log2().floor() + f64::from(blocks::UNIT_LEVEL - tick_doublings);
        let params = Params {
            sources: if masses_first { massive.max(1) as u32 } else { u32::MAX },
            few_targets: FEW_TARGETS,
            first_level: (cautious_level as u32 + OwnStepRule::FIRST_LEVELS).min(blocks::HIGHEST_LEVEL),
            g: units.g(method.g) as f32,
            longest_step: (longest_step / units.time).min(super::stepping::LATEST_TIME) as f32,
            accuracy: method.tree_accuracy.unwrap_or(0.0) as f32,
            tolerance: method.tree_accuracy.map_or(0.0, Tree::tolerance) as f32,
            sampled_hashes: (f64::from(u32::MAX) * SAMPLED_BODIES / massive as f64) as u32,
            reorder_every: if method.tree_accuracy.is_some() { device.tuning.reorder_every as u32 } else { 0 },
            ..Params::default().softened(bodies, method, &units)
        };
        let dt = (dt / units.time) as f32;
        let clock = blocks::Clock {
            dt,
            last_dt: dt,
            tick_doublings,
            bodies: bodies.len() as u32,
            tolerance: params.tolerance,
            ..Default::default()
        };
        let features = Features::of(method).with(bodies);
        let mut engine = Self::allocate(device, method, Setup { units, features, params, clock })?;
        let mut order = Vec::new();
        if (masses_first || method.uses_jerk()) && massive < bodies.len() {
            let tracers: Vec<usize>;
            (order, tracers) = rows(bodies.len()).partition(|&slot| bodies.mass[slot] > 0.0);
            order.extend(tracers);
        }
        engine
            .store
            .write(&device.gpu, 0, &Source::new(bodies, &units), |row| order.get(row).copied().unwrap_or(row))?;
        engine.agenda.push_back(Round::FirstForces { tries_left: CALIBRATION_TRIES });
        Ok(engine)
    }

    /// An engine whose bodies are yet to be written.
    pub(super) fn allocate(device: &DeviceContext, method: &Method, setup: Setup) -> Result<Self> {
        let gpu = &device.gpu;
        let Setup { units, features, params, clock } = setup;
        if Scheme::of(method.integrator).is_none() && !method.uses_jerk() {
            return Err(Error::input("`integrator`", "radau runs only on the CPU; use `backend = cpu`"));
        }
        if !clock.dt.is_normal() {
            return Err(Error::input("`dt`", "it is over 1e38 times longer or shorter than an orbit"));
        }
        let capacity = clock.bodies as usize;
        let blocks = Blocks::new(gpu, params, clock)?;
        let mut engine = Self {
            device: device.clone(),
            method: method.clone(),
            units,
            store: Store::new(gpu, features, capacity)?,
            work: WorkBuffers::new(gpu, features, capacity)?,
            levels: Levels { level_counts: Array::new(gpu, blocks::LEVEL_MASK as usize + 1)? },
            for_few: None,
            sending: Arc::new([]),
            gravity: Gravity::None,
            contacts: ContactSolver::new(gpu, method, units, capacity, clock.events)?,
            extra: super::extra_terms::ExtraTerms::new(gpu, method, &units)?,
            programs: Default::default(),
            exports: Default::default(),
            queue: SubmissionQueue::new(gpu, &blocks, device.slice),
            blocks,
            params,
            goal: Default::default(),
            status: blocks::Status { clock, ..Default::default() },
            steps: 0,
            origin: (units.epoch, 0),
            previewed: None,
            tried_tolerance: clock.tolerance,
            request: None,
            agenda: Default::default(),
            begun: None,
            transfer: Default::default(),
            level_sizes: None,
            extra_evaluations: 0,
        };
        engine.fit_gravity().map(|()| engine)
    }

    pub(super) fn replace_store(&mut self, store: Store) -> Result<()> {
        let gpu = &self.device.gpu;
        if let Some(contacts) = &mut self.contacts {
            contacts.set_capacity(gpu, store.capacity)?;
        }
        self.work = WorkBuffers::new(gpu, store.features, store.capacity)?;
        self.store = store;
        self.exports = Default::default();
        Ok(())
    }

    /// Call when the room for mergers has changed. The index stays as it is, since the next trial may refit it.
    pub(super) fn fit_sum_for_few(&mut self) -> Result<()> {
        if self.store.features.own_steps && self.method.tree_accuracy.is_some() {
            let due = self.params.few_targets as usize;
            let woken = self.contacts.as_ref().map_or(0, ContactSolver::most_woken);
            let DeviceContext { gpu, tuning, .. } = &self.device;
            self.for_few = Some(ListedSum::for_few(gpu, self.slots().max(1), due, woken, *tuning)?);
        }
        Ok(())
    }

    /// Call when the count of bodies has changed.
    pub(super) fn fit_gravity(&mut self) -> Result<()> {
        self.fit_sum_for_few()?;
        let gpu = &self.device.gpu;
        let count = self.slots().max(1);
        let tuning = self.device.tuning;
        self.programs.clear();
        let features = self.store.features;
        let sources = count.min(self.params.sources as usize);
        match (&mut self.gravity, self.method.tree_accuracy) {
            _ if self.method.g == 0.0 => {}
            (Gravity::Tree(tree), _) => tree.fit(gpu, &self.work.field, count, self.store.capacity)?,
            (gravity, Some(accuracy)) => {
                let tree = Tree::new(gpu, &self.blocks, &self.work.field, count, accuracy, tuning, features)?;
                *gravity = Gravity::Tree(Box::new(tree));
            }
            (gravity, None) if features.own_steps || features.jerk => {
                *gravity = Gravity::Listed(ListedSum::for_any(gpu, count, sources, features.jerk, tuning)?);
            }
            (gravity, None) => *gravity = Gravity::Direct(DirectSum::new(gpu, &self.work.field, count, tuning)?),
        }
        Ok(())
    }
}
