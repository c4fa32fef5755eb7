//! How much room the index has. All of it can grow, and no result depends on it.

use super::MOST_LEVELS;

/// Signs, exponent and 32 bits an axis, rounded up to bytes.
pub const LONGEST_KEY: u32 = 112;
/// The top level has about this many cells at most. Each of them tests all the others.
const TOP_CELLS: usize = 64;
/// A cell holds this many times the bodies of one on the level below.
const BRANCHING: usize = 8;
/// Cells beyond those that the bodies fill, since every eighth of a shell starts its own.
const SPARE_LEAVES: usize = 1024;
const SPARE_PARENTS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct Capacity {
    pub key_bits: u32,
    /// Cells on each level, leaves first.
    pub cells: Vec<usize>,
}

impl Capacity {
    pub fn guess(bodies: usize, leaf: usize) -> Self {
        // Leaves fill to 70% on average, and larger cells to over half.
        let mut cells = vec![bodies * 3 / (2 * leaf) + SPARE_LEAVES];
        let mut full = bodies / leaf;
        while full > TOP_CELLS && cells.len() < MOST_LEVELS as usize {
            full /= BRANCHING;
            cells.push(2 * full + SPARE_PARENTS);
        }
        Self { key_bits: 32, cells }
    }

    /// Keeps the room that `earlier` had grown to.
    pub fn at_least(mut self, earlier: &Self) -> Self {
        self.cells.iter_mut().zip(&earlier.cells).for_each(|(room, &earlier)| *room = earlier.max(*room));
        Self { key_bits: earlier.key_bits, ..self }
    }

    pub fn key_words(&self) -> u32 {
        self.key_bits.div_ceil(32)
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

    /// `needed` counts each level's cells and its end. A level that is too small gets an eighth to spare.
    pub fn hold_cells(&mut self, needed: &[u32]) {
        for (room, &needed) in self.cells.iter_mut().zip(needed) {
            if needed as usize > *room {
                *room = needed as usize * 9 / 8;
            }
        }
    }
}
