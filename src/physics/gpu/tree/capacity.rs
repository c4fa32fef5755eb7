//! How much room the tree has. All of it can grow, and no result depends on it.

/// Signs, exponent and 32 bits an axis, rounded up to bytes.
pub const LONGEST_KEY: usize = 112;
/// As in `walk.wgsl`.
pub const SHARDS: usize = 64;
pub const CHUNK_WORDS: usize = 16;
/// The most workgroups that share the exact sums of a step's 8 probes.
pub const PROBE_SHARES: usize = 1024;
/// The top level has about this many cells at most. Each of them tests all the others.
const TOP_CELLS: usize = 64;

#[derive(Clone, Debug)]
pub struct Capacity {
    pub key_bits: usize,
    /// Cells on each level, leaves first.
    pub cells: Vec<usize>,
    /// In each shard of the pool of lists.
    pub chunks: usize,
}

impl Capacity {
    pub fn guess(bodies: usize, leaf: usize, accuracy: f64) -> Self {
        // Leaves fill to 70% on average. Every eighth of a shell starts a leaf of its own.
        let mut cells = vec![bodies * 3 / (2 * leaf) + 1024];
        let mut full = bodies / leaf;
        while full > TOP_CELLS {
            full /= 8;
            cells.push(2 * full + 256);
        }
        let chunks_each = (11.0 * (1e-3 / accuracy).powf(0.15)) as usize;
        Self { key_bits: 32, chunks: chunks_each * cells.iter().sum::<usize>() / SHARDS, cells }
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

    /// The pool also lends two words a cell while the tree is built.
    pub fn pool_words(&self) -> usize {
        (self.chunks * SHARDS * CHUNK_WORDS).max(2 * self.all_cells())
    }
}
