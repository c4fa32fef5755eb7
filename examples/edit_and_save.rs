//! Drops a heavy body into a running cluster, saves the run, and goes on from the file.

use holmberg::{Backend, Body, Result, Scene, Simulation};

fn main() -> Result<()> {
    let mut simulation = Simulation::new(Scene::load("plummer")?.with_bodies(4000).build()?, Backend::Auto)?;
    simulation.run_until(0.5)?;
    let intruder = simulation.add(Body::new(0.05).at([3.0, 0.0, 0.0]).named("Intruder"))?;
    simulation.run_until(1.0)?;

    let path = std::env::temp_dir().join(format!("holmberg-example-{}.hdf5", std::process::id()));
    holmberg::write(&path, simulation.resumable_state()?)?;
    let mut resumed = Simulation::new(holmberg::read(&path)?, Backend::Auto)?;
    std::fs::remove_file(&path).ok();
    resumed.run_until(2.0)?;

    let bodies = &resumed.state()?.bodies;
    bodies.slot(intruder).inspect(|&slot| println!("the intruder is at {:.3}", bodies.position[slot]));
    Ok(())
}
