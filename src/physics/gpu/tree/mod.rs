//! The fast multipole method, with Cartesian expansions and a dual walk of the spatial index (Dehnen 2002, 2014).
//! `docs/gravity.md` has the method.
//!
//! It costs O(N), and holds the median relative force error to a bound from 1e-5 to 1e-2. The forces on a pair are not
//! exactly opposite. Indices are 32 bits, and the interaction lists run out of them first, at some 500 million bodies.

mod load;
mod operators;
mod passes;
mod statistics;

pub use load::Load;
pub use passes::Probing;
pub use statistics::Work;

use super::Tuning;
use super::blocks::{Blocks, halt};
use super::columns::Features;
use super::index::{Capacity, Index};
use crate::gpu::{Array, Gpu, Resources, constants, resources, shared_struct};
use crate::model::{Error, Result};
use operators::Operators;

constants! {
    fn wgsl;
    /// The parts of the interaction lists that have a counter each, and the words between two counters.
    SHARDS = 64;
    SHARD_STRIDE = 32;
    /// Bodies that get an exact sum in each step.
    PROBES = 8;
}

/// The words of one cell's lists on a galaxy, at an accuracy of 1e-3. They grow as the accuracy to the power −0.15.
const USUAL_LIST_WORDS: f64 = 150.0;
/// Classes of softening that overlap in space make them longer by about this factor.
const CLASS_LIST_FACTOR: f64 = 1.3;
/// The levels that a team's stack has room for at first. A walk seldom spans more.
const USUAL_STACK_LEVELS: u32 = 2;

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
    struct CellBuffers {
        moments: Array<[u32; 4]>,
        locals: Array<[f32; 4]>,
        lists: Array<CellLists>,
        /// The leaves that have a list for M2P, in no order.
        wide_leaves: Array<u32>,
        /// The bits of the mean half square of a cell's softening, and of the farthest that a body's is from it.
        cell_softening: Array<[u32; 4]>,
        /// With own steps, the bits of a cell's rate among its far cells.
        cell_rates: Array<u32>,
        shard_words: Array<u32>,
    }

    struct Entries {
        /// The index borrows them while it is built.
        list_entries: Array<u32>,
    }
}

pub struct Tree {
    pub index: Index,
    accuracy: f64,
    tuning: Tuning,
    features: Features,
    /// Words in each shard of the interaction lists, and levels in a team's stack. Both grow, and no result depends on them.
    shard_room: usize,
    stack_levels: u32,
    /// False once a kernel has found the lanes of a subgroup out of order.
    trusts_subgroups: bool,
    /// The index borrows it while it is built.
    field: Array<[f32; 4]>,
    of_cells: CellBuffers,
    entries: Entries,
    recording: Option<load::Recording>,
}

impl CellBuffers {
    fn new(gpu: &Gpu, count: usize, operators: &Operators, features: Features) -> Result<Self> {
        let [softened, stepped] = [features.own_softening, features.own_steps].map(|used| if used { count } else { 1 });
        let [moments, cell_softening] = Array::packed(gpu, [operators.moment_vectors() * count, softened])?;
        let [wide_leaves, cell_rates, shard_words] =
            Array::packed(gpu, [count, stepped, (SHARDS * SHARD_STRIDE) as usize])?;
        let locals = Array::new(gpu, operators.local_vectors() * count)?;
        let lists = Array::new(gpu, count)?;
        Ok(Self { moments, locals, lists, wide_leaves, cell_softening, cell_rates, shard_words })
    }
}

/// The order of expansion that reaches `accuracy` soonest.
fn expansion_order(accuracy: f64) -> usize {
    match accuracy {
        3e-3.. => 4,
        1e-4.. => 5,
        _ => 6,
    }
}

fn usual_shard_room(capacity: &Capacity, accuracy: f64, features: Features) -> usize {
    let usual = USUAL_LIST_WORDS * if features.own_softening { CLASS_LIST_FACTOR } else { 1.0 };
    let words_each = (usual * (1e-3 / accuracy).powf(0.15)) as usize;
    words_each * capacity.all_cells() / SHARDS as usize
}

