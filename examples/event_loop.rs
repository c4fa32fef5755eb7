//! Drives a simulation without ever waiting for it, as a program with an event loop must.

use holmberg::{Backend, Result, Scene, Simulation, Target, Task};
use std::time::{Duration, Instant};

fn main() -> Result<()> {
    let mut simulation = Simulation::begin(Scene::load("spiral")?.with_bodies(10_000).build()?, Backend::Auto)?;
    let (start, mut turns) = (Instant::now(), 0);
    for task in [Task::Advance(Target::Steps(20)), Task::ReadState] {
        simulation.submit(task)?;
        while simulation.poll(start.elapsed())?.is_pending() {
            // The program's other work goes here.
            std::thread::sleep(Duration::from_millis(1));
            turns += 1;
        }
    }
    let state = simulation.last_state();
    println!("at t = {}, after {turns} turns of the loop", state.units().show_time(state.time));
    Ok(())
}
