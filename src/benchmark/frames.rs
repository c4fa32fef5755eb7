//! Times drawing, and finds how many bodies an adapter shows smoothly.

#[cfg(feature = "window")]
use super::case::time_steps;
use super::standard_system;
use crate::film::{OffscreenRenderer, SimulationView};
use crate::gpu::Gpu;
use crate::model::{Backend, Error, Gravity, Result, State};
use crate::physics::gpu::{DeviceContext, DeviceCopy};
use crate::platform::Instant;
use crate::render::{FrameData, RenderScene, Shot, Trails};
use crate::simulation::{Hardware, Simulation};
#[cfg(feature = "window")]
use crate::simulation::{gpu_engine, method_for_whole_steps};
use glam::UVec2;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const FULL_HD: UVec2 = UVec2::new(1920, 1080);
const FRAME_SECONDS: f64 = 1.0 / 60.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Frames {
    pub bodies: u64,
    pub size: UVec2,
    pub seconds_per_frame: f64,
    pub spread: f64,
}

/// The median seconds that `work` takes after a warm-up, and the spread as a share of that.
fn timed(gpu: &Gpu, mut work: impl FnMut() -> Result<()>) -> Result<(f64, f64)> {
    let mut time = |repeats: u32| {
        let start = Instant::now();
        (0..repeats)
            .try_for_each(|_| work())
            .and_then(|()| gpu.finish())
            .map(|()| start.elapsed().as_secs_f64() / f64::from(repeats))
    };
    time(2)?;
    let repeats = (0.1 / time(2)?).ceil() as u32;
    let mut times = (0..5).map(|_| time(repeats)).collect::<Result<Vec<f64>>>()?;
    times.sort_by(f64::total_cmp);
    Ok((times[2], (times[4] - times[0]) / times[2]))
}

fn galaxy(bodies: u64) -> Result<State> {
    let mut state = standard_system(Gravity::Tree, bodies)?;
    state.settings.gravity = Gravity::Auto;
    Ok(state)
}

/// The spiral as a window shows it, with its halo hidden. A slow adapter is spared the larger one.
pub fn drawing(gpu: &Gpu) -> Result<Vec<Frames>> {
    let measure = |bodies: u64, size: UVec2| {
        let state = galaxy(bodies)?;
        let copy = DeviceCopy::new(gpu, &state)?;
        copy.write(&state.bodies, &[])?;
        let scene = RenderScene::new(gpu, &copy.view, &state)?;
        let frame_data = FrameData {
            trails: Trails::new(gpu, &scene, &state, None)?,
            scene: Arc::new(scene),
            upload: None,
            stepped_to: 0.0,
        };
        let mut renderer = OffscreenRenderer::new(gpu, size)?;
        let shot = Shot::new(size, state.camera(), 0.0);
        let (seconds_per_frame, spread) = timed(gpu, || renderer.draw(&frame_data, &shot))?;
        Ok(Frames { bodies, size, seconds_per_frame, spread })
    };
    let first = measure(1_000_000, UVec2::new(1280, 720))?;
    match (first.seconds_per_frame < 0.02).then(|| measure(10_000_000, FULL_HD)) {
        None | Some(Err(Error::DeviceFull | Error::TooManyBodies { .. })) => Ok(vec![first]),
        Some(second) => Ok(vec![first, second?]),
    }
}

/// Two digits of `bodies`, rounded down.
fn round(bodies: f64) -> u64 {
    let unit = 10f64.powf(bodies.log10().floor() - 1.0);
    ((bodies / unit).floor() * unit) as u64
}

pub fn bodies_at_60_fps(device: &DeviceContext) -> Result<Option<u64>> {
    let mut bodies = if device.gpu.is_software() { 1000 } else { 100_000 };
    let mut best = None;
    let mut renderer = OffscreenRenderer::new(&device.gpu, FULL_HD)?;
    for _ in 0..5 {
        let state = galaxy(bodies)?;
        let shot = Shot::new(FULL_HD, state.camera(), 0.0);
        let mut view = SimulationView::new(
            Simulation::new(state, Hardware { device: Some(device.clone()), ..Backend::Gpu.into() })?,
            &device.gpu,
        )?;
        let (frame_data, _) = view.present(&[])?;
        let (seconds, _) =
            timed(&device.gpu, || view.simulation.run_steps(1).and_then(|()| renderer.draw(&frame_data, &shot)))?;
        best = best.max((seconds <= FRAME_SECONDS).then_some(bodies));
        let next = round(bodies as f64 * (0.98 * FRAME_SECONDS / seconds).min(8.0)).max(1000);
        if std::mem::replace(&mut bodies, next) == next {
            break;
        }
    }
    Ok(best)
}

/// How many bodies a galaxy scene can have and still play smoothly. It takes a second or two.
#[cfg(feature = "window")]
pub fn smooth_bodies(device: &DeviceContext) -> Result<u64> {
    const STEP_SECONDS: f64 = 0.012;
    const BODIES: [f64; 2] = [8000.0, 3e6];
    if device.gpu.is_software() {
        // A browser's software adapter is some fifty times slower than lavapipe.
        return Ok(if crate::platform::IS_BROWSER { 800 } else { 6000 });
    }
    let mut bodies = 100_000;
    for _ in 0..2 {
        let state = galaxy(bodies)?;
        let mut engine = gpu_engine(device, &state.bodies, 0.0, &method_for_whole_steps(&state, device))?;
        time_steps(&mut engine, 2)?;
        bodies =
            round((bodies as f64 * (STEP_SECONDS / time_steps(&mut engine, 4)?).min(6.0)).clamp(BODIES[0], BODIES[1]));
    }
    Ok(bodies)
}
