//! Checks of the contact kernels and of drawing.

use super::Verifier;
use crate::model::{Backend, Collisions, Result, State};
use crate::scene::Scene;
use crate::simulation::Simulation;

/// Balls of two sizes in a room with a box, with friction and drag.
const ROOM: &str = "
physics = { G = 0, uniform_gravity = [0, 0, -10], drag = 0.2, restitution = 0.8, dt = 0.01 }
scatter = [
    { bodies = 590, min = [0, 0, 2.2], max = [10, 10, 8], radius = [0.02, 0.12], speed = [0, 6] },
    { bodies = 10, min = [0, 0, 8], max = [10, 10, 10], radius = [0.3, 0.6], speed = [0, 6] },
]
box = [{ min = [3, 3, 0], max = [7, 7, 2], restitution = 0.6, friction = 0.2 }]
wall = [
    { normal = [0, 0, 1], restitution = 0.7, friction = 0.3 },
    { normal = [1, 0, 0] },
    { normal = [-1, 0, 0.3], point = [10, 0, 0] },
]";

/// The gap between two runs' bodies that the share `below` of them stay under. Other survivors make it infinite.
fn gap(found: &State, exact: &State, below: f64) -> f64 {
    let found = &found.bodies;
    let exact = &exact.bodies;
    let apart = |slot: usize| {
        let size = (found.mass[slot] / exact.mass[slot] - 1.0).abs() + (found.radius[slot] - exact.radius[slot]).abs();
        found.position[slot].distance(exact.position[slot]) + size
    };
    if found.id == exact.id { found.quantile(below, apart) } else { f64::INFINITY }
}

impl Verifier<'_> {
    pub fn contacts(&mut self) -> Result<()> {
        // A graze may come out either way, so the worst few bounces are left out.
        for (collisions, below) in [(Collisions::None, 1.0), (Collisions::Merge, 1.0), (Collisions::Bounce, 0.97)] {
            let mut start = Scene::parse(ROOM, "a check")?.build()?;
            start.settings.collisions = collisions;
            let mut gpu = self.start(start.clone())?;
            let mut cpu = Simulation::new(start, Backend::Cpu)?;
            let before = gpu.totals()?;
            gpu.run_until(0.605)?;
            cpu.run_until(0.605)?;
            let title = format!("obstacles, collisions {collisions:?}").to_lowercase();
            self.check(format!("{title}: gap from the CPU"), gap(gpu.state()?, cpu.state()?, below), 1e-3);
            self.check(
                format!("{title}: energy unaccounted for"),
                gpu.totals()?.drift_since(&before).energy.abs(),
                1e-4,
            );
        }
        Ok(())
    }
}
