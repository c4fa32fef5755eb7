//! Times a whole frame of a galaxy merger: `cargo bench --bench frame -- [BODIES]`.

use glam::UVec2;
use holmberg::film::{OffscreenRenderer, SimulationView};
use holmberg::gpu::Gpu;
use holmberg::physics::gpu::DeviceContext;
use holmberg::render::Shot;
use holmberg::simulation::Hardware;
use holmberg::{Backend, Result, Scene, Simulation};
use std::time::Instant;

const SIZE: UVec2 = UVec2::new(1280, 720);

fn report(gpu: &Gpu, name: &str, mut work: impl FnMut() -> Result<()>) -> Result<()> {
    let mut time = |_| {
        let start = Instant::now();
        work().and_then(|()| gpu.finish()).map(|()| start.elapsed().as_secs_f64())
    };
    let mut times = (0..11).map(&mut time).collect::<Result<Vec<f64>>>()?;
    times.sort_by(f64::total_cmp);
    println!("{name:<8} median {:8.2} ms, best {:8.2} ms", 1e3 * times[5], 1e3 * times[0]);
    Ok(())
}

fn main() -> Result<()> {
    let bodies = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(100_000);
    let (gpu, state) = (Gpu::open(None)?, Scene::load("antennae")?.with_bodies(bodies).build()?);
    let (shot, hardware) = (
        Shot::new(SIZE, state.camera(), 0.0),
        Hardware { device: Some(DeviceContext::new(&gpu)), ..Backend::Gpu.into() },
    );
    let (mut view, mut renderer) =
        (SimulationView::new(Simulation::new(state, hardware)?, &gpu)?, OffscreenRenderer::new(&gpu, SIZE)?);
    let (frame_data, _) = view.present(&[])?;
    println!("{bodies} bodies on {}", gpu.name());
    report(&gpu, "draw", || renderer.draw(&frame_data, &shot))?;
    report(&gpu, "sample", || view.present(&[]).map(drop))?;
    report(&gpu, "step", || view.simulation.run_steps(1))
}
