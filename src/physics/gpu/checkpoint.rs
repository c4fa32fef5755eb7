//! The restart block of a run on the device: its clock, its store, and any index that the next step may keep.

use super::columns::{Features, Source};
use super::program::Gravity;
use super::restart_columns::{StoredRows, restore};
use super::start::Setup;
use super::transfer::{Arrival, rows_of_part};
use super::{CodeUnits, DeviceContext, GpuEngine, Tuning, blocks};
use crate::gpu::{Array, Binding, Download};
use crate::model::{Bodies, Checkpoint, Result, Values};
use crate::physics::{Method, Progress, Reply};

/// Rows in one part: some megabytes.
const SAVED_AT_ONCE: usize = 1 << 17;

impl GpuEngine {
    fn kept_index(&self) -> Vec<(&'static str, Array<u32>, usize)> {
        match (&self.gravity, self.status.clock.index_age) {
            (Gravity::Tree(tree), 1..) => {
                tree.index.kept().map(|(name, array, length)| (name, array.clone(), length)).into()
            }
            _ => Vec::new(),
        }
    }

    /// The store's rows come first, as parts of the reply. The index and the fields end it.
    pub(super) fn save(&mut self) -> Result<Progress> {
        let count = self.slots();
        let of_store = count.div_ceil(SAVED_AT_ONCE);
        let index = self.kept_index();
        let start = |engine: &mut Self, number: usize| {
            let rows = || rows_of_part(number, SAVED_AT_ONCE, count);
            let parts: Vec<(&Binding, _)> = match number < of_store {
                true => engine.store.columns().iter().map(|(_, binding)| (binding, rows())).collect(),
                false => index.iter().map(|(_, array, length)| (&**array, 0..*length)).collect(),
            };
            Download::of(&engine.device.gpu, engine.device.gpu.encoder(), &parts)
        };
        Ok(match self.next_part::<u32>(of_store + usize::from(!index.is_empty()), start)? {
            Arrival::Waiting(fence) => Progress::Waiting(fence),
            Arrival::Part { number, values: words } if number < of_store => {
                let rows = rows_of_part(number, SAVED_AT_ONCE, count);
                Progress::Part(Reply::Stored(StoredRows {
                    store: self.store.clone(),
                    units: self.units,
                    rows,
                    count,
                    words,
                }))
            }
            Arrival::Part { values: mut words, .. } => {
                let mut checkpoint = self.fields();
                for (name, _, length) in index.into_iter().rev() {
                    let own = if length == words.len() {
                        std::mem::take(&mut words)
                    } else {
                        words.split_off(words.len() - length)
                    };
                    checkpoint.put_column(name, 1, Values::U32(own));
                }
                Progress::Done(Reply::Checkpoint(checkpoint))
            }
            Arrival::Finished => Progress::Done(Reply::Checkpoint(self.fields())),
        })
    }

    fn fields(&self) -> Checkpoint {
        let mut checkpoint = Checkpoint::default();
        checkpoint.put("units", self.units);
        checkpoint.put("features", self.store.features);
        checkpoint.put("params", self.params);
        checkpoint.put("clock", self.status.clock);
        checkpoint.put("steps", self.steps);
        checkpoint.put("origin", self.origin);
        checkpoint.put("adapter", self.device.gpu.name());
        checkpoint.put("tuning", self.device.tuning);
        checkpoint
    }

    /// `bodies` are those that the checkpoint was saved with.
    pub fn resume(device: &DeviceContext, bodies: &Bodies, checkpoint: &Checkpoint, method: &Method) -> Result<Self> {
        let units: CodeUnits = checkpoint.field("units")?;
        let features: Features = checkpoint.field("features")?;
        let mut clock: blocks::Clock = checkpoint.field("clock")?;
        let steps: u64 = checkpoint.field("steps")?;
        let origin: (f64, u64) = checkpoint.field("origin")?;
        let count = clock.bodies as usize;
        checkpoint.column::<u32>("id", count)?;
        if count == 0
            || bodies.is_empty()
            || origin.1 > steps
            || (Features { wide_ids: false, radii: features.contacts, ..features }) != Features::of(method)
            || clock.lowest_level.max(clock.few_levels) > blocks::LEVEL_MASK
            || clock.tick_doublings > blocks::MOST_TICK_DOUBLINGS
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
        let gpu = &device.gpu;
        let setup = Setup { units, features, params: checkpoint.field("params")?, clock };
        let mut engine = Self::allocate(&device, method, setup)?;
        restore(gpu, &engine.store, count, checkpoint, Source::new(bodies, &units))?;
        if let (Gravity::Tree(tree), 1..) = (&mut engine.gravity, clock.index_age) {
            tree.index.restore(gpu, checkpoint)?;
            tree.follow_index(gpu)?;
        }
        if features.own_steps {
            engine.levels.level_counts.write(gpu, 0, &level_counts(checkpoint.column("level", count)?));
        }
        engine.contacts.iter_mut().for_each(|contacts| contacts.edited_at = clock.steps);
        engine.steps = steps;
        engine.origin = origin;
        Ok(engine)
    }
}

fn level_counts(levels: &[u32]) -> [u32; blocks::LEVEL_MASK as usize + 1] {
    let mut counts = [0; blocks::LEVEL_MASK as usize + 1];
    levels.iter().for_each(|word| counts[(word & blocks::LEVEL_MASK) as usize] += 1);
    counts
}
