//! The spatial index: the bodies along a Morton curve, cut into nested cells that each know their bounding sphere.
//! It knows nothing of what walks it. A kernel in its scope includes `index/cell.wgsl` to read it, and
//! `index/traversal.wgsl` to walk it. `docs/gravity.md` has the method.

mod capacity;
mod kept;
mod passes;

pub use capacity::Capacity;
pub use passes::Level;

use super::Tuning;
use super::blocks::{Blocks, halt};
use super::columns::Features;
use crate::gpu::{Array, Block, Download, Gpu, KeyValue, Resources, RowScan, Scope, constants, resources};
use crate::model::Result;
use minijinja::{Value, context};

constants! {
    fn wgsl;
    /// Enough for 2^32 bodies in leaves of 8.
    MOST_LEVELS = 9;
    /// Bodies whose marks one workgroup counts.
    MARK_TILE = 256;
}

/// The bits of a key that hold a body's class of softening.
const CLASS_BITS: u32 = 3;

resources! {
    struct Buffers {
        /// The bits of the bodies in the index's order: their positions about their leaves' centres, and their masses.
        sorted: Array<[u32; 4]>,
        cells: Array<[u32; 4]>,
        /// The slot that each sorted body came from.
        order: Array<u32>,
        /// A row for each level, with a bit for each body at which one of its cells begins.
        marks: Array<u32>,
        /// With own softening, the bits of the sorted bodies' half squares.
        sorted_softening: Array<u32>,
        /// The groups of up to `near_targets` active bodies that the leaves are cut into, in no order.
        target_groups: Array<u32>,
        /// With own steps, how many of a cell's bodies or children are active.
        cell_targets: Array<u32>,
        level_starts: Block<[[u32; 4]; MOST_LEVELS as usize + 1]>,
    }

    /// Each is done with before the memory that it borrows is written.
    struct Aliases {
        key_values: Array<KeyValue>,
        /// Of `sorted`, until the gather.
        sorted_keys: Array<[u32; 4]>,
        /// Each word of the bodies' keys, by slot, and then in the same memory the cells' links.
        slot_keys: Array<u32>,
        links: Array<u32>,
    }
}

/// Memory that the index borrows while it is built.
pub struct Scratch {
    /// Two for each body.
    pub pairs: Array<KeyValue>,
    /// At least [`Index::scratch_words`].
    pub words: Array<u32>,
}

pub struct Index {
    pub bodies: usize,
    pub capacity: Capacity,
    /// The bodies that it has room for.
    room: usize,
    tuning: Tuning,
    features: Features,
    buffers: Buffers,
    /// For the sort's histograms, and then for the marks.
    scan: RowScan,
    sort_stop: Block<u32>,
}

/// The tiles of one level's marks, which have a bit for the end too.
fn mark_tiles(bodies: usize) -> usize {
    bodies / MARK_TILE as usize + 1
}

fn mark_words(bodies: usize, levels: usize) -> usize {
    levels * mark_tiles(bodies) * MARK_TILE as usize / 32
}

impl Buffers {
    fn new(gpu: &Gpu, room: usize, capacity: &Capacity, tuning: &Tuning, features: Features) -> Result<Self> {
        let if_used = |is_used: bool, length: usize| if is_used { length } else { 1 };
        let [sorted, cells] = Array::packed(gpu, [room.max(Index::LEAST_SPENT), 3 * capacity.all_cells()])?;
        let [order, marks, target_groups, sorted_softening, cell_targets] = Array::packed(
            gpu,
            [
                room,
                mark_words(room, MOST_LEVELS as usize),
                // A leaf's last group may be part empty.
                room / tuning.near_targets + capacity.cells[0],
                if_used(features.own_softening, room),
                if_used(features.own_steps, capacity.all_cells()),
            ],
        )?;
        let level_starts = Block::new(gpu)?;
        Ok(Self { sorted, cells, order, marks, target_groups, sorted_softening, cell_targets, level_starts })
    }
}

fn new_scan(gpu: &Gpu, room: usize, tuning: &Tuning, stop: Block<u32>) -> Result<RowScan> {
    let of_marks = MOST_LEVELS as usize * mark_tiles(room);
    RowScan::new(gpu, of_marks.max(tuning.sort_shape().table_length(room)), stop)
}

