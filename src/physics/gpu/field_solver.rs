//! The tree alone, for a caller that moves the bodies itself. It waits for the device.

use super::blocks::{Clock, Params};
use super::columns::Features;
use super::program::{Gravity, Trial};
use super::softening::half_square;
use super::start::Setup;
use super::store::Store;
use super::tree::{Probing, Tree};
use super::{CodeUnits, DeviceContext, GpuEngine, Round, Work, packing};
use crate::model::{Bodies, Result};
use crate::physics::{Method, Request, complete};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec3};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Points in one write. The driver keeps a copy of each write until it is done.
const WRITTEN_AT_ONCE: usize = 1 << 17;

/// A source of gravity, in code units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Point {
    pub position: DVec3,
    pub mass: f32,
    pub half_square: f32,
}

/// All that a solver's results depend on, besides its points.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct SolverState {
    pub units: CodeUnits,
    params: Params,
    /// For the tolerance, and the probes that steer it.
    clock: Clock,
}

impl SolverState {
    /// `outline` is a sample of the bodies that has their whole mass.
    pub fn new(outline: &Bodies, method: &Method, accuracy: f64) -> Self {
        let units = CodeUnits::fitting(outline, (method.g, 0.0), method.softening, 0.0);
        let tolerance = Tree::tolerance(accuracy) as f32;
        let g = units.g(method.g) as f32;
        let accuracy = accuracy as f32;
        let softened = Params::default().softened(outline, method, &units);
        let params = Params { g, accuracy, tolerance, sources: u32::MAX, ..softened };
        Self { units, params, clock: Clock { tolerance, dt: 1.0, ..Clock::default() } }
    }

    pub fn point(&self, position: DVec3, mass: f64, softening: f64) -> Point {
        let units = &self.units;
        let mass = (mass / self.units.mass) as f32;
        Point { position: units.position(position), mass, half_square: half_square(softening / units.length) }
    }

    /// The tree keeps each class of softening in cells of its own.
    pub fn class_of(&self, point: &Point) -> u32 {
        let edges = self.params.lower_class_edges.iter().chain(&self.params.upper_class_edges);
        edges.filter(|&&edge| point.half_square >= edge).count() as u32
    }

    pub fn tolerance(&self) -> f32 {
        self.clock.tolerance
    }

    pub fn has_passed(&self, tried_tolerance: f32) -> bool {
        self.clock.has_passed(tried_tolerance)
    }
}

pub struct FieldSolver {
    engine: GpuEngine,
    pub state: SolverState,
    count: usize,
}

impl FieldSolver {
    pub fn new(device: &DeviceContext, method: &Method, state: SolverState) -> Result<Self> {
        // The column of levels says which points get a force.
        let method = Method { own_steps: true, dt: None, potentials: Vec::new(), ..method.clone() };
        let SolverState { units, params, clock } = state;
        let features = Features::of(&method);
        let setup = Setup { units, features, params, clock: Clock { bodies: 1, dt: 1.0, ..clock } };
        Ok(Self { engine: GpuEngine::allocate(device, &method, setup)?, state, count: 0 })
    }

    /// Makes room for `count` points, all of which must then be written.
    pub fn resize(&mut self, count: usize) -> Result<()> {
        let gpu = self.engine.device.gpu.clone();
        let engine = &mut self.engine;
        engine.programs.clear();
        if count > engine.store.capacity {
            let room = count + count / 16;
            if gpu.shares_memory() {
                crate::model::check_memory(room as u64, GpuEngine::bytes_each(&engine.method), engine.bytes())?;
            }
            // The old store goes first, so that both need not fit at once.
            engine.replace_store(Store::new(&gpu, engine.store.features, 1)?)?;
            gpu.flush()?;
            engine.replace_store(Store::new(&gpu, engine.store.features, room)?)?;
        }
        self.count = count;
        let Gravity::Tree(tree) = &mut engine.gravity else { return Ok(()) };
        tree.fit(&gpu, &engine.work.field, count, engine.store.capacity)
    }

    /// `pull` gives `None` for a point that needs no force, or else the size of its last one, which is zero if unknown.
    pub fn write(&self, first: usize, points: &[Point], pull: impl Fn(usize) -> Option<f32>) -> Result<()> {
        fn words<T: Pod>(indices: &Range<usize>, value: impl Fn(usize) -> T) -> Vec<u8> {
            bytemuck::cast_slice(&indices.clone().map(value).collect::<Vec<T>>()).to_vec()
        }
        let gpu = &self.engine.device.gpu;
        for start in (0..points.len()).step_by(WRITTEN_AT_ONCE) {
            let batch = &(start..points.len().min(start + WRITTEN_AT_ONCE));
            for (column, binding) in self.engine.store.columns() {
                let bytes = match column.name {
                    "position" => words(batch, |at| points[at].position.as_vec3().extend(points[at].mass).to_array()),
                    "position_low" => words(batch, |at| packing::position_low(points[at].position, false)),
                    "acceleration" => words(batch, |at| {
                        packing::with_thirds(DVec3::X * f64::from(pull(at).unwrap_or(0.0)), UVec3::ZERO)
                    }),
                    "softening" => words(batch, |at| points[at].half_square),
                    "level" => words(batch, |at| u32::from(pull(at).is_none())),
                    _ => continue,
                };
                binding.write_bytes(gpu, first + start, &bytes);
            }
            gpu.flush()?;
        }
        Ok(())
    }

    /// Evaluates the field, with the potential or else any rates.
    pub fn solve(&mut self, potential: bool, probing: Probing) -> Result<()> {
        let engine = &mut self.engine;
        engine.status.clock = Clock { bodies: self.count as u32, ..self.state.clock };
        engine.blocks.clock.write(&engine.device.gpu, engine.status.clock);
        engine.agenda.push_back(Round::Field(Trial::Field { potential, probing }));
        complete(engine, Request::Settle, drop)?;
        if probing != Probing::None {
            // The count of steps chooses the next probes.
            self.state.clock = Clock { steps: engine.status.clock.steps.wrapping_add(1), ..engine.status.clock };
        }
        Ok(())
    }

    pub fn read(&self, points: Range<usize>) -> Result<Vec<[f32; 4]>> {
        self.engine.work.field.read(&self.engine.device.gpu, points)
    }

    /// The pairs and the translations of the latest evaluation.
    pub fn work(&self) -> Result<[u64; 2]> {
        let Work { pairs_per_body, translations_per_body, .. } = self.engine.tree_work()?.unwrap_or_default();
        Ok([pairs_per_body, translations_per_body].map(|each| (each * self.count as f64).round() as u64))
    }
}
