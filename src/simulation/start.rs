//! Starts an engine for a state, or says how many bodies would have fitted.

use super::choices::{Hardware, method};
use crate::gpu::{Gpu, Storage};
use crate::model::{Backend, Bodies, Checkpoint, Error, Integrator, Result, State, check_memory};
use crate::physics::gpu::{DeviceContext, GpuEngine};
use crate::physics::{Engine, Method, cpu};

/// The CPU's integrator and its scratch copy, in bytes for one body.
const CPU_BYTES_EACH: u64 = 500;

pub struct Running {
    pub engine: Box<dyn Engine>,
    pub method: Method,
    pub gpu: Option<Gpu>,
    lineage: u64,
}

/// Names the run that a saved state came from: the fingerprint of the state that it began with.
pub fn lineage(state: &State) -> Option<u64> {
    state.checkpoint.as_ref().filter(|checkpoint| checkpoint.fingerprint == state.fingerprint())?.noted("lineage").ok()
}

impl Running {
    pub fn save(&mut self) -> Result<Checkpoint> {
        let mut checkpoint = self.engine.save()?;
        checkpoint.note("method", &self.method);
        checkpoint.note("lineage", self.lineage);
        checkpoint.note("on_gpu", self.gpu.is_some());
        Ok(checkpoint)
    }
}

pub fn start(state: &mut State, hardware: &mut Hardware) -> Result<Running> {
    state.validate()?;
    let checkpoint = state.checkpoint.take().filter(|checkpoint| checkpoint.fingerprint == state.fingerprint());
    if let Some(running) = checkpoint.map(|checkpoint| resume(&checkpoint, state, hardware)).transpose()?.flatten() {
        return Ok(running);
    }
    state.check_room_to_move()?;
    let device = hardware.choose(state)?;
    let (method, bodies) = (method(state, device.as_ref()), &state.bodies);
    if method.integrator == Integrator::Radau && method.contacts.as_ref().is_some_and(|contacts| contacts.flights) {
        return Err(Error::input("--integrator", "radau has no bounces, walls, drag or uniform gravity; use leapfrog"));
    }
    // Adding a body later must not change the force between the others.
    state.settings.softening = Some(method.softening);
    let engine: Box<dyn Engine> = match &device {
        Some(device) => Box::new(gpu_engine(device, bodies, state.time, &method)?),
        None => {
            check_room(bodies, CPU_BYTES_EACH)?;
            cpu::engine(bodies, state.time, &method)?
        }
    };
    Ok(Running { engine, method, gpu: device.map(|device| device.gpu), lineage: state.fingerprint() })
}

/// `None` if the checkpoint's back end is not the one asked for, or is not there.
fn resume(checkpoint: &Checkpoint, state: &State, hardware: &mut Hardware) -> Result<Option<Running>> {
    let (method, on_gpu): (Method, bool) = (checkpoint.noted("method")?, checkpoint.noted("on_gpu")?);
    let lineage = checkpoint.noted("lineage")?;
    if !method.is_sound() {
        return Err(Checkpoint::damaged("method"));
    }
    if hardware.backend == if on_gpu { Backend::Cpu } else { Backend::Gpu } {
        return Ok(None);
    }
    if !on_gpu {
        return Ok(Some(Running { engine: cpu::resume(checkpoint, &method)?, method, gpu: None, lineage }));
    }
    let Some(device) = hardware.open(false)? else { return Ok(None) };
    let engine = with_room(&device, &state.bodies, &method, || GpuEngine::resume(&device, checkpoint, &method))?;
    Ok(Some(Running { engine: Box::new(engine), method, gpu: Some(device.gpu), lineage }))
}

fn check_room(bodies: &Bodies, more_each: u64) -> Result<()> {
    let count = bodies.len() as u64;
    check_memory(count, Bodies::BYTES_EACH + more_each, count * Bodies::BYTES_EACH)
}

pub fn gpu_engine(device: &DeviceContext, bodies: &Bodies, time: f64, method: &Method) -> Result<GpuEngine> {
    with_room(device, bodies, method, || GpuEngine::new(device, bodies, time, method))
}

fn with_room(
    device: &DeviceContext,
    bodies: &Bodies,
    method: &Method,
    make: impl Fn() -> Result<GpuEngine>,
) -> Result<GpuEngine> {
    let (asked, each) = (bodies.len() as u64, GpuEngine::bytes_each(method));
    if device.gpu.shares_memory() {
        check_room(bodies, each)?;
    }
    make().map_err(|error| match error {
        Error::DeviceFull => Error::TooManyBodies {
            asked,
            fit: (grantable_bytes(&device.gpu, asked * each) / each).min(asked * 3 / 4),
            memory: format!("the memory of {}", device.gpu.info.name),
        },
        other => other,
    })
}

/// No API says how much memory is free, so this asks until it is refused.
fn grantable_bytes(gpu: &Gpu, wanted: u64) -> u64 {
    const PIECE: u64 = 1 << 27;
    gpu.finish().ok();
    let pieces = (0..wanted.div_ceil(PIECE)).map_while(|_| Storage::new::<u8>(gpu, PIECE as usize).ok());
    pieces.collect::<Vec<_>>().len() as u64 * PIECE
}
