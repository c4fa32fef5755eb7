//! A look at some of the bodies, cheap enough for every frame: for labels, legends and tools.

use super::blocks::CameraBlocks;
use super::locate::Locator;
use super::{Colouring, RenderScene};
use crate::gpu::{Array, Dispatcher, Gpu, Kernel, resources, shared_struct};
#[cfg(feature = "window")]
use crate::model::{Bodies, Body};
use crate::model::{BodyId, Result};
use crate::physics::gpu::vector;
use glam::DVec3;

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

impl SampledBody {
    /// This body with all else that the host's `bodies` know of it.
    #[cfg(feature = "window")]
    pub fn completed(&self, bodies: &Bodies) -> Option<Body> {
        let Self { position, velocity, .. } = *self;
        let known = bodies.body(bodies.slot(self.id)?);
        // A sample has fewer digits than a body that has not merged came with.
        let newer = |seen: f64, known: f64| if (seen - known).abs() > 1e-6 * known { seen } else { known };
        Some(Body {
            mass: newer(self.mass, known.mass),
            radius: newer(self.radius, known.radius),
            position,
            velocity,
            ..known
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sample {
    pub time: f64,
    /// In id order.
    pub bodies: Vec<SampledBody>,
}

impl Sample {
    /// The ids to look at, in order: those `wanted`, and an even sample of `all`.
    pub fn ids(all: &[BodyId], wanted: impl Iterator<Item = BodyId>) -> Vec<BodyId> {
        let even = all.iter().copied().step_by(all.len().div_ceil(SAMPLE).max(1));
        let mut ids: Vec<BodyId> = wanted.take(ROOM - SAMPLE).chain(even).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    pub fn body(&self, id: BodyId) -> Option<&SampledBody> {
        self.bodies.binary_search_by_key(&id, |body| body.id).ok().map(|index| &self.bodies[index])
    }

    /// The bodies with these ids as one, whose radius holds most of those that shine. Beyond `most`
    /// of them, it is judged from an even sample, which must be in the sample.
    #[cfg(feature = "window")]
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

shared_struct! {
    struct SampleRecord {
        position: [f32; 3],
        mass: f32,
        position_low: [f32; 3],
        radius: f32,
        velocity: [f32; 3],
        is_dark: u32,
        acceleration: [f32; 3],
        is_there: u32,
    }

    struct SampleArgs { count: u32 }
}

resources! {
    struct Records {
        records: Array<SampleRecord>,
    }
}

/// Takes samples of bodies that live on the device.
pub struct SampleReader {
    gpu: Gpu,
    camera: CameraBlocks,
    locator: Locator,
    found: Records,
    kernel: Kernel<SampleArgs>,
    dispatcher: Dispatcher,
}

impl SampleReader {
    pub fn new(gpu: &Gpu, scene: &RenderScene) -> Result<Self> {
        let camera = CameraBlocks::new(gpu)?;
        let locator = Locator::new(&scene.view, ROOM)?;
        let found = Records { records: Array::new(gpu, ROOM)? };
        let kernel = scene.scope.with(&camera).with(&locator.slots).with(&found).kernel("render/sample")?;
        Ok(Self { gpu: gpu.clone(), camera, locator, found, kernel, dispatcher: Dispatcher::new(gpu) })
    }

    /// Waits for the device. `ids` come from [`Sample::ids`].
    pub fn take(&mut self, scene: &RenderScene, ids: &[BodyId], time: f64) -> Result<Sample> {
        self.camera.frame.write(&self.gpu, scene.block_at(time));
        let mut passes = Vec::from_iter(self.locator.pass(&ids.iter().copied().map(Some).collect::<Vec<_>>()));
        passes.push(self.kernel.over(ids.len(), SampleArgs { count: ids.len() as u32 }));
        self.dispatcher.run(&passes)?;
        let records = self.found.records.read(&self.gpu, 0..ids.len())?;
        let units = &scene.view.units;
        let body = |(&id, record): (&BodyId, SampleRecord)| SampledBody {
            id,
            mass: f64::from(record.mass) * units.mass,
            radius: f64::from(record.radius) * units.length,
            position: units.user_position(record.position, record.position_low),
            velocity: vector(record.velocity) * (units.speed() * scene.view.direction),
            acceleration: vector(record.acceleration) * units.acceleration(),
            dark: record.is_dark != 0,
        };
        Ok(Sample {
            time,
            bodies: ids.iter().zip(records).filter(|(_, record)| record.is_there != 0).map(body).collect(),
        })
    }
}
