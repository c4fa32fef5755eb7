//! The fast multipole method, with Cartesian expansions and a dual tree walk (Dehnen 2002, 2014).
//! `docs/gravity.md` has the method.
//!
//! It costs O(N), and holds the median relative force error to a bound from 1e-5 to 1e-2. The forces on a pair are not
//! exactly opposite. Indices are 32 bits, and the interaction lists run out of them first, at some 300 million bodies.

mod capacity;
mod load;
mod operators;
mod passes;
mod statistics;

pub use load::Load;
pub use statistics::Work;

use super::Tuning;
use super::blocks::{Signals, halt};
use super::columns::Features;
use crate::gpu::{Array, Block, Download, Gpu, KeyValue, Resources, RowScan, constants, resources, shared_struct};
use crate::model::{Error, Result};
use capacity::Capacity;
use operators::Operators;

constants! {
    fn wgsl;
    /// Enough for 2^32 bodies in leaves of 8.
    MOST_LEVELS = 9;
    /// Bodies whose marks one workgroup counts.
    MARK_TILE = 256;
    /// The parts of the interaction lists that have a counter each, and the words between two counters.
    SHARDS = 64;
    SHARD_STRIDE = 32;
    /// Bodies that get an exact sum in each step, and the most workgroups that share those sums.
    PROBES = 8;
    PROBE_SHARES = 1024;
}

shared_struct! {
    /// Where a cell's three interaction lists begin and how long they are, and what the walk needs besides.
    pub struct CellLists {
        far_first: u32,
        far_count: u32,
        open_first: u32,
        open_count: u32,
        per_body_first: u32,
        per_body_count: u32,
        parent: u32,
        /// The base-2 logarithm of the acceleration that its errors are held against.
        log_acceleration: f32,
    }
}

resources! {
    /// Their lengths follow the room for bodies.
    struct BodyBuffers {
        /// The bodies in tree order, about their leaves' centres.
        sorted: Array<[f32; 4]>,
        /// The slot that each of those came from.
        order: Array<u32>,
        marks: Array<u32>,
        /// With own softening, the bits of the half squares in tree order.
        sorted_softening: Array<u32>,
        /// The groups of up to `near_targets` bodies that the leaves are cut into, in no order.
        target_groups: Array<u32>,
        probe_sums: Array<[f32; 4]>,
        shard_words: Array<u32>,
        level_starts: Block<[[u32; 4]; MOST_LEVELS as usize + 1]>,
    }

    struct CellBuffers {
        cells: Array<[u32; 4]>,
        moments: Array<[u32; 4]>,
        locals: Array<[f32; 4]>,
        lists: Array<CellLists>,
        /// The leaves that have a list for M2P, in no order.
        wide_leaves: Array<u32>,
        /// The bits of the mean half square of a cell's softening, and of the farthest that a body's is from it.
        cell_softening: Array<[u32; 4]>,
        /// With own steps: whether a cell has an active body, and the bits of its rate among its far cells.
        cell_is_active: Array<u32>,
        cell_rates: Array<u32>,
    }

    /// Each is done with before the buffer that it borrows is written.
    struct Aliases {
        /// Of the field, until P2P.
        key_values: Array<KeyValue>,
        /// Of `sorted`, until the gather.
        sorted_keys: Array<[u32; 4]>,
        /// Of `list_entries`, until the walk.
        links: Array<u32>,
    }

    struct Entries {
        list_entries: Array<u32>,
    }
}

pub struct Tree {
    bodies: usize,
    accuracy: f64,
    tuning: Tuning,
    features: Features,
    capacity: Capacity,
    field: Array<[f32; 4]>,
    /// For the sort's histograms, and then for the marks.
    scan: RowScan,
    of_bodies: BodyBuffers,
    of_cells: CellBuffers,
    entries: Entries,
    recording: Option<load::Recording>,
}

