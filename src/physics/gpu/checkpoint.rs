//! The device's state, to the host and back. A body that merges leaves a ghost in its slot;
//! the same round trip sweeps the ghosts out.

use super::{CodeUnits, DeviceContext, GpuEngine, blocks};
use crate::model::{Checkpoint, Result};
use crate::physics::{Engine, Method};
use glam::Vec4;

/// The buffers that a step depends on, and their words for each body.
const COLUMNS: [(&str, usize); 6] =
    [("place", 4), ("place_low", 2), ("velocity", 4), ("acceleration", 4), ("ledger", 4), ("material", 2)];

impl GpuEngine {
    fn columns(&self) -> impl Iterator<Item = (&'static str, usize)> {
        COLUMNS.into_iter().filter(|(name, _)| self.buffers.contains_key(name))
    }

    pub(super) fn checkpoint(&self) -> Result<Checkpoint> {
        let (mut checkpoint, count) = (Checkpoint::default(), self.resident.count);
        checkpoint.note("bodies", count);
        checkpoint.note("frame", self.resident.frame);
        checkpoint.note("steps", self.steps);
        checkpoint.note("spent", self.spent_by_ghosts);
        checkpoint.put("id", &self.resident.id);
        checkpoint.put("params", &[self.params]);
        checkpoint.put("clock", &[self.status.clock]);
        for (name, words) in self.columns() {
            checkpoint.arrays.insert(name.to_owned(), self.buffers[name].read(&self.gpu, 0, words * count)?);
        }
        Ok(checkpoint)
    }

    pub fn resume(device: &DeviceContext, checkpoint: &Checkpoint, method: &Method) -> Result<Self> {
        let (count, frame): (usize, CodeUnits) = (checkpoint.noted("bodies")?, checkpoint.noted("frame")?);
        let id = Some(checkpoint.ids(count)?).filter(|id| !id.is_empty()).ok_or_else(|| Checkpoint::damaged("id"))?;
        let params = blocks::Params { bodies: count as u32, zero: 0, ..checkpoint.get("params", 1)?[0] };
        let mut engine = Self::allocate(device, id.into(), frame, method, params, checkpoint.get("clock", 1)?[0])?;
        for (name, words) in engine.columns() {
            engine.buffers[name].write_all(&engine.gpu, checkpoint.words(name, words * count)?)?;
        }
        if engine.contacts.is_some() {
            engine.set_radii(&checkpoint.get("ledger", count)?);
        }
        (engine.steps, engine.spent_by_ghosts) = (checkpoint.noted("steps")?, checkpoint.noted("spent")?);
        Ok(engine)
    }

    pub(super) fn set_radii(&self, ledger: &[Vec4]) {
        self.buffers["radius"].write(&self.gpu, 0, &ledger.iter().map(|row| row.w).collect::<Vec<f32>>());
    }

    pub(super) fn sweep_ghosts(&mut self) -> Result<()> {
        let (collisions, mut checkpoint) = (self.take_collisions()?, self.checkpoint()?);
        let (ledger, frame) = (checkpoint.get::<Vec4>("ledger", self.resident.count)?, self.resident.frame);
        for (name, words) in self.columns().chain([("id", 2)]) {
            let rows = checkpoint.words(name, words * ledger.len())?.chunks(words).zip(&ledger);
            let living = rows.filter(|(_, row)| row.w >= 0.0).flat_map(|(words, _)| words).copied().collect();
            checkpoint.arrays.insert(name.to_owned(), living);
        }
        let spent: f64 = ledger.iter().filter(|row| row.w < 0.0).map(|row| f64::from(row.z)).sum();
        checkpoint.note("spent", self.spent_by_ghosts + spent * frame.mass * frame.speed().powi(2));
        checkpoint.note("bodies", ledger.iter().filter(|row| row.w >= 0.0).count());
        checkpoint.put("clock", &[blocks::Clock { ghosts: 0, ..self.status.clock }]);
        *self = Self { collisions, ..Self::resume(&self.device, &checkpoint, &self.method)? };
        Ok(())
    }
}
