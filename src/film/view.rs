//! A simulation with all that is needed to draw it.

use crate::gpu::Gpu;
use crate::model::{BodyId, Result};
use crate::physics::gpu::DeviceCopy;
use crate::render::{FrameData, RenderScene, Sample, SampleReader, SampledBody, TrailRecorder, Trails, Upload};
use crate::simulation::{Simulation, Target};
use glam::DVec3;
use std::sync::Arc;
use std::time::Instant;

/// Where the bodies that are drawn live.
enum Home {
    Device(Box<(SampleReader, TrailRecorder)>),
    /// The CPU moves them, and they are copied to the device for each frame. The copy has room for these.
    Host(DeviceCopy, Vec<BodyId>),
}

pub struct SimulationView {
    pub simulation: Simulation,
    gpu: Gpu,
    frame_data: FrameData,
    home: Home,
}

impl SimulationView {
    /// If a device moves the bodies, `gpu` must be that one.
    pub fn new(mut simulation: Simulation, gpu: &Gpu) -> Result<Self> {
        let (frame_data, home) = Self::prepare(&mut simulation, gpu, None)?;
        Ok(Self { simulation, gpu: gpu.clone(), frame_data, home })
    }

    fn prepare(simulation: &mut Simulation, gpu: &Gpu, earlier: Option<&Trails>) -> Result<(FrameData, Home)> {
        simulation.settle()?;
        let state = simulation.last_state();
        let (view, copy) = match simulation.view() {
            Some(view) => (view, None),
            None => DeviceCopy::new(gpu, state).map(|copy| (copy.view.clone(), Some(copy)))?,
        };
        let scene = RenderScene::new(gpu, &view, state)?;
        let trails = Trails::new(gpu, &scene, state, earlier)?;
        let home = match copy {
            Some(copy) => Home::Host(copy, state.bodies.id.clone()),
            None => {
                Home::Device(Box::new((SampleReader::new(gpu, &scene)?, TrailRecorder::new(gpu, &scene, &trails)?)))
            }
        };
        Ok((FrameData { scene: Arc::new(scene), trails, upload: None, stepped_to: state.time }, home))
    }

    /// Call after an edit. Bodies keep their trails, but for those that `jumped`.
    pub fn refresh(&mut self, jumped: impl Fn(BodyId) -> bool) -> Result<()> {
        self.frame_data.trails.forget(jumped);
        (self.frame_data, self.home) = Self::prepare(&mut self.simulation, &self.gpu, Some(&self.frame_data.trails))?;
        Ok(())
    }

    /// As [`Simulation::advance`], sampling the trails on the way.
    pub fn advance(&mut self, target: Target, deadline: Instant) -> Result<bool> {
        loop {
            let sample = self.frame_data.trails.next_sample(self.simulation.time(), target.time());
            if !self.simulation.advance(sample.map_or(target, |(_, time)| target.or_time(time)), deadline)? {
                return Ok(false);
            }
            match sample {
                Some((number, time)) if self.simulation.time() >= time => self.sample_trails(number, time)?,
                _ => return Ok(true),
            }
            if Instant::now() >= deadline {
                return Ok(false);
            }
        }
    }

    fn sample_trails(&mut self, number: i64, time: f64) -> Result<()> {
        if let Home::Device(readers) = &mut self.home {
            return readers.1.record(&self.frame_data.scene, &mut self.frame_data.trails, number, time);
        }
        let bodies = &self.simulation.state()?.bodies;
        let motion = |id| bodies.slot(id).map(|slot| (bodies.position[slot], bodies.velocity[slot]));
        self.frame_data.trails.write(&self.gpu, number, motion);
        Ok(())
    }

    /// What to draw now. The sample has the named bodies, those `wanted`, and an even share of the rest.
    pub fn present(&mut self, wanted: &[BodyId]) -> Result<(FrameData, Sample)> {
        let mut accelerations = Vec::new();
        if let Home::Host(_, ids) = &self.home {
            accelerations = vec![DVec3::ZERO; self.simulation.state()?.bodies.len()];
            // Mergers change the bodies that the copy was made for.
            if self.simulation.observe(false, |slot, body| accelerations[slot] = body.acceleration)?.bodies.id != *ids {
                self.refresh(|_| false)?;
            }
        }
        let (scene, bodies, time) =
            (&self.frame_data.scene, &self.simulation.last_state().bodies, self.simulation.time());
        let ids = Sample::ids(&bodies.id, scene.notable.iter().chain(wanted).copied());
        let copy = match &mut self.home {
            Home::Host(copy, _) => copy.clone(),
            Home::Device(readers) => {
                let frame_data = FrameData { stepped_to: self.simulation.stepped_to(), ..self.frame_data.clone() };
                return Ok((frame_data, readers.0.take(scene, &ids, time)?));
            }
        };
        let sampled = |slot: usize| SampledBody {
            id: bodies.id[slot],
            mass: bodies.mass[slot],
            radius: bodies.radius[slot],
            position: bodies.position[slot],
            velocity: bodies.velocity[slot],
            acceleration: accelerations[slot],
            dark: bodies.group_of(slot).dark,
        };
        let sample = Sample { time, bodies: ids.into_iter().filter_map(|id| bodies.slot(id)).map(sampled).collect() };
        let upload = Some(Arc::new(Upload { copy, bodies: bodies.clone(), accelerations }));
        Ok((FrameData { upload, ..self.frame_data.clone() }, sample))
    }
}
