//! Times a whole frame of a galaxy merger: `cargo bench --bench frame -- [BODIES]`.

use glam::UVec2;
use holmberg::film::{Photographer, Show};
use holmberg::gpu::Gpu;
use holmberg::physics::gpu::Host;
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
    let (shot, hardware) =
        (Shot::new(SIZE, state.camera(), 0.0), Hardware { host: Some(Host::new(&gpu)), ..Backend::Gpu.into() });
    let (mut show, mut photographer) =
        (Show::new(Simulation::new(state, hardware)?, &gpu)?, Photographer::new(&gpu, SIZE)?);
    let (cast, _) = show.present(&[])?;
    println!("{bodies} bodies on {}", gpu.name());
    report(&gpu, "draw", || photographer.draw(&cast, &shot))?;
    report(&gpu, "glimpse", || show.present(&[]).map(drop))?;
    report(&gpu, "step", || show.simulation.run_steps(1))
}
