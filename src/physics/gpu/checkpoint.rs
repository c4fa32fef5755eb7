//! The restart block of a run on the device: its clock, and every column of the store.

use super::columns::{Column, Features};
use super::program::Gravity;
use super::start::Setup;
use super::{CodeUnits, DeviceContext, GpuEngine, Tuning, blocks};
use crate::gpu::{Binding, Download};
use crate::model::{Checkpoint, Result, Values};
use crate::physics::{Method, Progress, Reply};

impl GpuEngine {
    /// The arrays that the next step depends on: each with its name, its rows, and whether it holds floats.
    fn saved_arrays(&self) -> Vec<(&'static str, Binding, usize, bool)> {
        let of_store =
            |(column, binding): &(Column, Binding)| (column.name, binding.clone(), self.slots(), column.holds_floats());
        let mut arrays: Vec<_> = self.store.columns().iter().map(of_store).collect();
        if let (Gravity::Tree(tree), 1..) = (&self.gravity, self.status.clock.index_age) {
            arrays.extend(tree.index.kept().map(|(name, array, rows)| (name, Binding::clone(array), rows, false)));
        }
        arrays
    }

    /// One array comes back at a time.
    pub(super) fn save(&mut self) -> Result<Progress> {
        for (name, binding, count, holds_floats) in self.saved_arrays().into_iter().skip(self.parts) {
            let gpu = self.device.gpu.clone();
            let words = match self.downloaded::<u32>(|_| Download::of(&gpu, gpu.encoder(), &[(&binding, 0..count)]))? {
                Ok(words) => words,
                Err(waiting) => return Ok(waiting),
            };
            let width = words.len() / count;
            let values = match holds_floats {
                true => Values::F32(words.into_iter().map(f32::from_bits).collect()),
                false => Values::U32(words),
            };
            self.saved.put_column(name, width, values);
            self.parts += 1;
        }
        let mut checkpoint = std::mem::take(&mut self.saved);
        checkpoint.put("units", self.units);
        checkpoint.put("features", self.store.features);
        checkpoint.put("params", self.params);
        checkpoint.put("clock", self.status.clock);
        checkpoint.put("steps", self.steps);
        checkpoint.put("origin", self.origin);
        checkpoint.put("adapter", self.device.gpu.name());
        checkpoint.put("tuning", self.device.tuning);
        Ok(Progress::Done(Reply::Checkpoint(checkpoint)))
    }

    pub fn resume(device: &DeviceContext, checkpoint: &Checkpoint, method: &Method) -> Result<Self> {
        let (units, features): (CodeUnits, Features) = (checkpoint.field("units")?, checkpoint.field("features")?);
        let mut clock: blocks::Clock = checkpoint.field("clock")?;
        let (steps, origin): (u64, (f64, u64)) = (checkpoint.field("steps")?, checkpoint.field("origin")?);
        let count = clock.bodies as usize;
        checkpoint.column::<u32>("id", count)?;
        if count == 0
            || origin.1 > steps
            || (Features { wide_ids: false, radii: features.contacts, ..features }) != Features::of(method)
            || clock.lowest_level.max(clock.few_levels) > blocks::LEVEL_MASK
            || (features.contacts && !features.radii)
        {
            return Err(Checkpoint::damaged("clock"));
        }
        // The kernels' shapes set the order of the sums. They give the same bits only on the same adapter.
        let mut device = device.clone();
        if checkpoint.field::<String>("adapter")? == device.gpu.name() {
            device.tuning =
                checkpoint.field::<Tuning>("tuning")?.checked().map_err(|_| Checkpoint::damaged("tuning"))?;
        } else {
            clock.index_age = 0;
        }
        let mut engine =
            Self::allocate(&device, method, Setup { units, features, params: checkpoint.field("params")?, clock })?;
        for (column, binding) in engine.store.columns() {
            let bytes = match column.holds_floats() {
                true => bytemuck::cast_slice(checkpoint.column::<f32>(column.name, count * column.words())?),
                false => bytemuck::cast_slice(checkpoint.column::<u32>(column.name, count * column.words())?),
            };
            binding.write_bytes(&device.gpu, 0, bytes);
            device.gpu.flush()?;
        }
        if let (Gravity::Tree(tree), 1..) = (&mut engine.gravity, clock.index_age) {
            tree.index.restore(&device.gpu, checkpoint)?;
            tree.follow_index(&device.gpu)?;
        }
        if features.own_steps {
            let mut counts = [0u32; blocks::LEVEL_MASK as usize + 1];
            checkpoint
                .column::<u32>("level", count)?
                .iter()
                .for_each(|word| counts[(word & blocks::LEVEL_MASK) as usize] += 1);
            engine.levels.level_counts.write_bytes(&device.gpu, 0, bytemuck::cast_slice(&counts));
        }
        engine.contacts.iter_mut().for_each(|contacts| contacts.edited_at = clock.steps);
        (engine.steps, engine.origin) = (steps, origin);
        Ok(engine)
    }
}