/// The shards follow one segment that takes the lists that do not fit.
fn list_words(shard_room: usize, tuning: &Tuning) -> usize {
    tuning.segment() + 1 + shard_room * SHARDS as usize
}

/// Refuses so many `bodies` if their lists would outgrow 32-bit indices.
fn check_indices(bodies: usize, words: usize) -> Result<()> {
    let share = f64::from(u32::MAX) / words as f64;
    let fit = (0.98 * share * bodies as f64) as u64;
    let memory = "the 32-bit indices of one tree, at this accuracy".to_owned();
    if share >= 1.0 { Ok(()) } else { Err(Error::TooManyBodies { asked: bodies as u64, fit, memory }) }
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
        blocks: &Blocks,
        field: &Array<[f32; 4]>,
        bodies: usize,
        accuracy: f64,
        tuning: Tuning,
        features: Features,
    ) -> Result<Self> {
        let shard_room = usual_shard_room(&Capacity::guess(bodies, tuning.leaf), accuracy, features);
        let words = list_words(shard_room, &tuning);
        check_indices(bodies, words)?;
        let index = Index::new(gpu, blocks, bodies, tuning, features)?;
        let operators = Operators::new(expansion_order(accuracy));
        Ok(Self {
            of_cells: CellBuffers::new(gpu, index.capacity.all_cells(), &operators, features)?,
            entries: Entries { list_entries: Array::new(gpu, words.max(index.scratch_words()))? },
            index,
            accuracy,
            tuning,
            features,
            shard_room,
            stack_levels: USUAL_STACK_LEVELS,
            trusts_subgroups: true,
            field: field.clone(),
            recording: None,
        })
    }

    /// Makes it a tree of `bodies`, in a store with `room` for more.
    pub fn fit(&mut self, gpu: &Gpu, field: &Array<[f32; 4]>, bodies: usize, room: usize) -> Result<()> {
        self.index.fit(gpu, bodies, room)?;
        self.shard_room = self.shard_room.max(usual_shard_room(&self.index.capacity, self.accuracy, self.features));
        self.field = field.clone();
        self.follow_index(gpu)
    }

    /// Replaces the buffers that are too small for the index.
    pub fn follow_index(&mut self, gpu: &Gpu) -> Result<()> {
        let cells = self.index.capacity.all_cells();
        let words = list_words(self.shard_room, &self.tuning).max(self.index.scratch_words());
        check_indices(self.index.bodies, words)?;
        if self.of_cells.lists.len() < cells {
            self.of_cells.release(gpu)?;
            self.of_cells = CellBuffers::new(gpu, cells, &self.operators(), self.features)?;
        }
        if self.entries.list_entries.len() < words {
            self.entries.release(gpu)?;
            self.entries.list_entries = Array::new(gpu, words)?;
        }
        Ok(())
    }

    /// Makes room for what `faults` say was full.
    pub fn grow(&mut self, gpu: &Gpu, faults: u32, level_sizes: &[u32]) -> Result<()> {
        let has = |fault: u32| faults & fault != 0;
        if has(halt::LOOP_CUT) {
            let cause = "this driver cut a long loop short; use a later Mesa, or `gravity = direct`";
            return Err(Error::Device(cause.to_owned()));
        }
        self.index.grow(gpu, faults, level_sizes)?;
        self.trusts_subgroups &= !has(halt::ODD_SUBGROUPS);
        self.stack_levels += u32::from(has(halt::STACK_FULL));
        if has(halt::LISTS_FULL) {
            self.shard_room += self.shard_room / 6;
        }
        self.follow_index(gpu)
    }

    pub fn bytes(&self) -> u64 {
        self.index.bytes() + self.of_cells.bytes() + self.entries.bytes()
    }

    fn operators(&self) -> Operators {
        Operators::new(expansion_order(self.accuracy))
    }
}
