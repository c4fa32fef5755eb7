//! Brings a previewed state, its totals and the collisions to the host, in the user's units.

use super::blocks::{TOTALS_SLOTS, joined};
use super::columns::{Column, exported_columns};
use super::transfer::{Arrival, by_column, rows_of_part};
use super::{CodeUnits, GpuEngine, vector};
use crate::gpu::{Download, Kernel, shared_struct};
use crate::model::{Result, Totals};
use crate::physics::{Observation, Observed, Progress, Reply};
use glam::DVec3;
use minijinja::context;
use rayon::prelude::*;
use std::sync::Arc;

/// The most words that one body has in an export.
const WIDEST_EXPORT: usize = 15;
/// Bodies that one thread unpacks at once, within its core's cache.
const UNPACKED_AT_ONCE: usize = 1024;

shared_struct! {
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

    pub struct ExportArgs { first: u32, count: u32 }
}

/// The words of the buffer that bodies leave through. It holds the partial totals too.
/// It costs a body under a byte, and a large store comes back in 64 parts.
pub fn exported_words(capacity: usize) -> usize {
    WIDEST_EXPORT * capacity.min((capacity / 64).max(4096))
}

/// The kernel that lays out some columns for the host.
#[derive(Clone)]
pub struct Export {
    columns: Arc<[Column]>,
    words_each: usize,
    kernel: Kernel<ExportArgs>,
}

/// Some bodies, as the device packs them.
pub struct PackedBodies {
    export: Export,
    words: Vec<u32>,
    units: CodeUnits,
    potential_offset: f64,
}

impl PackedBodies {
    /// The living ones, in the user's units, a few at a time.
    pub fn unpacked(&self) -> impl IndexedParallelIterator<Item = Vec<Observation>> {
        let count = self.words.len() / self.export.words_each;
        (0..count.div_ceil(UNPACKED_AT_ONCE)).into_par_iter().map(move |number| {
            let rows = rows_of_part(number, UNPACKED_AT_ONCE, count);
            let mut seen = vec![Observation::default(); rows.len()];
            for (column, words) in by_column(&*self.export.columns, &self.words, count) {
                column.decode(&words[rows.start * column.words()..rows.end * column.words()], &mut seen);
            }
            seen.retain(|body| body.radius >= 0.0);
            seen.iter_mut().for_each(|body| self.restore_units(body));
            seen
        })
    }

    fn restore_units(&self, body: &mut Observation) {
        let units = &self.units;
        body.mass *= units.mass;
        body.radius *= units.length;
        body.position = units.origin + body.position * units.length;
        body.velocity *= units.speed();
        body.acceleration *= units.acceleration();
        body.potential = body.potential * units.speed().powi(2) + self.potential_offset;
    }
}

impl GpuEngine {
    fn export_of(&mut self, forces: bool) -> Result<Export> {
        if let Some(known) = &self.exports[usize::from(forces)] {
            return Ok(known.clone());
        }
        let columns = exported_columns(self.store.features, forces);
        let mut words_each = 0;
        let mut described = Vec::new();
        for column in &columns {
            described.push(column.described(words_each));
            words_each += column.words();
        }
        let kernel = self.scope().with_values(context! { columns => described }).kernel("physics/export")?;
        Ok(self.exports[usize::from(forces)].insert(Export { columns: columns.into(), words_each, kernel }).clone())
    }

    pub(super) fn export(&mut self, time: f64, forces: bool) -> Result<Progress> {
        if !self.has_preview(time, forces) {
            return Ok(Progress::Working);
        }
        let export = self.export_of(forces)?;
        let at_once = self.work.exported.len() / export.words_each;
        let start = |engine: &mut Self, number: usize| {
            let rows = rows_of_part(number, at_once, engine.slots());
            let pass =
                export.kernel.over(rows.len(), ExportArgs { first: rows.start as u32, count: rows.len() as u32 });
            let encoder = engine.queue.dispatcher.record([pass.whole()])?;
            Download::of(&engine.device.gpu, encoder, &[(&engine.work.exported, 0..rows.len() * export.words_each)])
        };
        Ok(match self.next_part(self.slots().div_ceil(at_once), start)? {
            Arrival::Waiting(fence) => Progress::Waiting(fence),
            Arrival::Part { values: words, .. } => {
                let packed =
                    PackedBodies { export, words, units: self.units, potential_offset: self.potential_offset() };
                Progress::Part(Reply::Bodies(Observed::Packed(packed)))
            }
            Arrival::Finished => Progress::Done(Reply::Nothing),
        })
    }

    pub(super) fn sum_totals(&mut self, time: f64) -> Result<Progress> {
        if !self.has_preview(time, true) {
            return Ok(Progress::Working);
        }
        let groups = self.slots().div_ceil(TOTALS_SLOTS as usize);
        let start = |engine: &mut Self, _| {
            let pass = engine.scope().kernel("physics/totals")?.in_groups(groups, ());
            let encoder = engine.queue.dispatcher.record([pass.whole()])?;
            Download::of(&engine.device.gpu, encoder, &[(&engine.work.partial_totals, 0..groups)])
        };
        Ok(match self.next_part(1, start)? {
            Arrival::Waiting(fence) => Progress::Waiting(fence),
            Arrival::Part { values, .. } => Progress::Done(Reply::Totals(self.totals_of(&values))),
            Arrival::Finished => Progress::Done(Reply::Nothing),
        })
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
