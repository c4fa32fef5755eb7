//! Times whole runs on own steps, where the cost is in how few forces they need as much as in each force.

use crate::model::{Backend, Result};
use crate::physics::gpu::DeviceContext;
use crate::platform::Instant;
use crate::scene::Scene;
use crate::simulation::{Hardware, Simulation};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WholeRun {
    pub name: String,
    pub bodies: u64,
    /// In the scene's units.
    pub simulated_time: f64,
    pub seconds: f64,
    pub steps: u64,
    pub force_evaluations: u64,
    pub energy_drift: f64,
}

/// A galaxy of several softening lengths on the tree, and unsoftened stars by the Hermite scheme.
pub fn whole_runs(device: &DeviceContext) -> Result<Vec<WholeRun>> {
    let (galaxy, stars) = if device.gpu.is_software() { (50_000, 4096) } else { (1_000_000, 16_384) };
    let runs = [("galaxy", "spiral", galaxy, None, 1.0 / 128.0), ("hermite", "plummer", stars, Some(0.0), 0.125)];
    let time = |(name, scene, bodies, softening, span): (&str, &str, u64, Option<f64>, f64)| {
        let state = Scene::load(scene)?.with_bodies(bodies).with_physics(None, None, softening).build()?;
        let mut simulation = Simulation::new(state, Hardware { device: Some(device.clone()), ..Backend::Gpu.into() })?;
        let start = simulation.totals()?;
        // The warm-up compiles the kernels, and lets the steps grow to their lengths.
        simulation.run_until(0.5 * span)?;
        let steps = simulation.steps();
        let evaluations = simulation.force_evaluations();
        let began = Instant::now();
        simulation.run_until(1.5 * span)?;
        Ok(WholeRun {
            seconds: began.elapsed().as_secs_f64(),
            name: name.to_owned(),
            bodies,
            simulated_time: span,
            steps: simulation.steps() - steps,
            force_evaluations: simulation.force_evaluations() - evaluations,
            energy_drift: simulation.totals()?.drift_since(&start).energy,
        })
    };
    runs.into_iter().map(time).collect()
}