impl BodyBuffers {
    fn new(gpu: &Gpu, room: usize, tuning: &Tuning, leaves: usize, features: Features) -> Result<Self> {
        let marks = mark_tiles(room) * MARK_TILE as usize / 32;
        // A leaf's last group may be part empty.
        let lengths = [room, marks, room / tuning.near_targets + leaves, if features.own_softening { room } else { 1 }];
        let [order, marks, target_groups, sorted_softening] = Array::packed(gpu, lengths)?;
        Ok(Self {
            sorted: Array::new(gpu, room)?,
            order,
            marks,
            target_groups,
            sorted_softening,
            probe_sums: Array::new(gpu, (PROBES * PROBE_SHARES) as usize)?,
            shard_words: Array::new(gpu, (SHARDS * SHARD_STRIDE) as usize)?,
            level_starts: Block::new(gpu)?,
        })
    }
}

impl CellBuffers {
    fn new(gpu: &Gpu, capacity: &Capacity, operators: &Operators, features: Features) -> Result<Self> {
        let count = capacity.all_cells();
        let [softened, stepped] = [features.own_softening, features.own_steps].map(|used| if used { count } else { 1 });
        let [cells, moments, cell_softening] =
            Array::packed(gpu, [3 * count, operators.moment_vectors() * count, softened])?;
        let [wide_leaves, cell_is_active, cell_rates] = Array::packed(gpu, [count, stepped, stepped])?;
        let locals = Array::new(gpu, operators.local_vectors() * count)?;
        let lists = Array::new(gpu, count)?;
        Ok(Self { cells, moments, locals, lists, wide_leaves, cell_softening, cell_is_active, cell_rates })
    }
}

/// The tiles of marks on all levels that there could be.
fn mark_tiles(bodies: usize) -> usize {
    MOST_LEVELS as usize * (bodies / MARK_TILE as usize + 1)
}

fn new_scan(gpu: &Gpu, room: usize, tuning: &Tuning, stop: Block<u32>) -> Result<RowScan> {
    RowScan::new(gpu, mark_tiles(room).max(tuning.sort_shape().table_length(room)), stop)
}

/// The order of expansion that reaches `accuracy` soonest.
fn expansion_order(accuracy: f64) -> usize {
    match accuracy {
        3e-3.. => 4,
        1e-4.. => 5,
        _ => 6,
    }
}

impl Tree {
    /// The error first allowed to one expansion, as a share of the force. The probes then move it.
    pub fn tolerance(accuracy: f64) -> f64 {
        3.0 * accuracy
    }

    /// Device memory for one body, in bytes, on a galaxy.
    pub fn bytes_each(accuracy: f64) -> u64 {
        // Each tenfold gain in accuracy about doubles the lists.
        (45.0 + 60.0 * (1e-3 / accuracy).powf(0.3)) as u64
    }

    pub fn new(
        gpu: &Gpu,
        signals: &Block<Signals>,
        field: &Array<[f32; 4]>,
        bodies: usize,
        accuracy: f64,
        tuning: Tuning,
        features: Features,
    ) -> Result<Self> {
        let capacity = Capacity::guess(bodies, &tuning, accuracy);
        capacity.check_indices(bodies, tuning.segment())?;
        let tree = Self {
            bodies,
            accuracy,
            tuning,
            features,
            recording: None,
            field: field.clone(),
            scan: new_scan(gpu, bodies, &tuning, signals.prefix())?,
            of_bodies: BodyBuffers::new(gpu, bodies, &tuning, capacity.cells[0], features)?,
            of_cells: CellBuffers::new(gpu, &capacity, &Operators::new(expansion_order(accuracy)), features)?,
            entries: Entries { list_entries: Array::new(gpu, capacity.list_words(tuning.segment()))? },
            capacity,
        };
        tree.write_level_starts(gpu);
        Ok(tree)
    }

