//! Tracers on the GPU, in f32. A tracer that meets a step which the map cannot take waits there, until the host has taken it in f64.

use super::kepler::{LARGEST_ARGUMENT, SHARPEST_TURN};
use super::planet::{Record, nearness};
use super::tracer_encounter::{self, Fate};
use super::tracers::Tracer;
use crate::gpu::{Array, Dispatcher, Download, Fence, Gpu, Kernel, Scope, resources, shared_struct};
use crate::model::Result;
use crate::physics::gpu::vector;
use glam::DVec3;
use minijinja::context;
use rayon::prelude::*;

/// Mesa 22 silently ends loops after 65,535 passes, and a batch's steps times its planets must stay well under that.
pub const MOST_KICKS: usize = 8192;
/// The tracers that the host takes at once. Any more wait for the next round.
const MOST_WAITING: usize = 1 << 14;

shared_struct! {
    /// `step` is how far into the batch it is, and `slot` says which tracer it is in the list of those that wait.
    pub struct StoredTracer { position: [f32; 3], step: u32, velocity: [f32; 3], slot: u32 }

    struct BatchArgs {
        tracers: u32,
        planets: u32,
        steps: u32,
        /// The tracers that the host gives back. With none, a new batch starts.
        returned: u32,
        gm: f32,
        per_light_squared: f32,
        span: f32,
    }
}

resources! {
    struct Buffers {
        tracers: Array<StoredTracer>,
        /// For each moment: the step's two jumps, then each planet's position with its GM, and its velocity with its reach.
        record: Array<[f32; 4]>,
        waiting: Array<StoredTracer>,
        waiting_count: Array<u32>,
    }
}

/// What the device is sending.
enum Awaited {
    Count(Download),
    Waiting(Download),
    All(Download),
}

pub enum Outcome {
    Done,
    Waiting(Fence),
    /// The tracer in this slot hit a body.
    Hit(usize),
}

pub struct GpuTracers {
    gpu: Gpu,
    buffers: Buffers,
    kernels: [Kernel<BatchArgs>; 2],
    dispatcher: Dispatcher,
    /// Powers of two, so that conversions are exact.
    length: f64,
    speed: f64,
    args: BatchArgs,
    awaited: Option<Awaited>,
}

impl GpuTracers {
    /// The units follow from the central mass and the step alone, so a resumed run has the same.
    pub fn new(gpu: &Gpu, tracers: &[Tracer], planets: usize, gm: f64, step: f64) -> Result<Self> {
        let rounded = |value: f64| value.log2().round().exp2();
        let length = rounded((gm * step * step).cbrt());
        let time = rounded(step);
        let buffers = Buffers {
            tracers: Array::new(gpu, tracers.len())?,
            record: Array::new(gpu, 2 * (MOST_KICKS + 2 * (planets + 1)))?,
            waiting: Array::new(gpu, MOST_WAITING.min(tracers.len()))?,
            waiting_count: Array::new(gpu, 1)?,
        };
        let values = context! { most_waiting => buffers.waiting.len(), largest_argument => LARGEST_ARGUMENT, sharpest_turn => SHARPEST_TURN };
        let scope = Scope::new(gpu).with(&buffers).with_values(values);
        let kernels = [scope.kernel("physics/wisdom_holman/take_back")?, scope.kernel("physics/wisdom_holman/steps")?];
        let args = BatchArgs { tracers: tracers.len() as u32, planets: planets as u32, ..BatchArgs::default() };
        let own = Self {
            gpu: gpu.clone(),
            buffers,
            kernels,
            dispatcher: Dispatcher::new(gpu),
            length,
            speed: length / time,
            args,
            awaited: None,
        };
        own.buffers.tracers.write(gpu, 0, &tracers.iter().map(|&tracer| own.stored(tracer, 0, 0)).collect::<Vec<_>>());
        gpu.check().map(|()| own)
    }

    fn stored(&self, tracer: Tracer, step: u32, slot: u32) -> StoredTracer {
        StoredTracer {
            position: (tracer.position / self.length).as_vec3().into(),
            step,
            velocity: (tracer.velocity / self.speed).as_vec3().into(),
            slot,
        }
    }

    fn tracer(&self, stored: &StoredTracer) -> Tracer {
        Tracer { position: vector(stored.position) * self.length, velocity: vector(stored.velocity) * self.speed }
    }

