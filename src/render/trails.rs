//! The recent places of chosen bodies, sampled at even times into a ring on the device.

use super::RenderScene;
use super::blocks::{self, CameraBlocks, NONE};
use super::locate::Locator;
use crate::gpu::{Array, Dispatcher, Gpu, Kernel, resources, shared_struct};
use crate::model::{BodyId, Result, State};
use crate::physics::gpu::CodeUnits;
use glam::DVec3;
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

shared_struct! {
    pub struct TrailSample {
        position: [f32; 3],
        /// The row's salt plus the sample's number.
        mark: u32,
        velocity: [f32; 3],
        unused: u32,
    }

    pub struct TrailHead { position: [f32; 3], is_there: u32, velocity: [f32; 3], unused: u32, colour: [f32; 3], spare: u32 }

    pub struct RowArgs { rows: u32 }
}

resources! {
    pub struct Buffers {
        samples: Array<TrailSample>,
        salts: Array<u32>,
        heads: Array<TrailHead>,
    }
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
    /// The samples' times and velocities are the user's times this.
    direction: f64,
    newest: Option<i64>,
    straight: bool,
    pub(super) buffers: Buffers,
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
        let interval = state.trail_time() / f64::from(samples);
        let asked = state.presentation.trail_time.is_some();
        let kept = earlier.filter(|earlier| {
            earlier.rows.len() == room
                && earlier.direction == scene.view.direction
                && (!asked || earlier.interval == interval)
        });
        let mut trails = match kept {
            Some(earlier) => earlier.clone(),
            None => Self {
                rows: Arc::new(vec![None; room]),
                salts: 0,
                frame: scene.view.units,
                samples,
                interval,
                direction: scene.view.direction,
                newest: None,
                straight: false,
                buffers: Buffers {
                    samples: Array::new(gpu, room * samples as usize)?,
                    salts: Array::new(gpu, room)?,
                    heads: Array::new(gpu, room)?,
                },
            },
        };
        trails.straight = scene.has_obstacles();
        trails.assign(&ids);
        let salts: Vec<u32> = trails.rows.iter().map(|row| row.map_or(0, |row| row.salt)).collect();
        trails.buffers.salts = Array::holding(gpu, &salts)?;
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

    /// Drops the samples that are later than `time`.
    #[cfg(feature = "window")]
    pub fn go_to(&mut self, time: f64) {
        let last = ((self.direction * time - self.frame.epoch) / self.interval).floor() as i64;
        self.newest = self.newest.map(|newest| newest.min(last));
    }

    /// The trails made from this one start afresh for the bodies that `jumped`.
    pub fn forget(&mut self, jumped: impl Fn(BodyId) -> bool) {
        Arc::make_mut(&mut self.rows).iter_mut().for_each(|row| *row = row.filter(|row| !jumped(row.id)));
    }

    #[cfg(feature = "window")]
    pub fn has(&self, id: BodyId) -> bool {
        self.rows.iter().flatten().any(|row| row.id == id)
    }

    /// The body of each row that is in use.
    pub(super) fn ids(&self) -> impl Iterator<Item = Option<BodyId>> {
        self.rows.iter().take(self.used_rows() as usize).map(|row| row.map(|row| row.id))
    }

    pub(super) fn used_rows(&self) -> u32 {
        self.rows.iter().rposition(Option::is_some).map_or(0, |last| last as u32 + 1)
    }

    /// The number and time of the next sample after `now` that will still show at `goal`.
    pub fn next_sample(&self, now: f64, goal: f64) -> Option<(i64, f64)> {
        let now = self.direction * now;
        let goal = if goal.is_finite() { self.direction * goal } else { goal };
        let number = |time: f64| (time - self.frame.epoch) / self.interval;
        let first_shown = if goal.is_finite() { number(goal) as i64 - i64::from(self.samples) } else { i64::MIN };
        let next = (number(now).ceil() as i64).max(first_shown).max(self.newest.map_or(i64::MIN, |last| last + 1));
        let time = (self.frame.epoch + next as f64 * self.interval).max(now);
        (self.used_rows() > 0 && time <= goal).then_some((next, self.direction * time))
    }

    fn first_of(&self, number: i64) -> usize {
        number.rem_euclid(self.samples.into()) as usize * self.rows.len()
    }

    /// Takes a sample of bodies that the host holds.
    pub fn write(&mut self, gpu: &Gpu, number: i64, find: impl Fn(BodyId) -> Option<(DVec3, DVec3)>) {
        let sample = |row: Row| {
            let (position, velocity) = find(row.id)?;
            let mark = row.salt.wrapping_add(number as u32);
            let position = self.frame.position(position).as_vec3();
            let velocity = (velocity * self.direction / self.frame.speed()).as_vec3();
            Some(TrailSample { position: position.into(), mark, velocity: velocity.into(), unused: 0 })
        };
        let rows = self.rows.iter().take(self.used_rows() as usize);
        let samples: Vec<TrailSample> = rows.map(|row| row.and_then(sample).unwrap_or_default()).collect();
        self.buffers.samples.write(gpu, self.first_of(number), &samples);
        self.newest = Some(number);
    }

    /// Fills in the trails' part of a frame's block.
    pub(super) fn describe(&self, scene: &RenderScene, time: f64, follow: Option<BodyId>, block: &mut blocks::Frame) {
        let frame = &scene.view.units;
        let newest = self.newest.unwrap_or(0);
        let followed = self.rows.iter().position(|row| row.is_some_and(|row| Some(row.id) == follow));
        block.trail_origin = frame.position(self.frame.origin).as_vec3().into();
        block.trail_length = (self.frame.length / frame.length) as f32;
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
        block.trail_newest_index = newest.rem_euclid(self.samples.into()) as u32;
        block.trail_follow = followed.map_or(NONE, |row| row as u32);
        block.trail_age = ((self.direction * time - self.frame.epoch) / self.interval - newest as f64).max(0.0) as f32;
        block.trail_interval = (self.interval / frame.time) as f32;
        block.trail_alpha = (0.85 * (40.0 / self.used_rows().max(40) as f32).powf(0.3)).max(0.15);
    }
}

/// Takes samples of bodies that live on the device.
pub struct TrailRecorder {
    gpu: Gpu,
    camera: CameraBlocks,
    locator: Locator,
    kernel: Kernel<RowArgs>,
    dispatcher: Dispatcher,
}

impl TrailRecorder {
    pub fn new(gpu: &Gpu, scene: &RenderScene, trails: &Trails) -> Result<Self> {
        let camera = CameraBlocks::new(gpu)?;
        let locator = Locator::new(&scene.view, trails.rows.len())?;
        let kernel =
            scene.scope.with(&trails.buffers).with(&camera).with(&locator.slots).kernel("render/trail_record")?;
        Ok(Self { gpu: gpu.clone(), camera, locator, kernel, dispatcher: Dispatcher::new(gpu) })
    }

    pub fn record(&mut self, scene: &RenderScene, trails: &mut Trails, number: i64, time: f64) -> Result<()> {
        trails.newest = Some(number);
        let mut block = scene.block_at(time);
        trails.describe(scene, time, None, &mut block);
        self.camera.frame.write(&self.gpu, block);
        let mut passes = Vec::from_iter(self.locator.pass(&trails.ids().collect::<Vec<_>>()));
        let rows = trails.used_rows();
        passes.push(self.kernel.over(rows as usize, RowArgs { rows }));
        self.dispatcher.run(&passes)
    }
}
