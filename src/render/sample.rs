//! A look at some of the bodies, cheap enough for every frame: for labels, legends and tools.

use super::{Colouring, RenderScene, blocks};
use crate::gpu::{Dispatcher, Gpu, Kernel, Storage};
use crate::model::{BodyId, Result};
use glam::{DVec3, Vec4};

/// The most bodies in a sample.
const ROOM: usize = 8192;
/// How many of them are an even sample of all.
const SAMPLE: usize = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SampledBody {
    pub id: BodyId,
    pub mass: f64,
    pub radius: f64,
    pub position: DVec3,
    pub velocity: DVec3,
    pub acceleration: DVec3,
    pub dark: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sample {
    pub time: f64,
    /// In id order.
    pub bodies: Vec<SampledBody>,
}

impl Sample {
    /// The slots to look at, out of `count`: those `wanted`, and an even sample.
    pub fn slots(count: usize, wanted: impl Iterator<Item = usize>) -> Vec<usize> {
        let sample = (0..count).step_by(count.div_ceil(SAMPLE).max(1));
        let mut slots: Vec<usize> = wanted.take(ROOM - SAMPLE).chain(sample).collect();
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    pub fn body(&self, id: BodyId) -> Option<&SampledBody> {
        self.bodies.binary_search_by_key(&id, |body| body.id).ok().map(|index| &self.bodies[index])
    }

    /// The bodies with these ids as one, whose radius holds most of those that shine. Beyond `most`
    /// of them, it is judged from an even sample, which must be in the sample.
    pub fn as_one(&self, ids: &[BodyId], most: usize) -> Option<SampledBody> {
        let stride = ids.len().div_ceil(most).max(1);
        let bodies: Vec<&SampledBody> = ids.iter().step_by(stride).filter_map(|&id| self.body(id)).collect();
        if let [] | [_] = bodies[..] {
            return bodies.first().copied().copied();
        }
        let mass: f64 = bodies.iter().map(|body| body.mass).sum();
        let weight = |body: &SampledBody| if mass > 0.0 { body.mass / mass } else { 1.0 / bodies.len() as f64 };
        let velocity = bodies.iter().map(|body| body.velocity * weight(body)).sum();
        // A halo's far-flung mass would put the middle where nothing is seen.
        let lit: Vec<&SampledBody> =
            bodies.iter().copied().filter(|body| !body.dark || bodies.iter().all(|body| body.dark)).collect();
        let position: DVec3 = lit.iter().map(|body| body.position * weight(body)).sum::<DVec3>()
            / lit.iter().map(|body| weight(body)).sum::<f64>().max(f64::MIN_POSITIVE);
        let mut reaches: Vec<f64> = lit.iter().map(|body| body.position.distance(position) + body.radius).collect();
        reaches.sort_by(f64::total_cmp);
        let radius = reaches[reaches.len() - 1 - reaches.len() / 12];
        Some(SampledBody {
            id: BodyId::MAX,
            mass: mass * stride as f64,
            radius,
            position,
            velocity,
            ..SampledBody::default()
        })
    }

    /// The ends of a colour ramp that spans nearly all the bodies shown.
    pub fn range(&self, colouring: Colouring, dark_matter: bool) -> [f64; 2] {
        let value = |body: &SampledBody| match colouring {
            Colouring::Group | Colouring::Mass => body.mass,
            Colouring::Speed => body.velocity.length(),
            Colouring::Acceleration => body.acceleration.length(),
        };
        let shown = self.bodies.iter().filter(|body| dark_matter || !body.dark);
        let mut values: Vec<f64> = shown.map(value).filter(|value| value.is_normal()).collect();
        values.sort_by(f64::total_cmp);
        let outliers = values.len() / 50;
        match values[outliers..values.len() - outliers] {
            [low, .., high] if high > 1.2 * low => [low, high],
            [value, ..] => [value / 1.2, value * 1.2],
            [] => [1.0, 2.0],
        }
    }
}

/// Takes samples of bodies that live on the device.
pub struct SampleReader {
    gpu: Gpu,
    frame: Storage,
    wanted: Storage,
    found: Storage,
    kernel: Kernel,
    dispatcher: Dispatcher,
}

impl SampleReader {
    pub fn new(gpu: &Gpu, scene: &RenderScene) -> Result<Self> {
        let frame = Storage::new::<blocks::Frame>(gpu, 1)?;
        let (wanted, found) = (Storage::new::<u32>(gpu, ROOM)?, Storage::new::<[Vec4; 4]>(gpu, ROOM)?);
        let mut buffers = scene.buffers.clone();
        buffers.extend([("frame", frame.clone()), ("wanted", wanted.clone()), ("found", found.clone())]);
        let kernel = Kernel::new(gpu, "render/sample", &buffers, blocks::context())?;
        Ok(Self { gpu: gpu.clone(), frame, wanted, found, kernel, dispatcher: Dispatcher::new(gpu) })
    }

    /// Waits for the device. `slots` come from [`Sample::slots`].
    pub fn take(&mut self, scene: &RenderScene, slots: &[usize], time: f64) -> Result<Sample> {
        self.frame.write(&self.gpu, 0, &[scene.block_at(time)]);
        self.wanted.write(&self.gpu, 0, &slots.iter().map(|&slot| slot as u32).collect::<Vec<u32>>());
        self.dispatcher.run(&[self.kernel.over(slots.len()).with([slots.len() as u32, 0, 0])])?;
        let (rows, frame) = (self.found.read::<[Vec4; 4]>(&self.gpu, 0, slots.len())?, &scene.resident.frame);
        let seen = |(&slot, row): (&usize, [Vec4; 4])| {
            let [high, low, velocity, acceleration] = row.map(|vector| vector.as_dvec4());
            SampledBody {
                id: scene.resident.id[slot],
                mass: high.w * frame.mass,
                radius: low.w * frame.length,
                position: frame.origin + (high + low).truncate() * frame.length,
                velocity: velocity.truncate() * frame.speed(),
                acceleration: acceleration.truncate() * frame.acceleration(),
                dark: velocity.w != 0.0,
            }
        };
        Ok(Sample { time, bodies: slots.iter().zip(rows).map(seen).filter(|body| body.radius >= 0.0).collect() })
    }
}
