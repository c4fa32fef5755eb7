//! The collisions that the device reports, on their way to the host. `shaders/physics/contacts/events.wgsl` writes them.

use super::blocks::id_of;
use super::{CodeUnits, vector};
use crate::gpu::{Array, Download, Fence, Gpu, constants, resources, shared_struct};
use crate::model::{Collision, Impact, Result};
use crate::physics::{CollisionLog, KEPT_BOUNCES};

constants! {
    pub fn wgsl;
    /// The kinds of `CollisionRecord`.
    OFF_OBSTACLE = 0;
    OFF_BODY = 1;
    MERGED = 2;
}

shared_struct! {
    pub struct CollisionRecord {
        position: [f32; 3],
        speed: f32,
        body: [u32; 2],
        /// An id, or an obstacle's number.
        other: [u32; 2],
        kind: u32,
        time: f32,
        radius: f32,
        unused: u32,
    }
}

resources! {
    pub struct Ring {
        /// Half is for the accepted records, and half for those of the trial. Its length is a power of two.
        events: Array<CollisionRecord>,
    }
}

pub struct Events {
    pub ring: Ring,
    /// The records before this number are in the log, or on their way there. It wraps, as the device's count does.
    pub fetched: u32,
    pub log: CollisionLog,
    coming: Option<Download>,
    units: CodeUnits,
}

impl Events {
    pub fn new(gpu: &Gpu, units: CodeUnits, fetched: u32) -> Result<Self> {
        let ring = Ring { events: Array::new(gpu, 2 * KEPT_BOUNCES)? };
        Ok(Self { ring, fetched, log: CollisionLog::default(), coming: None, units })
    }

    /// The most records that may wait to be fetched.
    pub fn room(&self) -> usize {
        self.ring.events.len() / 2
    }

    /// Makes room for a trial with so many records. All earlier ones must have been fetched.
    pub fn fit(&mut self, gpu: &Gpu, records: usize) -> Result<()> {
        if records > self.room() / 2 {
            self.ring.events = Array::new(gpu, 4 * records.next_power_of_two())?;
        }
        Ok(())
    }

    /// Brings the records up to number `end` into the log, or the latest of them. Call again after any fence that it gives.
    pub fn fetch(&mut self, gpu: &Gpu, end: u32) -> Result<Option<Fence>> {
        loop {
            if let Some(download) = &self.coming {
                let Some(records) = download.poll::<CollisionRecord>()? else {
                    return Ok(Some(download.fence.clone()));
                };
                self.log.extend(records.iter().map(|record| record.collision(&self.units)));
                self.coming = None;
            }
            let count = (end.wrapping_sub(self.fetched) as usize).min(self.room());
            if count == 0 {
                return Ok(None);
            }
            let events = &*self.ring.events;
            let length = self.ring.events.len();
            let start = end.wrapping_sub(count as u32) as usize % length;
            let wrapped = (start + count).saturating_sub(length);
            let parts = [(events, start..start + count - wrapped), (events, 0..wrapped)];
            self.coming = Some(Download::of(gpu, gpu.encoder(), &parts)?);
            self.fetched = end;
        }
    }
}

impl CollisionRecord {
    fn collision(&self, units: &CodeUnits) -> Collision {
        Collision {
            time: units.epoch + f64::from(self.time) * units.time,
            body: id_of(self.body),
            impact: match self.kind {
                OFF_OBSTACLE => Impact::Obstacle(id_of(self.other) as usize),
                OFF_BODY => Impact::BouncedOff(id_of(self.other)),
                _ => Impact::MergedInto(id_of(self.other)),
            },
            place: units.origin + vector(self.position) * units.length,
            speed: f64::from(self.speed) * units.speed(),
            radius: f64::from(self.radius) * units.length,
        }
    }
}
