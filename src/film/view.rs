//! A simulation with all that is needed to draw it.

use crate::gpu::Gpu;
use crate::model::{BodyId, Result};
use crate::physics::gpu::{CodeUnits, Mirror, Resident};
use crate::render::{FrameData, RenderScene, Sample, SampleReader, SampledBody, TrailRecorder, Trails};
use crate::simulation::{Simulation, Target};
use glam::DVec3;
use std::sync::Arc;
use std::time::Instant;

pub struct SimulationView {
    pub simulation: Simulation,
    gpu: Gpu,
    frame_data: FrameData,
    /// For bodies that live on the device. Those that the CPU moves are copied there.
    on_device: Option<(SampleReader, TrailRecorder)>,
}

impl SimulationView {
    /// If a device moves the bodies, `gpu` must be that one.
    pub fn new(simulation: Simulation, gpu: &Gpu) -> Result<Self> {
        let (frame_data, on_device) = Self::dress(&simulation, gpu, None)?;
        Ok(Self { simulation, gpu: gpu.clone(), frame_data, on_device })
    }

    fn dress(
        simulation: &Simulation,
        gpu: &Gpu,
        earlier: Option<&Trails>,
    ) -> Result<(FrameData, Option<(SampleReader, TrailRecorder)>)> {
        let state = simulation.last_state();
        let scene = match simulation.resident() {
            Some(resident) => RenderScene::new(gpu, resident, state)?,
            None => {
                let frame = CodeUnits::fitting(
                    &state.bodies,
                    (simulation.method().g, state.world.uniform_gravity.length()),
                    0.0,
                    state.time,
                );
                RenderScene::new(gpu, &Resident::blank(gpu, state.bodies.id.as_slice().into(), frame)?, state)?
            }
        };
        let trails = Trails::new(gpu, &scene, state, earlier)?;
        let on_device = match simulation.resident() {
            Some(_) => Some((SampleReader::new(gpu, &scene)?, TrailRecorder::new(gpu, &scene, &trails)?)),
            None => None,
        };
        Ok((FrameData { scene: Arc::new(scene), trails, mirror: None, stepped_to: state.time }, on_device))
    }

    /// Call after an edit. Bodies keep their trails, but for those that `jumped`.
    pub fn refresh(&mut self, jumped: impl Fn(BodyId) -> bool) -> Result<()> {
        self.frame_data.trails.forget(jumped);
        (self.frame_data, self.on_device) = Self::dress(&self.simulation, &self.gpu, Some(&self.frame_data.trails))?;
        Ok(())
    }

    /// Mergers change the slots.
    fn keep_up(&mut self) -> Result<()> {
        let staged = &self.frame_data.scene.resident;
        let current = match self.simulation.resident() {
            Some(resident) => Arc::ptr_eq(&resident.id, &staged.id),
            None => self.simulation.last_state().bodies.id == *staged.id,
        };
        if current { Ok(()) } else { self.refresh(|_| false) }
    }

    /// As [`Simulation::advance`], sampling the trails on the way.
    pub fn advance(&mut self, target: Target, deadline: Instant) -> Result<bool> {
        loop {
            let sample = self.frame_data.trails.next_sample(self.simulation.time(), target.time());
            if !self.simulation.advance(sample.map_or(target, |(_, time)| target.or_time(time)), deadline)? {
                return Ok(false);
            }
            match sample {
                Some((number, time)) if self.simulation.time() >= time => self.sample(number, time)?,
                _ => return Ok(true),
            }
            if Instant::now() >= deadline {
                return Ok(false);
            }
        }
    }

    fn sample(&mut self, number: i64, time: f64) -> Result<()> {
        if self.simulation.resident().is_some() {
            self.keep_up()?;
        }
        if let Some((_, recorder)) = &mut self.on_device {
            return recorder.record(&self.frame_data.scene, &mut self.frame_data.trails, number, time);
        }
        let bodies = &self.simulation.state()?.bodies;
        let motion = |id| bodies.slot(id).map(|slot| (bodies.position[slot], bodies.velocity[slot]));
        self.frame_data.trails.write(&self.gpu, number, motion);
        Ok(())
    }

    /// What to draw now. The sample has the named bodies, those `wanted`, and a sample.
    pub fn present(&mut self, wanted: &[BodyId]) -> Result<(FrameData, Sample)> {
        let mut pulls: Vec<DVec3> = Vec::new();
        if self.on_device.is_none() {
            self.simulation.observe(|_, body| pulls.push(body.acceleration))?;
        }
        self.keep_up()?;
        let (scene, time) = (&self.frame_data.scene, self.simulation.time());
        let ids = scene.notable.iter().chain(wanted);
        let slots = Sample::slots(scene.resident.count, ids.filter_map(|&id| scene.resident.slot(id)));
        if let Some((sampler, _)) = &mut self.on_device {
            return Ok((
                FrameData { stepped_to: self.simulation.stepped_to(), ..self.frame_data.clone() },
                sampler.take(scene, &slots, time)?,
            ));
        }
        let bodies = &self.simulation.last_state().bodies;
        let mirror = Some(Arc::new(Mirror::new(&scene.resident.frame, bodies, &pulls, time)));
        let seen = |slot: usize| SampledBody {
            id: bodies.id[slot],
            mass: bodies.mass[slot],
            radius: bodies.radius[slot],
            position: bodies.position[slot],
            velocity: bodies.velocity[slot],
            acceleration: pulls[slot],
            dark: bodies.group_of(slot).dark,
        };
        Ok((
            FrameData { mirror, ..self.frame_data.clone() },
            Sample { time, bodies: slots.into_iter().map(seen).collect() },
        ))
    }
}
