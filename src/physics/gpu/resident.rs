//! The bodies at the last whole step, on the device and in id order. The renderer reads them there.

use super::{CodeUnits, blocks};
use crate::gpu::{Bindings, Gpu, Storage};
use crate::model::{Bodies, BodyId, Error, Result};
use glam::{DVec3, IVec3, UVec2, UVec3, UVec4, Vec4};
use rayon::prelude::*;
use std::sync::Arc;

/// The driver keeps a copy of each write until it is done.
const AT_ONCE: usize = 1 << 19;

#[derive(Clone)]
pub struct Resident {
    pub frame: CodeUnits,
    pub count: usize,
    pub id: Arc<[BodyId]>,
    /// `place` (with the mass), `place_low`, `velocity`, `acceleration`, `clock` and `params`.
    /// With contacts there is `radius` too, which is negative in the slot of a body that has merged away.
    pub buffers: Bindings,
}

/// What rounding to f32 drops, as `shaders/physics/wide.wgsl` stores it.
fn low_share(value: DVec3, bits: u32) -> UVec3 {
    let high = value.as_vec3().as_dvec3();
    let steps = f64::from((1u32 << (bits - 1)) - 1);
    let share: IVec3 = ((value - high) / high * 16_777_216.0 * steps).round().as_ivec3();
    share.as_uvec3() & ((1 << bits) - 1)
}

fn pack_place(place: DVec3, pinned: bool) -> UVec2 {
    let share = low_share(place, 21);
    UVec2::new(share.x | share.z << 21, share.y | (share.z >> 11) << 21 | u32::from(pinned) << 31)
}

fn pack_velocity(velocity: DVec3) -> UVec4 {
    let share = low_share(velocity, 10);
    let high = UVec3::from_array(velocity.as_vec3().to_array().map(f32::to_bits));
    high.extend(share.x | share.y << 10 | share.z << 20)
}

impl Resident {
    pub const BYTES_EACH: u64 = 56;

    pub fn blank(gpu: &Gpu, id: Arc<[BodyId]>, frame: CodeUnits) -> Result<Self> {
        let count = id.len();
        let buffers = Bindings::from([
            ("place", Storage::new::<Vec4>(gpu, count)?),
            ("place_low", Storage::new::<UVec2>(gpu, count)?),
            ("velocity", Storage::new::<UVec4>(gpu, count)?),
            ("acceleration", Storage::new::<Vec4>(gpu, count)?),
            ("clock", Storage::new::<blocks::Clock>(gpu, 1)?),
            ("params", Storage::new::<blocks::Params>(gpu, 1)?),
        ]);
        Ok(Self { frame, count, id, buffers })
    }

    pub fn slot(&self, id: BodyId) -> Option<usize> {
        self.id.binary_search(&id).ok()
    }

    pub fn upload(&self, gpu: &Gpu, bodies: &Bodies) -> Result<()> {
        let frame = &self.frame;
        let place = |slot: usize| frame.place(bodies.position[slot]);
        let velocity = |slot: usize| bodies.velocity[slot] / frame.speed();
        let in_range = |slot: &usize| place(*slot).as_vec3().is_finite() && velocity(*slot).as_vec3().is_finite();
        if let Some(slot) = (0..self.count).find(|slot| !in_range(slot)) {
            let cause = "it is over 1e38 times farther or faster than the rest; use --backend cpu";
            return Err(Error::input(format!("body {}", bodies.id[slot]), cause));
        }
        for start in (0..self.count).step_by(AT_ONCE) {
            if start > 0 {
                gpu.finish()?;
            }
            let slots = (start..self.count.min(start + AT_ONCE)).into_par_iter().with_min_len(4096);
            let with_mass = |slot: usize| place(slot).extend(bodies.mass[slot] / frame.mass).as_vec4();
            let places: Vec<Vec4> = slots.clone().map(with_mass).collect();
            let lows: Vec<UVec2> = slots.clone().map(|slot| pack_place(place(slot), bodies.pinned[slot])).collect();
            let velocities: Vec<UVec4> = slots.map(|slot| pack_velocity(velocity(slot))).collect();
            self.buffers["place"].write(gpu, start, &places);
            self.buffers["place_low"].write(gpu, start, &lows);
            self.buffers["velocity"].write(gpu, start, &velocities);
        }
        gpu.check()
    }
}

/// Bodies that the CPU moves, as they are at one time. Whoever draws them uploads them first,
/// so that a picture always matches its labels.
pub struct Mirror {
    bodies: Bodies,
    pulls: Vec<Vec4>,
    time: f64,
}

impl Mirror {
    pub fn new(frame: &CodeUnits, bodies: &Bodies, acceleration: &[DVec3], time: f64) -> Self {
        let pulls = acceleration.iter().map(|pull| (*pull / frame.acceleration()).as_vec3().extend(0.0)).collect();
        Self { bodies: bodies.clone(), pulls, time }
    }

    pub fn upload(&self, gpu: &Gpu, resident: &Resident) -> Result<()> {
        let clock = blocks::Clock { time: blocks::split(resident.frame.clock(self.time)), ..Default::default() };
        resident.buffers["acceleration"].write(gpu, 0, &self.pulls);
        resident.buffers["clock"].write(gpu, 0, &[clock]);
        resident.upload(gpu, &self.bodies)
    }
}
