//! An index that the next substep may refit is part of the state, so a restart block has its order and its marks.

use super::{Index, mark_words};
use crate::gpu::{Array, Gpu};
use crate::model::{Checkpoint, Result};

impl Index {
    /// Each array's name in the restart block, with how many of its words are in use.
    pub fn kept(&self) -> [(&'static str, &Array<u32>, usize); 2] {
        let marks = mark_words(self.bodies, self.capacity.levels());
        [("index_order", &self.buffers.order, self.bodies), ("index_marks", &self.buffers.marks, marks)]
    }

    /// It has to be whole, since the kernels trust it.
    pub fn restore(&mut self, gpu: &Gpu, checkpoint: &Checkpoint) -> Result<()> {
        let [order, marks] = self.kept().map(|(name, _, length)| checkpoint.column::<u32>(name, length));
        let (order, marks) = (order?, marks?);
        let rows: Vec<&[u32]> = marks.chunks(mark_words(self.bodies, 1)).collect();
        if !is_permutation(order) || !mark_cells(&rows, self.bodies, self.tuning.leaf) {
            return Err(Checkpoint::damaged("index"));
        }
        let sizes: Vec<u32> = rows.iter().map(|row| row.iter().map(|word| word.count_ones()).sum()).collect();
        let mut capacity = self.capacity.clone();
        capacity.hold_cells(&sizes);
        self.make_room(gpu, self.room, capacity)?;
        self.buffers.order.write(gpu, 0, order);
        self.buffers.marks.write(gpu, 0, marks);
        Ok(())
    }
}

fn is_permutation(order: &[u32]) -> bool {
    let mut is_taken = vec![false; order.len()];
    order.iter().all(|&slot| is_taken.get_mut(slot as usize).is_some_and(|taken| !std::mem::replace(taken, true)))
}

/// Whether the levels' marks cut all the bodies into leaves of at most `leaf`, and those into nested cells.
fn mark_cells(rows: &[&[u32]], bodies: usize, leaf: usize) -> bool {
    let is_marked = |row: &[u32], body: usize| row[body / 32] >> (body % 32) & 1 != 0;
    let starts: Vec<usize> = (0..32 * rows[0].len()).filter(|&body| is_marked(rows[0], body)).collect();
    let is_nested = |pair: &[&[u32]]| pair[0].iter().zip(pair[1]).all(|(lower, upper)| upper & !lower == 0);
    starts.last() == Some(&bodies)
        && starts.windows(2).all(|ends| ends[1] - ends[0] <= leaf)
        && rows.iter().all(|row| is_marked(row, 0) && is_marked(row, bodies))
        && rows.windows(2).all(is_nested)
}

#[cfg(test)]
mod tests {
    use super::{is_permutation, mark_cells};

    #[test]
    fn a_damaged_index_is_noticed() {
        assert!(is_permutation(&[2, 0, 1]) && !is_permutation(&[2, 0, 2]) && !is_permutation(&[3, 0, 1]));
        assert!(mark_cells(&[&[0b100_1001], &[0b100_0001]], 6, 3));
        for rows in [[0b101_0001, 0b100_0001], [0b100_1001, 0b100_0101], [0b1100_1001, 0b100_0001], [0b100_1001, 1]] {
            assert!(!mark_cells(&[&rows[..1], &rows[1..]], 6, 3), "{rows:?}");
        }
    }
}