    /// Starts a batch. [`Self::poll`] finishes it.
    pub fn start(&mut self, record: &Record) -> Result<()> {
        let length = self.length;
        let speed = self.speed;
        let steps = record.jumps.len();
        let packed = |vector: DVec3, fourth: f64| vector.extend(fourth).as_vec4().to_array();
        let moment = |step: usize| {
            let jumps = record.jumps.get(step).copied().unwrap_or_default().map(|jump| packed(jump / length, 0.0));
            jumps.into_iter().chain(record.at(step).iter().flat_map(move |planet| {
                [
                    packed(planet.position / length, planet.gm / (length * speed * speed)),
                    packed(planet.velocity / speed, (planet.reach / length).powi(2)),
                ]
            }))
        };
        self.buffers.record.write(&self.gpu, 0, &(0..=steps).flat_map(moment).collect::<Vec<_>>());
        self.args = BatchArgs {
            steps: steps as u32,
            gm: (record.centre.gm / (length * speed * speed)) as f32,
            per_light_squared: (record.centre.per_light_squared * speed * speed) as f32,
            span: (record.span * speed / length) as f32,
            ..self.args
        };
        self.send(&[])
    }

    fn send(&mut self, returned: &[StoredTracer]) -> Result<()> {
        let gpu = &self.gpu;
        let args = BatchArgs { returned: returned.len() as u32, ..self.args };
        self.buffers.waiting.write(gpu, 0, returned);
        self.buffers.waiting_count.write(gpu, 0, &[0]);
        let passes = [self.kernels[0].over(returned.len(), args), self.kernels[1].over(args.tracers as usize, args)];
        let encoder = self.dispatcher.record(passes.iter().map(|pass| pass.whole()))?;
        self.awaited = Some(Awaited::Count(Download::of(gpu, encoder, &[(&self.buffers.waiting_count, 0..1)])?));
        Ok(())
    }

    /// Takes the step that the tracer waits at, and any after it at which the device would surely wait again.
    /// Rounding after each step makes the result the same wherever the batches end.
    fn take_over(&self, mut stored: StoredTracer, record: &Record) -> std::result::Result<StoredTracer, usize> {
        loop {
            let Fate::Moved(tracer) = tracer_encounter::integrate(self.tracer(&stored), record, stored.step as usize)
            else {
                return Err(stored.slot as usize);
            };
            stored = self.stored(tracer, stored.step + 1, stored.slot);
            let is_near = record.at(stored.step as usize).iter().any(|planet| {
                let squared = 1.01 * planet.position.distance_squared(tracer.position);
                nearness(squared, planet.velocity - tracer.velocity, planet.reach.powi(2), record.span) > 0.0
            });
            if stored.step == self.args.steps || !is_near {
                return Ok(stored);
            }
        }
    }

    pub fn poll(&mut self, record: &Record) -> Result<Outcome> {
        loop {
            match &self.awaited {
                Some(Awaited::Count(download)) => match download.poll::<u32>()?.as_deref() {
                    None => return Ok(Outcome::Waiting(download.fence.clone())),
                    Some(&[count, ..]) if count > 0 => {
                        let listed = 0..self.buffers.waiting.len().min(count as usize);
                        self.awaited = Some(Awaited::Waiting(Download::of(
                            &self.gpu,
                            self.gpu.encoder(),
                            &[(&self.buffers.waiting, listed)],
                        )?));
                    }
                    Some(_) => self.awaited = None,
                },
                Some(Awaited::Waiting(download)) => {
                    let Some(waiting) = download.poll::<StoredTracer>()? else {
                        return Ok(Outcome::Waiting(download.fence.clone()));
                    };
                    match waiting
                        .into_par_iter()
                        .map(|stored| self.take_over(stored, record))
                        .collect::<std::result::Result<Vec<_>, usize>>()
                    {
                        Ok(returned) => self.send(&returned)?,
                        Err(slot) => return Ok(Outcome::Hit(slot)),
                    }
                }
                Some(Awaited::All(_)) | None => return Ok(Outcome::Done),
            }
        }
    }

    /// Brings all tracers to the host, between batches. Gives what to wait for, until they are there.
    pub fn read(&mut self, tracers: &mut [Tracer]) -> Result<Option<Fence>> {
        let download = match self.awaited.take() {
            Some(Awaited::All(download)) => download,
            _ => Download::of(&self.gpu, self.gpu.encoder(), &[(&self.buffers.tracers, 0..tracers.len())])?,
        };
        let Some(stored) = download.poll::<StoredTracer>()? else {
            let fence = download.fence.clone();
            self.awaited = Some(Awaited::All(download));
            return Ok(Some(fence));
        };
        tracers.iter_mut().zip(&stored).for_each(|(tracer, stored)| *tracer = self.tracer(stored));
        Ok(None)
    }
}
