//! Sets up the device for a run.

use super::contacts::{self, ContactSolver};
use super::direct::DirectSum;
use super::program::{Program, Solver};
use super::queue::SubmissionQueue;
use super::tree::Tree;
use super::{CodeUnits, DeviceContext, GpuEngine, Resident, blocks, observe};
use crate::gpu::Storage;
use crate::model::{Bodies, BodyId, Error, Result};
use crate::physics::{Method, Scheme, StepRule};
use glam::{UVec2, Vec4};
use minijinja::context;
use std::sync::Arc;

/// Its inverse cube, times the total mass, is the largest that fits an f32.
const LEAST_SOFTENING_SQUARED: f32 = 1e-25;

impl GpuEngine {
    /// Device memory for one body, in bytes, before any list has grown.
    pub fn bytes_each(method: &Method) -> u64 {
        let contacts = if method.contacts.is_some() { ContactSolver::BYTES_EACH } else { 0 };
        Resident::BYTES_EACH + 40 + method.tree_accuracy.map_or(0, Tree::bytes_each) + contacts
    }

    /// `bodies` must not be empty.
    pub fn new(device: &DeviceContext, bodies: &Bodies, time: f64, method: &Method) -> Result<Self> {
        let falling = method.contacts.as_ref().map_or(0.0, |contacts| contacts.world.uniform_gravity.length());
        let frame = CodeUnits::fitting(bodies, (method.g, falling), method.softening, time);
        let (dt, longest_step) = StepRule::first_and_longest(bodies, method);
        let softening = (method.softening / frame.length) as f32;
        let params = blocks::Params {
            bodies: bodies.len() as u32,
            zero: 0,
            g: frame.g(method.g) as f32,
            softening,
            softening_squared: softening.powi(2).max(LEAST_SOFTENING_SQUARED),
            // Out to here, f32 resolves a 500th of the softening.
            narrow_reach: 32_768.0 * softening,
            longest_step: (longest_step / frame.time) as f32,
            accuracy: method.tree_accuracy.unwrap_or(0.0) as f32,
            tolerance: method.tree_accuracy.map_or(0.0, Tree::tolerance) as f32,
        };
        let clock = blocks::Clock { dt: (dt / frame.time) as f32, tolerance: params.tolerance, ..Default::default() };
        let mut engine = Self::allocate(device, bodies.id.as_slice().into(), frame, method, params, clock)?;
        engine.resident.upload(&device.gpu, bodies)?;
        if engine.contacts.is_some() {
            engine.buffers["ledger"].write_all(&device.gpu, &contacts::ledger(bodies, &frame))?;
            engine.buffers["material"].write_all(&device.gpu, &contacts::materials(bodies, &frame))?;
        }
        engine.prime().map(|()| engine)
    }

    /// An engine whose bodies are yet to be written.
    pub(super) fn allocate(
        device: &DeviceContext,
        id: Arc<[BodyId]>,
        frame: CodeUnits,
        method: &Method,
        params: blocks::Params,
        clock: blocks::Clock,
    ) -> Result<Self> {
        let (gpu, count) = (&device.gpu, id.len());
        let scheme = Scheme::of(method.integrator)
            .ok_or_else(|| Error::input("--integrator", "radau runs only on the CPU; use --backend cpu"))?;
        if !clock.dt.is_normal() {
            return Err(Error::input("--dt", "it is over 1e38 times longer or shorter than an orbit"));
        }
        let mut resident = Resident::blank(gpu, id, frame)?;
        let contacts =
            method.contacts.as_ref().map(|setup| ContactSolver::new(gpu, setup, frame, count)).transpose()?;
        if contacts.is_some() {
            resident.buffers.insert("radius", Storage::new::<f32>(gpu, count)?);
        }
        let mut buffers = resident.buffers.clone();
        buffers.extend([
            ("trial", Storage::new::<Vec4>(gpu, count)?),
            ("trial_low", Storage::new::<UVec2>(gpu, count)?),
            ("field", Storage::new::<Vec4>(gpu, count)?),
            ("exported", Storage::new::<Vec4>(gpu, observe::export_vectors(count))?),
            ("goal", Storage::new::<blocks::Goal>(gpu, 1)?),
            ("signals", Storage::new::<blocks::Signals>(gpu, 1)?),
        ]);
        buffers.extend(contacts.iter().flat_map(|contacts| contacts.buffers.clone()));
        buffers["params"].write(gpu, 0, &[params]);
        buffers["clock"].write(gpu, 0, &[clock]);
        let solver = match method.tree_accuracy {
            _ if method.g == 0.0 => Solver::None,
            None => Solver::Direct(DirectSum::new(gpu, &buffers, count, device.tuning)?),
            Some(accuracy) => Solver::Tree(Tree::new(gpu, &buffers, count, accuracy, device.tuning)?),
        };
        let of_contacts = contacts.as_ref().map_or(context! { contacts => false }, ContactSolver::context);
        let rules = context! { scheme, rule => StepRule::new(method), fixed => method.dt.is_some(), ..of_contacts };
        Ok(Self {
            gpu: gpu.clone(),
            device: device.clone(),
            method: method.clone(),
            program: Program::new(gpu, &buffers, count, (&solver, contacts.as_ref()), &rules)?,
            conveyor: SubmissionQueue::new(gpu, &buffers, device.slice),
            resident,
            buffers,
            solver,
            contacts,
            rules,
            params,
            status: blocks::Status { clock, ..Default::default() },
            steps: 0,
            goal: blocks::Goal::default(),
            previewed: None,
            collisions: Vec::new(),
            collisions_read: clock.events,
            spent_by_ghosts: 0.0,
        })
    }
}