impl Index {
    /// [`Self::spent`] has room for at least this many vectors.
    pub const LEAST_SPENT: usize = 512;

    pub fn new(gpu: &Gpu, blocks: &Blocks, bodies: usize, tuning: Tuning, features: Features) -> Result<Self> {
        let capacity = Capacity::guess(bodies, tuning.leaf);
        let index = Self {
            bodies,
            room: bodies,
            tuning,
            features,
            buffers: Buffers::new(gpu, bodies, &capacity, &tuning, features)?,
            scan: new_scan(gpu, bodies, &tuning, blocks.signals.prefix())?,
            sort_stop: blocks.sort_stop.clone(),
            capacity,
        };
        index.write_level_starts(gpu);
        Ok(index)
    }

    /// Makes it an index of `bodies`, in a store with `room` for more. The number of levels follows from `bodies` alone.
    pub fn fit(&mut self, gpu: &Gpu, bodies: usize, room: usize) -> Result<()> {
        let mut capacity = Capacity::guess(room, self.tuning.leaf).at_least(&self.capacity);
        capacity.cells.truncate(Capacity::guess(bodies, self.tuning.leaf).levels());
        self.bodies = bodies;
        self.make_room(gpu, room.max(self.room), capacity)
    }

    /// Makes room for what `faults` say was full. `level_sizes` come from [`Self::download_level_sizes`].
    pub fn grow(&mut self, gpu: &Gpu, faults: u32, level_sizes: &[u32]) -> Result<()> {
        let mut capacity = self.capacity.clone();
        if faults & halt::KEYS_SHORT != 0 {
            capacity.key_bits += 8;
        } else if faults & halt::CELLS_FULL != 0 {
            capacity.hold_cells(level_sizes);
        }
        self.make_room(gpu, self.room, capacity)
    }

    /// New buffers lose the index. Only a trial that builds one can outgrow them, or a change of the bodies.
    fn make_room(&mut self, gpu: &Gpu, room: usize, capacity: Capacity) -> Result<()> {
        let has_more_cells =
            capacity.all_cells() > self.capacity.all_cells() || capacity.cells[0] > self.capacity.cells[0];
        if room > self.room || has_more_cells {
            self.buffers.release(gpu)?;
            self.buffers = Buffers::new(gpu, room, &capacity, &self.tuning, self.features)?;
            self.scan = new_scan(gpu, room, &self.tuning, self.scan.stop.clone())?;
        }
        self.room = room;
        self.capacity = capacity;
        self.write_level_starts(gpu);
        Ok(())
    }

    fn write_level_starts(&self, gpu: &Gpu) {
        let start = |level: usize| [self.capacity.start(level.min(self.capacity.levels())) as u32; 4];
        self.buffers.level_starts.write(gpu, std::array::from_fn(start));
    }

    /// Each level's cells, and one more for its end.
    pub fn download_level_sizes(&self, gpu: &Gpu) -> Result<Download> {
        Download::of(gpu, gpu.encoder(), &[(&self.scan.row_totals.words(), 0..self.capacity.levels())])
    }

    /// Keys of one word go straight to the sort, and a cell has two links.
    pub fn scratch_words(&self) -> usize {
        let words = self.capacity.key_words() as usize;
        (if words > 1 { words * self.room } else { 0 }).max(2 * self.capacity.all_cells())
    }

    /// The slots of the bodies in its order, as of the latest trial.
    pub fn order(&self) -> &Array<u32> {
        &self.buffers.order
    }

    /// The memory of the sorted bodies, for use once the last walk is over. It has a vector for each body.
    pub fn spent(&self) -> Array<[f32; 4]> {
        self.buffers.sorted.alias()
    }

    pub fn bytes(&self) -> u64 {
        self.scan.bytes() + self.buffers.bytes()
    }

    /// `engine`, with the index.
    pub fn add_to(&self, engine: &Scope) -> Scope {
        let values = context! {
            key_words => self.capacity.key_words(),
            class_bits => if self.features.own_softening { CLASS_BITS } else { 0 },
            mark_tile => MARK_TILE,
            ..Value::from_serialize(self.tuning)
        };
        engine.with(&self.scan).with(&self.buffers).with_values(values).declaring(&wgsl())
    }
}
