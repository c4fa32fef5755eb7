//! A stable radix sort of keys with values, a byte at a time (Merrill & Grimshaw 2011).
//! Each byte takes a count, a scan and a scatter, so no workgroup waits for another.

use super::{Array, Gpu, Pass, RowScan, Scope, resources, shared_struct};
use crate::model::Result;
use minijinja::Value;
use std::ops::Range;

/// The key, then the value.
pub type KeyValue = [u32; 2];

shared_struct! {
    struct SortArgs {
        count: u32,
        /// The byte to sort by starts at this bit.
        shift: u32,
        /// Where the pairs are in `key_values`, and where they go.
        source: u32,
        destination: u32,
    }
}

#[derive(Clone, Copy, serde::Serialize)]
pub struct SortShape {
    /// Pairs that one workgroup moves.
    pub tile: usize,
    /// Threads in a workgroup of each kernel: powers of two up to 256.
    pub count_width: usize,
    pub scan_width: usize,
    pub scatter_width: usize,
}

resources! {
    struct Pairs {
        key_values: Array<KeyValue>,
    }
}

pub struct RadixSort<'a> {
    /// Room for twice `count` pairs. Each byte moves them from one half to the other.
    pub key_values: &'a Array<KeyValue>,
    /// Needs [`SortShape::table_length`] counts.
    pub scan: &'a RowScan,
    pub count: usize,
    pub shape: SortShape,
}

impl SortShape {
    pub fn table_length(&self, count: usize) -> usize {
        RowScan::MOST_ROWS * count.div_ceil(self.tile)
    }
}

impl RadixSort<'_> {
    /// Sorts by whole bytes of the key, `bits`. `start` is the index of the first pair, 0 or `count`, before and after.
    pub fn passes(&self, gpu: &Gpu, bits: Range<u32>, start: &mut u32) -> Result<Vec<Pass>> {
        let pairs = Pairs { key_values: self.key_values.clone() };
        let scope = Scope::new(gpu).with(self.scan).with(&pairs).with_values(Value::from_serialize(self.shape));
        let count = self.count as u32;
        let tiles = self.count.div_ceil(self.shape.tile);
        let histogram = scope.kernel("gpu/sort_count")?;
        let scatter = scope.kernel("gpu/sort_scatter")?;
        let scan = self.scan.pass(gpu, RowScan::MOST_ROWS, tiles, self.shape.scan_width)?;
        let by_byte = |shift: u32| {
            let args = SortArgs { count, shift, source: *start, destination: count - *start };
            *start = args.destination;
            let counted = histogram.in_groups(tiles, args).costing(10, self.count);
            [counted, scan.clone(), scatter.in_groups(tiles, args).costing(40, self.count)]
        };
        Ok(bits.step_by(8).flat_map(by_byte).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::{Block, Dispatcher};
    use crate::tests::common::{GPU, random};
    use rand::Rng;

    #[test]
    fn the_order_is_that_of_a_stable_sort() {
        let mut random = random(1);
        for (tile, width) in [(256, 8), (2048, 64), (1024, 256)] {
            let shape = SortShape { tile, count_width: width, scan_width: width, scatter_width: width };
            for (count, mask, bits) in [(1, !0, 0..32), (257, 0, 0..8), (5000, !0, 8..32), (9001, 0x0103_0007, 0..32)] {
                let mut pairs: Vec<KeyValue> =
                    (0..count as u32).map(|at| [random.random::<u32>() & mask, at]).collect();
                let key_values = &Array::holding(&GPU, &pairs.repeat(2)).unwrap();
                let scan = &RowScan::new(&GPU, shape.table_length(count), Block::new(&GPU).unwrap()).unwrap();
                let mut start = 0;
                let passes = RadixSort { key_values, scan, count, shape }.passes(&GPU, bits.clone(), &mut start);
                Dispatcher::new(&GPU).run(&passes.unwrap()).unwrap();
                pairs.sort_by_key(|[key, _]| key >> bits.start);
                assert_eq!(key_values.read(&GPU, start as usize..start as usize + count).unwrap(), pairs);
            }
        }
    }
}
