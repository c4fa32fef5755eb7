//! The fast multipole solver: its buffers, and how they grow. `docs/gravity.md` has the method.

mod capacity;
mod census;
mod operators;
mod passes;

pub use census::Work;

use super::Tuning;
use super::blocks::{Signals, halt};
use crate::gpu::{Bindings, Gpu, Storage};
use crate::model::{Error, Result};
use capacity::{Capacity, PROBE_SHARES, SHARDS};
use glam::{UVec4, Vec4};
use operators::Operators;

pub struct Tree {
    /// The engine's buffers.
    shared: Bindings,
    own: Bindings,
    bodies: usize,
    order: usize,
    tuning: Tuning,
    capacity: Capacity,
}

impl Tree {
    /// The order of expansion that reaches `accuracy` soonest.
    fn order(accuracy: f64) -> usize {
        match accuracy {
            3e-3.. => 4,
            1e-4.. => 5,
            _ => 6,
        }
    }

    /// The error first allowed to one expansion, as a share of the force. Probes then steer it.
    pub fn tolerance(accuracy: f64) -> f64 {
        3.0 * accuracy
    }

    /// Device memory for one body, in bytes, on a galaxy.
    pub fn bytes_each(accuracy: f64) -> u64 {
        // Each tenfold gain in accuracy about doubles the lists.
        (45.0 + 60.0 * (1e-3 / accuracy).powf(0.3)) as u64
    }

    pub fn new(gpu: &Gpu, shared: &Bindings, bodies: usize, accuracy: f64, tuning: Tuning) -> Result<Self> {
        let capacity = Capacity::guess(bodies, tuning.leaf, accuracy);
        let mark_tiles = capacity.levels() * (bodies / 256 + 1);
        let own = Bindings::from([
            ("sorted", Storage::new::<Vec4>(gpu, bodies)?),
            ("marks", Storage::new::<u32>(gpu, 8 * mark_tiles)?),
            ("table", Storage::new::<u32>(gpu, mark_tiles.max(256 * bodies.div_ceil(tuning.sort_tile)))?),
            ("row_totals", Storage::new::<u32>(gpu, 256)?),
            ("probe_sums", Storage::new::<Vec4>(gpu, 8 * PROBE_SHARES)?),
            ("levels", Storage::new::<UVec4>(gpu, 16)?),
            ("chunks_taken", Storage::new::<u32>(gpu, 32 * SHARDS)?),
        ]);
        let mut tree = Self { shared: shared.clone(), own, bodies, order: Self::order(accuracy), tuning, capacity };
        tree.allocate(gpu)?;
        Ok(tree)
    }

    /// Threads of the near field: a leaf's last item may be part empty.
    fn most_near_items(&self) -> usize {
        self.bodies / self.tuning.near_targets + self.capacity.cells[0]
    }

    fn allocate(&mut self, gpu: &Gpu) -> Result<()> {
        let (capacity, operators) = (&self.capacity, Operators::new(self.order));
        let cells = capacity.all_cells();
        for (name, words) in [
            ("cells", 12 * cells),
            ("notes", 8 * cells),
            ("moments", 4 * operators.moment_vectors() * cells),
            ("locals", 4 * operators.local_vectors() * cells),
            ("order", self.bodies + self.most_near_items()),
            ("pool", capacity.pool_words()),
        ] {
            if words > u32::MAX as usize {
                return Err(Error::DeviceFull);
            }
            if self.own.get(name).is_none_or(|old| old.bytes() < 4 * words as u64) {
                self.own.remove(name).inspect(Storage::release);
                gpu.finish()?;
                self.own.insert(name, Storage::new::<u32>(gpu, words)?);
            }
        }
        let starts: Vec<UVec4> =
            (0..=capacity.levels()).map(|level| UVec4::splat(capacity.start(level) as u32)).collect();
        self.own["levels"].write(gpu, 0, &starts);
        Ok(())
    }

    /// Makes room for what `signals` says was full.
    pub fn grow(&mut self, gpu: &Gpu, signals: &Signals) -> Result<()> {
        if signals.halt & halt::KEYS_SHORT != 0 {
            self.capacity.key_bits += 8;
        } else if signals.halt & halt::CELLS_FULL != 0 {
            self.capacity.hold_cells(&self.own["row_totals"].read(gpu, 0, 16)?);
        } else if signals.halt & halt::LOOP_CUT != 0 {
            let cause = "this driver cut a long loop short; use a later Mesa, or --gravity direct";
            return Err(Error::Device(cause.to_owned()));
        } else if signals.halt & halt::LISTS_FULL != 0 {
            self.capacity.chunks += self.capacity.chunks / 6;
        }
        self.allocate(gpu)
    }

    pub fn own_bytes(&self) -> u64 {
        self.own.values().map(Storage::bytes).sum()
    }

    fn buffers(&self) -> Bindings {
        let mut buffers = self.shared.clone();
        buffers.extend(self.own.clone());
        // Both are done with before the buffers that they borrow are written.
        buffers.insert("pairs", self.shared["field"].clone());
        buffers.insert("links", self.own["pool"].clone());
        buffers
    }
}
