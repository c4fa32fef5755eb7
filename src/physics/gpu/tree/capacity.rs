//! How much room the tree has. All of it can grow, and no result depends on it.

use super::{MOST_LEVELS, SHARDS};
use crate::model::{Error, Result};
use crate::physics::gpu::Tuning;

/// Signs, exponent and 32 bits an axis, rounded up to bytes.
pub const LONGEST_KEY: u32 = 112;
/// The top level has about this many cells at most. Each of them tests all the others.
const TOP_CELLS: usize = 64;
/// A cell holds this many times the bodies of one on the level below.
const BRANCHING: usize = 8;
/// The words of one cell's lists on a galaxy, at an accuracy of 1e-3. They grow as the accuracy to the power −0.15.
const USUAL_LIST_WORDS: f64 = 175.0;

#[derive(Clone, Debug)]
pub struct Capacity {
    pub key_bits: u32,
    /// Cells on each level, leaves first.
    pub cells: Vec<usize>,
    /// Words in each shard of the interaction lists.
    pub shard_room: usize,
}

impl Capacity {
    pub fn guess(bodies: usize, tuning: &Tuning, accuracy: f64) -> Self {
        // Leaves fill to 70% on average. Every eighth of a shell starts a leaf of its own.
        let mut cells = vec![bodies * 3 / (2 * tuning.leaf) + 1024];
        let mut full = bodies / tuning.leaf;
        while full > TOP_CELLS && cells.len() < MOST_LEVELS as usize {
            full /= BRANCHING;
            cells.push(2 * full + 256);
        }
        let words_each = (USUAL_LIST_WORDS * (1e-3 / accuracy).powf(0.15)) as usize;
        Self { key_bits: 32, shard_room: words_each * cells.iter().sum::<usize>() / SHARDS as usize, cells }
    }

    /// Keeps the room that `earlier` had grown to. The number of levels follows from the count of bodies alone.
    pub fn at_least(mut self, earlier: &Self) -> Self {
        self.cells.iter_mut().zip(&earlier.cells).for_each(|(room, &earlier)| *room = earlier.max(*room));
        Self { key_bits: earlier.key_bits, shard_room: self.shard_room.max(earlier.shard_room), ..self }
    }

    pub fn levels(&self) -> usize {
        self.cells.len()
    }

    pub fn start(&self, level: usize) -> usize {
        self.cells[..level].iter().sum()
    }

    pub fn all_cells(&self) -> usize {
        self.start(self.levels())
    }

    /// `needed` counts each level's cells and its end.
    pub fn hold_cells(&mut self, needed: &[u32]) {
        for (room, &needed) in self.cells.iter_mut().zip(needed) {
            if needed as usize > *room {
                *room = needed as usize * 9 / 8;
            }
        }
    }

    /// The lists are the first to run out of 32-bit indices.
    pub fn check_indices(&self, bodies: usize, segment: usize) -> Result<()> {
        let share = f64::from(u32::MAX) / self.list_words(segment) as f64;
        let memory = "the 32-bit indices of one tree, at this accuracy".to_owned();
        (share >= 1.0).then_some(()).ok_or(Error::TooManyBodies {
            asked: bodies as u64,
            fit: (0.98 * share * bodies as f64) as u64,
            memory,
        })
    }

    /// The shards follow one segment that takes the lists that do not fit. The links borrow two words a cell.
    pub fn list_words(&self, segment: usize) -> usize {
        (segment + 1 + self.shard_room * SHARDS as usize).max(2 * self.all_cells())
    }
}