    /// Makes it a tree of `bodies`, in a store with `room` for more.
    pub fn fit(&mut self, gpu: &Gpu, field: &Array<[f32; 4]>, bodies: usize, room: usize) -> Result<()> {
        let levels = Capacity::guess(bodies, &self.tuning, self.accuracy).levels();
        self.capacity = Capacity::guess(room, &self.tuning, self.accuracy).at_least(&self.capacity);
        self.capacity.cells.truncate(levels);
        (self.bodies, self.field) = (bodies, field.clone());
        self.allocate(gpu, room)
    }

    /// Replaces the buffers that are too small. The old ones go first, so that both need not fit at once.
    fn allocate(&mut self, gpu: &Gpu, room: usize) -> Result<()> {
        fn release(old: &impl Resources, gpu: &Gpu) -> Result<()> {
            old.named().into_iter().for_each(|(_, binding)| binding.release());
            gpu.flush()
        }
        let capacity = &self.capacity;
        let tuning = &self.tuning;
        capacity.check_indices(self.bodies, tuning.segment())?;
        let groups = room / tuning.near_targets + capacity.cells[0];
        if self.of_bodies.sorted.len() < room || self.of_bodies.target_groups.len() < groups {
            release(&self.of_bodies, gpu)?;
            self.of_bodies = BodyBuffers::new(gpu, room, tuning, capacity.cells[0], self.features)?;
            self.scan = new_scan(gpu, room, tuning, self.scan.stop.clone())?;
        }
        if self.of_cells.lists.len() < capacity.all_cells() {
            release(&self.of_cells, gpu)?;
            self.of_cells = CellBuffers::new(gpu, capacity, &self.operators(), self.features)?;
        }
        if self.entries.list_entries.len() < capacity.list_words(tuning.segment()) {
            release(&self.entries, gpu)?;
            self.entries.list_entries = Array::new(gpu, capacity.list_words(tuning.segment()))?;
        }
        self.write_level_starts(gpu);
        Ok(())
    }

    fn write_level_starts(&self, gpu: &Gpu) {
        let start = |level: usize| [self.capacity.start(level.min(self.capacity.levels())) as u32; 4];
        self.of_bodies.level_starts.write(gpu, std::array::from_fn(start));
    }

    /// Each level's cells, and one more for its end.
    pub fn download_level_sizes(&self, gpu: &Gpu) -> Result<Download> {
        Download::of(gpu, gpu.encoder(), &[(&self.scan.row_totals.words(), 0..self.capacity.levels())])
    }

    /// Makes room for what `faults` say was full.
    pub fn grow(&mut self, gpu: &Gpu, faults: u32, level_sizes: &[u32]) -> Result<()> {
        if faults & halt::KEYS_SHORT != 0 {
            self.capacity.key_bits += 8;
        } else if faults & halt::CELLS_FULL != 0 {
            self.capacity.hold_cells(level_sizes);
        } else if faults & halt::LOOP_CUT != 0 {
            let cause = "this driver cut a long loop short; use a later Mesa, or `gravity = direct`";
            return Err(Error::Device(cause.to_owned()));
        } else if faults & halt::LISTS_FULL != 0 {
            self.capacity.shard_room += self.capacity.shard_room / 6;
        }
        self.allocate(gpu, self.of_bodies.sorted.len())
    }

    pub fn bytes(&self) -> u64 {
        self.scan.bytes() + self.of_bodies.bytes() + self.of_cells.bytes() + self.entries.bytes()
    }

    /// The slots of the bodies in tree order, as of the latest evaluation.
    pub fn order(&self) -> &Array<u32> {
        &self.of_bodies.order
    }

    fn operators(&self) -> Operators {
        Operators::new(expansion_order(self.accuracy))
    }

    fn aliases(&self) -> Aliases {
        let links = self.entries.list_entries.alias();
        Aliases { key_values: self.field.alias(), sorted_keys: self.of_bodies.sorted.alias(), links }
    }
}
