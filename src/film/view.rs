//! A simulation with all that is needed to draw it.

use super::hosted::Hosted;
use crate::gpu::Gpu;
use crate::model::{BodyId, Result};
use crate::platform::Instant;
use crate::render::{FrameData, RenderScene, Sample, SampleReader, TrailRecorder, Trails};
use crate::simulation::{Simulation, Target};
use std::borrow::BorrowMut;
use std::sync::Arc;

/// Where the bodies that are drawn live.
#[allow(clippy::large_enum_variant, reason = "a view has only one")]
enum Home {
    Device(Box<(SampleReader, TrailRecorder)>),
    Host(Hosted),
}

/// It owns its simulation, or borrows one for a single picture.
pub struct SimulationView<S = Simulation> {
    pub simulation: S,
    gpu: Gpu,
    frame_data: FrameData,
    home: Home,
    /// The simulation's, when the view was made.
    revision: u64,
}

impl<S: BorrowMut<Simulation>> SimulationView<S> {
    /// If a device moves the bodies, `gpu` must be that one.
    pub fn new(mut simulation: S, gpu: &Gpu) -> Result<Self> {
        let (frame_data, home) = Self::prepare(simulation.borrow_mut(), gpu, None)?;
        Ok(Self { revision: simulation.borrow().revision(), simulation, gpu: gpu.clone(), frame_data, home })
    }

    fn prepare(simulation: &mut Simulation, gpu: &Gpu, earlier: Option<&Trails>) -> Result<(FrameData, Home)> {
        simulation.settle()?;
        let state = simulation.last_state();
        let Some(view) = simulation.view() else {
            return Hosted::new(gpu, state, earlier).map(|(frame_data, hosted)| (frame_data, Home::Host(hosted)));
        };
        let scene = RenderScene::new(gpu, &view, state)?;
        let trails = Trails::new(gpu, &scene, state, earlier)?;
        let home = Home::Device(Box::new((SampleReader::new(gpu, &scene)?, TrailRecorder::new(gpu, &scene, &trails)?)));
        Ok((FrameData { scene: Arc::new(scene), trails, upload: None, stepped_to: state.time }, home))
    }

    /// Call after an edit. Bodies keep their trails, but for those that `jumped`.
    pub fn refresh(&mut self, jumped: impl Fn(BodyId) -> bool) -> Result<()> {
        self.frame_data.trails.forget(jumped);
        self.revision = self.simulation.borrow().revision();
        (self.frame_data, self.home) =
            Self::prepare(self.simulation.borrow_mut(), &self.gpu, Some(&self.frame_data.trails))?;
        Ok(())
    }

    fn keep_up(&mut self) -> Result<()> {
        if self.revision == self.simulation.borrow().revision() { Ok(()) } else { self.refresh(|_| false) }
    }

    /// What to draw now. The sample has the named bodies, those `wanted`, and an even share of the rest.
    pub fn present(&mut self, wanted: &[BodyId]) -> Result<(FrameData, Sample)> {
        self.keep_up()?;
        let mut accelerations = Vec::new();
        if let Home::Host(hosted) = &self.home {
            accelerations = self.simulation.borrow_mut().observe(false, |body| body.acceleration)?;
            if !hosted.holds(&self.simulation.borrow().last_state().bodies) {
                self.refresh(|_| false)?;
            }
        }
        let scene = &self.frame_data.scene;
        let bodies = &self.simulation.borrow().last_state().bodies;
        let time = self.simulation.borrow().time();
        match &mut self.home {
            Home::Host(hosted) => Ok(hosted.present(&self.frame_data, (bodies, time), accelerations, wanted)),
            Home::Device(readers) => {
                let ids = Sample::ids(&bodies.id, scene.notable.iter().chain(wanted).copied());
                Ok((
                    FrameData { stepped_to: self.simulation.borrow().stepped_to(), ..self.frame_data.clone() },
                    readers.0.take(scene, &ids, time)?,
                ))
            }
        }
    }
}

impl SimulationView {
    /// Shows the same run from another time. Going back keeps what the trails have from before then.
    #[cfg(feature = "window")]
    pub fn replace(&mut self, simulation: Simulation) -> Result<()> {
        let goes_back = simulation.direction() * (simulation.time() - self.simulation.time()) <= 0.0;
        self.frame_data.trails.go_to(simulation.time());
        self.simulation = simulation;
        self.refresh(|_| !goes_back)
    }

    /// As [`Simulation::advance`], sampling the trails on the way.
    pub fn advance(&mut self, target: Target, deadline: Instant) -> Result<bool> {
        loop {
            let sample = self.frame_data.trails.next_sample(self.simulation.time(), target.time());
            if !self
                .simulation
                .advance(sample.map_or(target, |(_, time)| self.simulation.sooner(target, time)), deadline)?
            {
                return Ok(false);
            }
            match sample {
                Some((number, time)) if self.simulation.has_reached(Target::Time(time)) => {
                    self.sample_trails(number, time)?
                }
                _ => return Ok(true),
            }
            if Instant::now() >= deadline {
                return Ok(false);
            }
        }
    }

    fn sample_trails(&mut self, number: i64, time: f64) -> Result<()> {
        self.keep_up()?;
        let FrameData { scene, trails, .. } = &mut self.frame_data;
        match &mut self.home {
            Home::Device(readers) => readers.1.record(scene, trails, number, time),
            Home::Host(_) => {
                self.simulation.state().map(|state| Hosted::sample_trails(&self.gpu, trails, number, &state.bodies))
            }
        }
    }
}
