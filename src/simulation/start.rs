//! Starts an engine for a state, or says how many bodies would have fitted.

use super::choices::check_method;
use super::features::Features;
use super::{Hardware, settle_softening};
use crate::gpu::{Array, Gpu};
use crate::model::{Backend, Bodies, Checkpoint, Error, Integrator, Result, State, check_memory};
use crate::physics::gpu::{DeviceContext, GpuEngine};
use crate::physics::{Engine, GuidedOnCpu, GuidedOnGpu, Method, Request, complete, cpu};
use rayon::prelude::*;
use std::sync::Arc;

/// The CPU's integrator and its scratch copy, in bytes for one body.
const CPU_BYTES_EACH: u64 = 500;
/// The same for a tracer of Wisdom-Holman.
const MAP_BYTES_EACH: u64 = 200;

pub struct Running {
    pub engine: Box<dyn Engine>,
    pub method: Method,
    pub device: Option<DeviceContext>,
    pub lineage: u64,
    /// The bodies and their mass when the choices were made.
    pub chosen_for: (usize, f64),
    /// Why the state's restart block was not used, if it had one.
    pub not_resumed: Option<String>,
    /// The engine's count when it started here.
    pub first_evaluations: u64,
}

/// Names the run that a saved state came from: the fingerprint of the state that it began with.
pub fn lineage(state: &State) -> Option<u64> {
    state.checkpoint.as_ref().filter(|checkpoint| checkpoint.fingerprint == state.fingerprint())?.field("lineage").ok()
}

impl Running {
    /// Adds to an engine's checkpoint what is needed to start that engine again.
    pub fn label(&self, mut checkpoint: Checkpoint, state: &State) -> Checkpoint {
        checkpoint.put("method", &self.method);
        checkpoint.put("lineage", self.lineage);
        checkpoint.put("on_gpu", self.device.is_some());
        checkpoint.put("chosen_for", self.chosen_for);
        Checkpoint { version: Checkpoint::VERSION, fingerprint: state.fingerprint(), ..checkpoint }
    }
}

/// It does not wait: an engine on the GPU evaluates its first forces when it is polled.
pub fn start(state: &mut State, hardware: &mut Hardware) -> Result<Running> {
    state.validate()?;
    if hardware.ranks.are_several() {
        return super::on_ranks::start(state, hardware);
    }
    let lineage = lineage(state);
    let chosen_for = (state.bodies.len(), state.bodies.total_mass());
    let saved_choice = state.checkpoint.as_ref().and_then(|saved| saved.field("chosen_for").ok());
    let resumed = state
        .checkpoint
        .take()
        .filter(|_| lineage.is_some())
        .map(|saved| resume(Arc::unwrap_or_clone(saved), state, hardware));
    let not_resumed = match resumed {
        Some(Ok(Ok((engine, method, device)))) => {
            let lineage = lineage.unwrap_or_default();
            let chosen_for = saved_choice.unwrap_or(chosen_for);
            let first_evaluations = engine.clock().evaluations;
            return Ok(Running { engine, method, device, lineage, chosen_for, not_resumed: None, first_evaluations });
        }
        Some(Ok(Err(reason))) => Some(reason),
        Some(Err(damage @ Error::DamagedCheckpoint(_))) => Some(damage.to_string()),
        Some(Err(error)) => return Err(error),
        None => None,
    };
    state.check_room_to_move().and(state.check_reversible())?;
    settle_softening(state);
    let (device, method) = hardware.choose(state)?;
    check_method(state, &method)?;
    let engine = in_forward_time(state, |bodies, time| engine(device.as_ref(), bodies, Origin::Time(time), &method))?;
    Ok(Running {
        engine,
        method,
        device,
        lineage: lineage.unwrap_or_else(|| state.fingerprint()),
        chosen_for,
        not_resumed,
        first_evaluations: 0,
    })
}

/// An engine knows only forward time. Backwards, it gets the opposite of the time and of each velocity.
pub fn in_forward_time<T>(state: &mut State, make: impl FnOnce(&Bodies, f64) -> Result<T>) -> Result<T> {
    let direction = state.settings.direction();
    let turn = |bodies: &mut Bodies| {
        if direction < 0.0 {
            bodies.velocity.par_iter_mut().for_each(|velocity| *velocity = -*velocity);
        }
    };
    turn(&mut state.bodies);
    let engine = make(&state.bodies, direction * state.time);
    turn(&mut state.bodies);
    engine.map_err(|error| error.in_user_time(&state.settings))
}

pub const OTHER_RANKS: &str = "it was saved by another number of ranks";

/// What an engine starts from, besides its bodies.
#[derive(Clone, Copy)]
enum Origin<'a> {
    Time(f64),
    Saved(&'a Checkpoint),
}

