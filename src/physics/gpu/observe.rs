//! Brings a previewed state, its totals and the collisions to the host, in the user's units.

use super::blocks::{TOTALS_SLOTS, id_of, joined};
use super::{GpuEngine, vector};
use crate::gpu::{Download, Pass, shared_struct};
use crate::model::{Result, Totals};
use crate::physics::{Observation, Progress, Reply};
use bytemuck::Pod;
use glam::DVec3;

shared_struct! {
    pub struct ExportedBody {
        position: [f32; 3],
        mass: f32,
        position_low: [f32; 3],
        mass_low: f32,
        velocity: [f32; 3],
        /// Zero without contacts, and negative in a dead slot.
        radius: f32,
        velocity_low: [f32; 3],
        radius_low: f32,
        field: [f32; 4],
        id: [u32; 2],
        unused: [u32; 2],
    }

    pub struct PartialTotals {
        /// Of the centre of mass, about which `kinetic` is.
        velocity: [f32; 3],
        mass: f32,
        kinetic: f32,
        motion: f32,
        potential: f32,
        arbitrary: f32,
        dissipated: f32,
        unused: u32,
        spare: [u32; 2],
    }

    pub struct ExportArgs { first: u32, count: u32, with_forces: u32 }
}

/// The length of the buffer that bodies leave through. It holds the partial totals too.
pub fn exported_at_once(capacity: usize) -> usize {
    capacity.min((capacity / 256).max(4096))
}

impl GpuEngine {
    /// Gives the values of the download that `start` begins, or what to wait for.
    pub(super) fn downloaded<T: Pod>(
        &mut self,
        start: impl FnOnce(&mut Self) -> Result<Download>,
    ) -> Result<std::result::Result<Vec<T>, Progress>> {
        let download = self.download.take().map_or_else(|| start(self), Ok)?;
        Ok(download.poll()?.ok_or_else(|| Progress::Waiting(self.download.insert(download).fence.clone())))
    }

    fn recorded(&mut self, pass: &Pass) -> Result<wgpu::CommandEncoder> {
        self.queue.dispatcher.record([pass.whole()])
    }

    pub(super) fn export(&mut self, time: f64, forces: bool) -> Result<Progress> {
        if !self.has_preview(time, forces) {
            return Ok(Progress::Working);
        }
        let first = self.parts * self.work.exported.len();
        let count = self.work.exported.len().min(self.slots() - first);
        let rows = self.downloaded::<ExportedBody>(|engine| {
            let kernel = engine.export_kernel.take().map_or_else(|| engine.scope().kernel("physics/export"), Ok)?;
            let args = ExportArgs { first: first as u32, count: count as u32, with_forces: forces.into() };
            let pass = engine.export_kernel.insert(kernel).over(count, args);
            let encoder = engine.recorded(&pass)?;
            Download::of(&engine.device.gpu, encoder, &[(&engine.work.exported, 0..count)])
        })?;
        let rows = match rows {
            Ok(rows) => rows,
            Err(waiting) => return Ok(waiting),
        };
        let units = self.units;
        let offset = if forces { self.potential_offset() } else { 0.0 };
        let observation = |row: &ExportedBody| Observation {
            id: id_of(row.id),
            mass: joined([row.mass, row.mass_low]) * units.mass,
            radius: joined([row.radius, row.radius_low]) * units.length,
            position: units.user_position(row.position, row.position_low),
            velocity: (vector(row.velocity) + vector(row.velocity_low)) * units.speed(),
            acceleration: glam::Vec4::from(row.field).truncate().as_dvec3() * units.acceleration(),
            potential: f64::from(row.field[3]) * units.speed().powi(2) + offset,
        };
        let bodies = Reply::Bodies(rows.iter().filter(|row| row.radius >= 0.0).map(observation).collect());
        self.parts += 1;
        Ok(if first + count < self.slots() { Progress::Part(bodies) } else { Progress::Done(bodies) })
    }

    pub(super) fn sum_totals(&mut self, time: f64) -> Result<Progress> {
        if !self.has_preview(time, true) {
            return Ok(Progress::Working);
        }
        let groups = self.slots().div_ceil(TOTALS_SLOTS as usize);
        let rows = self.downloaded::<PartialTotals>(|engine| {
            let encoder = engine.recorded(&engine.scope().kernel("physics/totals")?.in_groups(groups, ()))?;
            Download::of(&engine.device.gpu, encoder, &[(&engine.work.partial_totals, 0..groups)])
        })?;
        Ok(rows.map_or_else(|waiting| waiting, |rows| Progress::Done(Reply::Totals(self.totals_of(&rows)))))
    }

    fn potential_offset(&self) -> f64 {
        self.extra.as_ref().map_or(0.0, |extra| extra.potential_offset)
    }

    fn totals_of(&self, rows: &[PartialTotals]) -> Totals {
        let units = &self.units;
        let sum = |part: fn(&PartialTotals) -> f32| rows.iter().map(|row| f64::from(part(row))).sum::<f64>();
        let momentum: DVec3 = rows.iter().map(|row| f64::from(row.mass) * vector(row.velocity)).sum();
        let bulk: f64 = rows.iter().map(|row| 0.5 * f64::from(row.mass) * vector(row.velocity).length_squared()).sum();
        let mass = sum(|row| row.mass) * units.mass;
        let down = self.method.contacts.as_ref().map_or(DVec3::ZERO, |contacts| contacts.world.uniform_gravity);
        let of_zero = mass * self.potential_offset();
        Totals {
            kinetic: (sum(|row| row.kinetic) + bulk) * units.energy(),
            potential: sum(|row| row.potential) * units.energy() + of_zero - mass * down.dot(units.origin),
            spent: (sum(|row| row.dissipated) + joined(self.status.clock.dissipated)) * units.energy(),
            momentum: momentum * units.mass * units.speed(),
            motion: sum(|row| row.motion) * units.mass * units.speed(),
            mass,
            arbitrary: sum(|row| row.arbitrary) * units.energy() + of_zero,
            rest_frame: DVec3::ZERO,
        }
    }

    pub(super) fn read_collisions(&mut self) -> Result<Progress> {
        let Some(contacts) = &mut self.contacts else { return Ok(Progress::Done(Reply::Collisions(Vec::new()))) };
        Ok(match contacts.events.fetch(&self.device.gpu, self.status.clock.events)? {
            Some(fence) => Progress::Waiting(fence),
            None => Progress::Done(Reply::Collisions(contacts.events.log.take())),
        })
    }
}
