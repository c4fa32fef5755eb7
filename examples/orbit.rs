//! A planet round a star, built body by body: `cargo run --release --example orbit`.

use holmberg::{Backend, Bodies, Body, Result, Simulation, State, Units};

fn main() -> Result<()> {
    let speed = Units::Solar.g().sqrt();
    let bodies: Bodies = [Body::new(1.0).named("Sun"), Body::new(3e-6).at([1.0, 0.0, 0.0]).moving([0.0, speed, 0.0])]
        .into_iter()
        .collect();
    let mut state = State::new(bodies);
    state.settings.units = Some(Units::Solar);

    let mut simulation = Simulation::new(state, Backend::Auto)?;
    for day in [91.0, 183.0, 274.0, 365.0] {
        simulation.run_until(day)?;
        println!("day {day}: {:.4} au", simulation.state()?.bodies.position[1]);
    }
    Ok(())
}