fn engine(device: Option<&DeviceContext>, bodies: &Bodies, origin: Origin, method: &Method) -> Result<Box<dyn Engine>> {
    let is_map = method.integrator == Integrator::WisdomHolman;
    if let Some(device) = device.filter(|_| !is_map) {
        return with_room(device, bodies, method, || {
            Ok(match (origin, method.is_guided()) {
                (Origin::Time(time), true) => {
                    Box::new(GuidedOnGpu::new(device, bodies, time, method)?) as Box<dyn Engine>
                }
                (Origin::Saved(saved), true) => Box::new(GuidedOnGpu::resume(device, bodies, saved, method)?),
                (Origin::Time(time), false) => Box::new(GpuEngine::new(device, bodies, time, method)?),
                (Origin::Saved(saved), false) => Box::new(GpuEngine::resume(device, bodies, saved, method)?),
            })
        });
    }
    check_room(bodies, if is_map { MAP_BYTES_EACH } else { CPU_BYTES_EACH })?;
    let gpu = device.map(|device| &device.gpu);
    match (origin, method.is_guided()) {
        (Origin::Time(time), true) => Ok(Box::new(GuidedOnCpu::new(bodies, time, method)?)),
        (Origin::Saved(saved), true) => Ok(Box::new(GuidedOnCpu::resume(saved, method)?)),
        (Origin::Time(time), false) => cpu::engine(bodies, time, method, gpu),
        (Origin::Saved(saved), false) => cpu::resume(saved, method, gpu),
    }
}

type Resumed = (Box<dyn Engine>, Method, Option<DeviceContext>);

/// The inner error says why the checkpoint cannot be used here.
fn resume(
    mut checkpoint: Checkpoint,
    state: &State,
    hardware: &mut Hardware,
) -> Result<std::result::Result<Resumed, String>> {
    if checkpoint.version != Checkpoint::VERSION {
        return Ok(Err(format!("its restart block is of version {}", checkpoint.version)));
    }
    if checkpoint.fields.contains_key("ranks") {
        return Ok(Err(OTHER_RANKS.to_owned()));
    }
    let (method, on_gpu): (Method, bool) = (checkpoint.field("method")?, checkpoint.field("on_gpu")?);
    if !(method.is_sound() && Features::of_method(&method, on_gpu).combine()) {
        return Err(Checkpoint::damaged("method"));
    }
    let elsewhere = Err(format!("it was saved by a run on the {}", if on_gpu { "GPU" } else { "CPU" }));
    if hardware.backend == if on_gpu { Backend::Cpu } else { Backend::Gpu } {
        return Ok(elsewhere);
    }
    // A block of Wisdom-Holman may name a GPU that had no work.
    let is_idle = method.integrator == Integrator::WisdomHolman && !cpu::wisdom_holman::has_work_for_gpu(&state.bodies);
    let device = match on_gpu && !is_idle {
        true if hardware.open(false)?.is_none() => return Ok(elsewhere),
        true => hardware.device.clone(),
        false => None,
    };
    cpu::upgrade(&mut checkpoint, &state.bodies, &method, on_gpu)?;
    let engine = engine(device.as_ref(), &state.bodies, Origin::Saved(&checkpoint), &method)?;
    Ok(Ok((engine, method, device)))
}

fn check_room(bodies: &Bodies, more_each: u64) -> Result<()> {
    let count = bodies.len() as u64;
    check_memory(count, Bodies::BYTES_EACH + more_each, count * Bodies::BYTES_EACH)
}

/// An engine that has its first forces. It waits for the device.
pub fn gpu_engine(device: &DeviceContext, bodies: &Bodies, time: f64, method: &Method) -> Result<GpuEngine> {
    with_room(device, bodies, method, || {
        let mut engine = GpuEngine::new(device, bodies, time, method)?;
        complete(&mut engine, Request::Settle, drop).map(|()| engine)
    })
}

fn with_room<T>(
    device: &DeviceContext,
    bodies: &Bodies,
    method: &Method,
    make: impl FnOnce() -> Result<T>,
) -> Result<T> {
    if device.gpu.shares_memory() {
        check_room(bodies, GpuEngine::bytes_each(method))?;
    }
    make().map_err(|error| with_count_that_fits(error, &device.gpu, bodies.len() as u64, method))
}

/// Turns a full device into advice on the number of bodies. The engine that failed must have been dropped.
pub fn with_count_that_fits(error: Error, gpu: &Gpu, asked: u64, method: &Method) -> Error {
    let each = GpuEngine::bytes_each(method);
    match error {
        Error::DeviceFull => Error::TooManyBodies {
            asked,
            fit: (grantable_bytes(gpu, asked * each) / each).min(asked * 3 / 4),
            memory: format!("the memory of {}", gpu.info.name),
        },
        other => other,
    }
}

/// No API says how much memory is free, so this asks until it is refused.
fn grantable_bytes(gpu: &Gpu, wanted: u64) -> u64 {
    const PIECE: u64 = 1 << 27;
    gpu.flush().ok();
    let pieces = (0..wanted.div_ceil(PIECE)).map_while(|_| Array::<u32>::new(gpu, PIECE as usize / 4).ok());
    pieces.collect::<Vec<_>>().len() as u64 * PIECE
}
