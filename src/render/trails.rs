//! The recent places of chosen bodies, sampled at even times into a ring on the device.

use super::RenderScene;
use super::blocks::{self, NONE};
use crate::gpu::{Bindings, Dispatcher, Gpu, Kernel, Storage};
use crate::model::{BodyId, Result, State};
use crate::physics::gpu::CodeUnits;
use glam::{DVec3, UVec2, UVec4};
use std::sync::Arc;

/// Up to this many bodies have trails unless they say otherwise, and long, fine ones.
const FEW: usize = 64;
pub const MOST_TRAILS: usize = 16_384;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Row {
    id: BodyId,
    /// Added to each sample's number to mark it, so that the row's earlier owners leave no line.
    salt: u32,
}

/// Clones share the samples, and each remembers how far they had come.
#[derive(Clone)]
pub struct Trails {
    rows: Arc<Vec<Option<Row>>>,
    salts: u32,
    /// The units of the samples, which outlive edits to the bodies.
    frame: CodeUnits,
    samples: u32,
    interval: f64,
    newest: Option<i64>,
    straight: bool,
    pub(super) buffers: Bindings,
}

/// The bodies that leave trails.
fn chosen(state: &State) -> Vec<BodyId> {
    let bodies = &state.bodies;
    let mut left: Vec<usize> = bodies.groups.iter().map(|group| group.trails).collect();
    let mut wanted = |slot: usize| {
        let identity = bodies.identities.get(&bodies.id[slot]);
        let by_group = &mut left[bodies.group[slot] as usize];
        let usual = *by_group > 0 || bodies.len() <= FEW || (identity.is_some() && bodies.identities.len() <= FEW);
        *by_group = by_group.saturating_sub(1);
        identity.and_then(|identity| identity.look.trail).unwrap_or(usual && !bodies.pinned[slot])
    };
    (0..bodies.len()).filter(|&slot| wanted(slot)).take(MOST_TRAILS).map(|slot| bodies.id[slot]).collect()
}

impl Trails {
    /// Bodies keep the trails that they had in `earlier`.
    pub fn new(gpu: &Gpu, scene: &RenderScene, state: &State, earlier: Option<&Self>) -> Result<Self> {
        let ids = chosen(state);
        let (room, samples) = if ids.len() <= FEW { (FEW, 256) } else { (ids.len().next_power_of_two(), 48) };
        let (interval, asked) = (state.trail_time() / f64::from(samples), state.presentation.trail_time.is_some());
        let kept = earlier.filter(|earlier| earlier.rows.len() == room && (!asked || earlier.interval == interval));
        let mut trails = match kept {
            Some(earlier) => earlier.clone(),
            None => Self {
                rows: Arc::new(vec![None; room]),
                salts: 0,
                frame: scene.resident.frame,
                samples,
                interval,
                newest: None,
                straight: false,
                buffers: Bindings::from([("samples", Storage::new::<[UVec4; 2]>(gpu, room * samples as usize)?)]),
            },
        };
        trails.straight = scene.has_obstacles();
        trails.assign(&ids);
        let slot = |row: Row| scene.resident.slot(row.id).map(|slot| UVec2::new(slot as u32, row.salt));
        let table: Vec<UVec2> = trails.rows.iter().map(|row| row.and_then(slot).unwrap_or(UVec2::MAX)).collect();
        trails.buffers.insert("trail_rows", Storage::holding(gpu, &table)?);
        trails.buffers.insert("heads", Storage::new::<[UVec4; 3]>(gpu, room)?);
        Ok(trails)
    }

    fn assign(&mut self, ids: &[BodyId]) {
        let rows = Arc::make_mut(&mut self.rows);
        rows.iter_mut().for_each(|row| *row = row.filter(|row| ids.binary_search(&row.id).is_ok()));
        let held: std::collections::HashSet<BodyId> = rows.iter().flatten().map(|row| row.id).collect();
        for (row, &id) in rows.iter_mut().filter(|row| row.is_none()).zip(ids.iter().filter(|id| !held.contains(id))) {
            self.salts += 1;
            *row = Some(Row { id, salt: self.salts.wrapping_mul(0x9e37_79b9) });
        }
    }

    /// The trails made from this one start afresh for the bodies that `jumped`.
    pub fn forget(&mut self, jumped: impl Fn(BodyId) -> bool) {
        Arc::make_mut(&mut self.rows).iter_mut().for_each(|row| *row = row.filter(|row| !jumped(row.id)));
    }

