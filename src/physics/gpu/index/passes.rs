//! The passes that build the index, or refit it. The device chooses which, and a refit leaves out the sort and the
//! marks. Costs are in pair interactions.

use super::capacity::LONGEST_KEY;
use super::{Aliases, Index, MARK_TILE, Scratch, mark_tiles};
use crate::gpu::{Pass, RadixSort, RowScan, Scope, shared_struct};
use crate::model::Result;

shared_struct! {
    struct KeyArgs {
        /// Where the pairs are in `key_values`.
        start: u32,
        word: u32,
        /// The lowest bits of the key's last word, which the sort passes over.
        unsorted_bits: u32,
    }

    struct BuildArgs {
        levels: u32,
        /// Whether longer keys are to be had.
        can_lengthen: u32,
    }

    struct ParentArgs { level: u32 }
}

#[derive(Clone, Copy)]
pub struct Level {
    pub number: u32,
    pub is_top: bool,
    /// The cells that it has room for.
    pub cells: usize,
}

impl Index {
    /// Leaves first.
    pub fn levels(&self) -> impl DoubleEndedIterator<Item = Level> {
        let count = self.capacity.levels();
        let level = move |(number, &cells): (usize, &usize)| Level {
            number: number as u32,
            is_top: number + 1 == count,
            cells,
        };
        self.capacity.cells.iter().enumerate().map(level)
    }

    /// `scope` must have the index.
    pub fn passes(&self, scope: &Scope, scratch: &Scratch) -> Result<Vec<Pass>> {
        let scope = &scope.with(&Aliases {
            key_values: scratch.pairs.clone(),
            sorted_keys: self.buffers.sorted.alias(),
            slot_keys: scratch.words.clone(),
            links: scratch.words.clone(),
        });
        let (sorting, sorted) = self.sort(scope, scratch)?;
        let sorting = sorting.into_iter().map(|pass| pass.in_stage("sort"));
        Ok(sorting.chain(self.build(scope, sorted)?.into_iter().map(|pass| pass.in_stage("build"))).collect())
    }

    /// Call after the store's reordering, if the index is to be kept.
    pub fn following_store(&self, scope: &Scope) -> Result<Pass> {
        Ok(self.add_to(scope).kernel("physics/index/follow_store")?.over(self.bodies, ()).in_stage("reorder"))
    }

    /// Sorts by the key's words from the last to the first. The arguments say where the pairs end up.
    fn sort(&self, scope: &Scope, scratch: &Scratch) -> Result<(Vec<Pass>, KeyArgs)> {
        let count = self.bodies;
        let last_word = self.capacity.key_words() - 1;
        let unsorted_bits = 32 * self.capacity.key_words() - self.capacity.key_bits;
        let scan = &RowScan { stop: self.sort_stop.clone(), ..self.scan.clone() };
        let sort = RadixSort { key_values: &scratch.pairs, scan, count, shape: self.tuning.sort_shape() };
        let mut start = 0;
        let mut passes = sort.passes(scope.gpu(), unsorted_bits..32, &mut start)?;
        for word in (0..last_word).rev() {
            let args = KeyArgs { start, word, unsorted_bits };
            passes.push(scope.kernel("physics/index/next_word")?.over(count, args).costing(10, count));
            passes.extend(sort.passes(scope.gpu(), 0..32, &mut start)?);
        }
        let sorted = KeyArgs { start, word: 0, unsorted_bits };
        passes.insert(0, scope.kernel("physics/index/keys")?.over(count, sorted).costing(40, count));
        Ok((passes, sorted))
    }

    fn build(&self, scope: &Scope, sorted: KeyArgs) -> Result<Vec<Pass>> {
        let bodies = self.bodies;
        let levels = self.capacity.levels();
        let leaves = self.capacity.cells[0];
        let tiles = mark_tiles(bodies);
        let args = BuildArgs { levels: levels as u32, can_lengthen: (self.capacity.key_bits < LONGEST_KEY).into() };
        let mut passes = vec![
            scope.kernel("physics/index/sorted_keys")?.over(bodies, sorted).costing(20, bodies),
            scope.kernel("physics/index/mark")?.in_groups(tiles, args).costing(100, bodies),
            self.scan.pass(scope.gpu(), levels, tiles, self.tuning.scan_width)?,
            scope.kernel("physics/index/link")?.over(tiles * MARK_TILE as usize / 32, args).costing(5, bodies),
            scope.kernel("physics/index/gather")?.over(bodies, sorted).costing(80, bodies),
            scope.kernel("physics/index/leaves")?.over(leaves, ()).costing(300, leaves),
        ];
        let parents = scope.kernel("physics/index/parents")?;
        passes.extend(self.levels().skip(1).map(|Level { number, cells, .. }| {
            parents.over(self.tuning.parent_lanes * cells, ParentArgs { level: number }).costing(600, cells)
        }));
        Ok(passes)
    }
}
