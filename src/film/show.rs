//! A simulation with all that is needed to draw it.

use crate::gpu::Gpu;
use crate::model::{BodyId, Result};
use crate::physics::gpu::{Frame, Mirror, Resident};
use crate::render::{Cast, Glimpse, Glimpser, Seen, Stage, TrailRecorder, Trails};
use crate::simulation::{Simulation, Target};
use glam::DVec3;
use std::sync::Arc;
use std::time::Instant;

pub struct Show {
    pub simulation: Simulation,
    gpu: Gpu,
    cast: Cast,
    /// For bodies that live on the device. Those that the CPU moves are copied there.
    on_device: Option<(Glimpser, TrailRecorder)>,
}

impl Show {
    /// If a device moves the bodies, `gpu` must be that one.
    pub fn new(simulation: Simulation, gpu: &Gpu) -> Result<Self> {
        let (cast, on_device) = Self::dress(&simulation, gpu, None)?;
        Ok(Self { simulation, gpu: gpu.clone(), cast, on_device })
    }

    fn dress(
        simulation: &Simulation,
        gpu: &Gpu,
        earlier: Option<&Trails>,
    ) -> Result<(Cast, Option<(Glimpser, TrailRecorder)>)> {
        let state = simulation.last_state();
        let stage = match simulation.resident() {
            Some(resident) => Stage::new(gpu, resident, state)?,
            None => {
                let frame = Frame::fitting(
                    &state.bodies,
                    (simulation.method().g, state.world.uniform_gravity.length()),
                    0.0,
                    state.time,
                );
                Stage::new(gpu, &Resident::blank(gpu, state.bodies.id.as_slice().into(), frame)?, state)?
            }
        };
        let trails = Trails::new(gpu, &stage, state, earlier)?;
        let on_device = match simulation.resident() {
            Some(_) => Some((Glimpser::new(gpu, &stage)?, TrailRecorder::new(gpu, &stage, &trails)?)),
            None => None,
        };
        Ok((Cast { stage: Arc::new(stage), trails, mirror: None, stepped_to: state.time }, on_device))
    }

    /// Call after an edit. Bodies keep their trails, but for those that `jumped`.
    pub fn restage(&mut self, jumped: impl Fn(BodyId) -> bool) -> Result<()> {
        self.cast.trails.forget(jumped);
        (self.cast, self.on_device) = Self::dress(&self.simulation, &self.gpu, Some(&self.cast.trails))?;
        Ok(())
    }

    /// Mergers change the slots.
    fn keep_up(&mut self) -> Result<()> {
        let staged = &self.cast.stage.resident;
        let current = match self.simulation.resident() {
            Some(resident) => Arc::ptr_eq(&resident.id, &staged.id),
            None => self.simulation.last_state().bodies.id == *staged.id,
        };
        if current { Ok(()) } else { self.restage(|_| false) }
    }

    /// As [`Simulation::advance`], sampling the trails on the way.
    pub fn advance(&mut self, target: Target, deadline: Instant) -> Result<bool> {
        loop {
            let sample = self.cast.trails.next_sample(self.simulation.time(), target.time());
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
            return recorder.record(&self.cast.stage, &mut self.cast.trails, number, time);
        }
        let bodies = &self.simulation.state()?.bodies;
        let motion = |id| bodies.slot(id).map(|slot| (bodies.position[slot], bodies.velocity[slot]));
        self.cast.trails.write(&self.gpu, number, motion);
        Ok(())
    }

    /// What to draw now. The glimpse has the named bodies, those `wanted`, and a sample.
    pub fn present(&mut self, wanted: &[BodyId]) -> Result<(Cast, Glimpse)> {
        let mut pulls: Vec<DVec3> = Vec::new();
        if self.on_device.is_none() {
            self.simulation.observe(|_, body| pulls.push(body.acceleration))?;
        }
        self.keep_up()?;
        let (stage, time) = (&self.cast.stage, self.simulation.time());
        let ids = stage.notable.iter().chain(wanted);
        let slots = Glimpse::slots(stage.resident.count, ids.filter_map(|&id| stage.resident.slot(id)));
        if let Some((glimpser, _)) = &mut self.on_device {
            return Ok((
                Cast { stepped_to: self.simulation.stepped_to(), ..self.cast.clone() },
                glimpser.take(stage, &slots, time)?,
            ));
        }
        let bodies = &self.simulation.last_state().bodies;
        let mirror = Some(Arc::new(Mirror::new(&stage.resident.frame, bodies, &pulls, time)));
        let seen = |slot: usize| Seen {
            id: bodies.id[slot],
            mass: bodies.mass[slot],
            radius: bodies.radius[slot],
            position: bodies.position[slot],
            velocity: bodies.velocity[slot],
            acceleration: pulls[slot],
            dark: bodies.group_of(slot).dark,
        };
        Ok((Cast { mirror, ..self.cast.clone() }, Glimpse { time, bodies: slots.into_iter().map(seen).collect() }))
    }
}
