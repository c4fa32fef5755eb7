//! Times a whole job as a user runs it, where the host's work round a step shows.

use super::case::Stage;
use crate::model::{Backend, Error, Result};
use crate::physics::gpu::DeviceContext;
use crate::platform::Instant;
use crate::scene::Scene;
use crate::simulation::{Hardware, Simulation};
use serde::{Deserialize, Serialize};

/// In galactic units, about 100,000 years.
const STEP: f64 = 1e-4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub bodies: u64,
    /// By the wall clock.
    pub stages: Vec<Stage>,
}

impl Job {
    fn stage<T>(&mut self, name: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let began = Instant::now();
        let outcome = work();
        self.stages.push(Stage { name: name.to_owned(), seconds: began.elapsed().as_secs_f64() });
        outcome
    }

    pub fn seconds(&self) -> f64 {
        self.stages.iter().map(|stage| stage.seconds).sum()
    }
}

/// Generates a galaxy and writes it, reads that back, takes a step, and saves the result. The files are temporary.
pub fn whole_job(device: &DeviceContext, bodies: u64) -> Result<Job> {
    let folder = tempfile::tempdir().map_err(Error::file(&std::env::temp_dir()))?;
    let path = folder.path().join("galaxy.hdf5");
    let mut job = Job { bodies, stages: Vec::new() };
    let generated = job.stage("generate", || Scene::load("spiral")?.with_bodies(bodies).build())?;
    job.stage("write", || crate::io::write(&path, &generated))?;
    drop(generated);
    let mut state = job.stage("read", || crate::io::read(&path))?;
    state.settings.dt = Some(STEP);
    let hardware = Hardware { device: Some(device.clone()), ..Backend::Gpu.into() };
    let mut simulation = job.stage("start", || Simulation::new(state, hardware))?;
    job.stage("step", || simulation.run_steps(1))?;
    job.stage("read back", || simulation.state().map(drop))?;
    job.stage("save", || simulation.save(&path))?;
    Ok(job)
}