    pub fn has(&self, id: BodyId) -> bool {
        self.rows.iter().flatten().any(|row| row.id == id)
    }

    pub(super) fn used_rows(&self) -> u32 {
        self.rows.iter().rposition(Option::is_some).map_or(0, |last| last as u32 + 1)
    }

    /// The number and time of the next sample after `now` that will still show at `goal`.
    pub fn next_sample(&self, now: f64, goal: f64) -> Option<(i64, f64)> {
        let number = |time: f64| (time - self.frame.epoch) / self.interval;
        let first_shown = if goal.is_finite() { number(goal) as i64 - i64::from(self.samples) } else { i64::MIN };
        let next = (number(now).ceil() as i64).max(first_shown).max(self.newest.map_or(i64::MIN, |last| last + 1));
        let time = (self.frame.epoch + next as f64 * self.interval).max(now);
        (self.used_rows() > 0 && time <= goal).then_some((next, time))
    }

    fn first_of(&self, number: i64) -> usize {
        number.rem_euclid(self.samples.into()) as usize * self.rows.len()
    }

    /// Takes a sample of bodies that the host holds.
    pub fn write(&mut self, gpu: &Gpu, number: i64, find: impl Fn(BodyId) -> Option<(DVec3, DVec3)>) {
        let bits = |value: DVec3, w: u32| {
            UVec4::from_array(value.extend(0.0).as_vec4().to_array().map(f32::to_bits)).with_w(w)
        };
        let sample = |row: Row| {
            let (position, velocity) = find(row.id)?;
            let mark = row.salt.wrapping_add(number as u32);
            Some([bits(self.frame.place(position), mark), bits(velocity / self.frame.speed(), 0)])
        };
        let rows = self.rows.iter().take(self.used_rows() as usize);
        let samples: Vec<[UVec4; 2]> = rows.map(|row| row.and_then(sample).unwrap_or_default()).collect();
        self.buffers["samples"].write(gpu, self.first_of(number), &samples);
        self.newest = Some(number);
    }

    /// Fills in the trails' part of a frame's block.
    pub(super) fn describe(&self, scene: &RenderScene, time: f64, follow: Option<BodyId>, block: &mut blocks::Frame) {
        let (frame, newest) = (&scene.resident.frame, self.newest.unwrap_or(0));
        let followed = self.rows.iter().position(|row| row.is_some_and(|row| Some(row.id) == follow));
        block.from_trails = frame.place(self.frame.origin).extend(self.frame.length / frame.length).as_vec4().into();
        block.trail_speed = (self.frame.speed() / frame.speed()) as f32;
        block.trail_rows = self.rows.len() as u32;
        block.trail_samples = self.samples;
        block.trail_pieces = if self.straight {
            1
        } else if self.rows.len() == FEW {
            4
        } else {
            2
        };
        block.trail_newest = newest as u32;
        block.trail_newest_place = newest.rem_euclid(self.samples.into()) as u32;
        block.trail_follow = followed.map_or(NONE, |row| row as u32);
        block.trail_age = ((time - self.frame.epoch) / self.interval - newest as f64).max(0.0) as f32;
        block.trail_interval = (self.interval / frame.time) as f32;
        block.trail_alpha = (0.85 * (40.0 / self.used_rows().max(40) as f32).powf(0.3)).max(0.15);
    }
}

/// Takes samples of bodies that live on the device.
pub struct TrailRecorder {
    gpu: Gpu,
    frame: Storage,
    kernel: Kernel,
    dispatcher: Dispatcher,
}

impl TrailRecorder {
    pub fn new(gpu: &Gpu, scene: &RenderScene, trails: &Trails) -> Result<Self> {
        let frame = Storage::new::<blocks::Frame>(gpu, 1)?;
        let mut buffers = scene.buffers.clone();
        buffers.extend(trails.buffers.clone());
        buffers.insert("frame", frame.clone());
        let kernel = Kernel::new(gpu, "render/trail_record", &buffers, blocks::context())?;
        Ok(Self { gpu: gpu.clone(), frame, kernel, dispatcher: Dispatcher::new(gpu) })
    }

    pub fn record(&mut self, scene: &RenderScene, trails: &mut Trails, number: i64, time: f64) -> Result<()> {
        trails.newest = Some(number);
        let mut block = scene.block_at(time);
        trails.describe(scene, time, None, &mut block);
        self.frame.write(&self.gpu, 0, &[block]);
        self.dispatcher.run(&[self.kernel.over(trails.rows.len())])
    }
}
