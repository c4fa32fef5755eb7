//! Starts an engine for a state, or says how many bodies would have fitted.

use super::choices::{Hardware, method};
use crate::gpu::{Gpu, Storage};
use crate::model::{Bodies, Error, Result, State, check_memory};
use crate::physics::gpu::{GpuEngine, Host};
use crate::physics::{Engine, Method, cpu};

/// The CPU's integrator and its scratch copy, in bytes for one body.
const CPU_BYTES_EACH: u64 = 500;

pub struct Running {
    pub engine: Box<dyn Engine>,
    pub method: Method,
    pub gpu: Option<Gpu>,
}

pub fn start(state: &mut State, hardware: &mut Hardware) -> Result<Running> {
    state.settings.validate()?;
    let host = hardware.choose(state)?;
    let (method, bodies) = (method(state, host.as_ref()), &state.bodies);
    // Adding a body later must not change the force between the others.
    state.settings.softening = Some(method.softening);
    let engine: Box<dyn Engine> = match &host {
        Some(host) => Box::new(gpu_engine(host, bodies, state.time, &method)?),
        None => {
            check_room(bodies, CPU_BYTES_EACH)?;
            cpu::engine(bodies, state.time, &method)
        }
    };
    let gpu = host.map(|host| host.gpu);
    Ok(Running { engine, method, gpu })
}

fn check_room(bodies: &Bodies, more_each: u64) -> Result<()> {
    let count = bodies.len() as u64;
    check_memory(count, Bodies::BYTES_EACH + more_each, count * Bodies::BYTES_EACH)
}

pub fn gpu_engine(host: &Host, bodies: &Bodies, time: f64, method: &Method) -> Result<GpuEngine> {
    let (asked, each) = (bodies.len() as u64, GpuEngine::bytes_each(method));
    if host.gpu.shares_memory() {
        check_room(bodies, each)?;
    }
    GpuEngine::new(host, bodies, time, method).map_err(|error| match error {
        Error::DeviceFull => Error::TooManyBodies {
            asked,
            fit: (grantable_bytes(&host.gpu, asked * each) / each).min(asked * 3 / 4),
            memory: format!("the memory of {}", host.gpu.info.name),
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
