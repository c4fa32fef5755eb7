//! Exclusive prefix sums of the rows of a table.

use super::{Array, Block, Gpu, Pass, Scope, resources, shared_struct};
use crate::model::Result;
use minijinja::context;

shared_struct! {
    struct ScanArgs { row_length: u32 }
}

resources! {
    /// A table of up to [`Self::MOST_ROWS`] rows, end to end.
    pub struct RowScan {
        /// The scan replaces each count by the sum of those before it in its row.
        counts: Array<u32>,
        /// Row `k` has element `k % 4` of vector `k / 4`.
        row_totals: Block<[[u32; 4]; 64]>,
        /// Every pass does nothing while this word is not zero.
        stop: Block<u32>,
    }
}

impl RowScan {
    pub const MOST_ROWS: usize = 256;

    pub fn new(gpu: &Gpu, length: usize, stop: Block<u32>) -> Result<Self> {
        Ok(Self { counts: Array::new(gpu, length)?, row_totals: Block::new(gpu)?, stop })
    }

    /// A workgroup of `width` threads takes each row.
    pub fn pass(&self, gpu: &Gpu, rows: usize, row_length: usize, width: usize) -> Result<Pass> {
        let totals = Totals { totals: self.row_totals.words() };
        let scope = Scope::new(gpu).with(self).with(&totals).with_values(context! { width });
        Ok(scope.kernel("gpu/scan_rows")?.in_groups(rows, ScanArgs { row_length: row_length as u32 }))
    }
}

resources! {
    struct Totals {
        /// `row_totals` word by word, since threads may not write parts of one vector at once.
        totals: Array<u32>,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::Dispatcher;
    use crate::tests::common::{GPU, random};
    use rand::Rng;

    #[test]
    fn rows_of_any_length_get_their_prefix_sums() {
        let mut random = random(1);
        for (rows, length, width) in [(1, 1, 8), (3, 255, 256), (256, 17, 8), (2, 5000, 256), (5, 257, 64)] {
            let counts: Vec<u32> = (0..rows * length).map(|_| random.random_range(0..1000)).collect();
            let scan = RowScan::new(&GPU, counts.len(), Block::new(&GPU).unwrap()).unwrap();
            scan.counts.write(&GPU, 0, &counts);
            Dispatcher::new(&GPU).run(&[scan.pass(&GPU, rows, length, width).unwrap()]).unwrap();
            let (sums, totals) = (scan.counts.read(&GPU, 0..counts.len()), scan.row_totals.words().read(&GPU, 0..rows));
            for ((row, sums), total) in counts.chunks(length).zip(sums.unwrap().chunks(length)).zip(totals.unwrap()) {
                let exact = row.iter().scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count)));
                assert_eq!((sums, total), (&exact.collect::<Vec<u32>>()[..], row.iter().sum()));
            }
        }
    }
}
