//! Passes over long columns on all cores. No result depends on how many there are.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use std::iter::Sum;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

/// The fewest rows that are worth another thread.
pub const GRAIN: usize = 1 << 15;

/// The numbers below `count`.
pub fn rows(count: usize) -> impl IndexedParallelIterator<Item = usize> + Clone {
    (0..count).into_par_iter().with_min_len(GRAIN)
}

/// The numbers below `count`, in fixed parts that each suit a plain loop.
fn parts(count: usize) -> impl IndexedParallelIterator<Item = Range<usize>> {
    (0..count.div_ceil(GRAIN)).into_par_iter().map(move |number| number * GRAIN..count.min((number + 1) * GRAIN))
}

/// The terms are added in a fixed order.
pub fn sum_over<T: Sum + Send>(count: usize, term: impl Fn(usize) -> T + Sync) -> T {
    parts(count).map(|part| part.map(&term).sum::<T>()).collect::<Vec<T>>().into_iter().sum()
}

/// The least number below `count` that `holds`.
pub fn first_where(count: usize, holds: impl Fn(usize) -> bool + Sync) -> Option<usize> {
    parts(count).find_map_first(|mut part| part.find(|&row| holds(row)))
}

/// Makes room for exactly `more` values.
pub fn reserve<T>(column: &mut Vec<T>, more: usize) {
    column.reserve_exact(more);
    crate::platform::prefer_large_pages(column);
}

pub fn tabulate<T: Send>(count: usize, value: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    let mut column = Vec::new();
    reserve(&mut column, count);
    column.par_extend(rows(count).map(value));
    column
}

/// It takes no memory until it is written.
pub fn zeros<T: Zeroable>(count: usize) -> Vec<T> {
    let mut column = bytemuck::zeroed_vec(count);
    crate::platform::prefer_large_pages(&mut column);
    column
}

/// Adds `count` copies of `value`.
pub fn lengthen<T: Zeroable + Copy + PartialEq + Send + Sync>(column: &mut Vec<T>, count: usize, value: T) {
    if column.capacity() == 0 && value == T::zeroed() {
        *column = zeros(count);
    } else {
        reserve(column, count);
        column.par_extend(rows(count).map(|_| value));
    }
}

pub fn fill<T: Copy + Send + Sync>(column: &mut [T], value: T) {
    column.par_chunks_mut(GRAIN).for_each(|part| part.fill(value));
}

/// A column that many threads write at once, each in rows of its own.
pub struct Scatter<'a, T>(&'a [AtomicU64], PhantomData<T>);

impl<'a, T: Pod> Scatter<'a, T> {
    /// The values must be made of 64-bit words.
    pub fn new(column: &'a mut [T]) -> Self {
        const { assert!(align_of::<u64>() == align_of::<AtomicU64>()) };
        let words: &mut [u64] = bytemuck::cast_slice_mut(column);
        // SAFETY: an atomic has its integer's size and, as asserted, its alignment. The borrow is exclusive while this lives.
        Self(unsafe { std::slice::from_raw_parts(words.as_mut_ptr().cast(), words.len()) }, PhantomData)
    }

    fn cells(&self, row: usize) -> &[AtomicU64] {
        let width = size_of::<T>() / size_of::<u64>();
        &self.0[row * width..][..width]
    }

    pub fn set(&self, row: usize, value: T) {
        let words: &[u64] = bytemuck::cast_slice(std::slice::from_ref(&value));
        self.cells(row).iter().zip(words).for_each(|(cell, &word)| cell.store(word, Ordering::Relaxed));
    }
}

impl Scatter<'_, f64> {
    pub fn get(&self, row: usize) -> f64 {
        f64::from_bits(self.0[row].load(Ordering::Relaxed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_is_the_same_on_any_number_of_threads() {
        let on = |threads: usize| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| sum_over(5 * GRAIN + 7, |row| (row as f64).sin() / (row + 1) as f64))
        };
        assert_eq!([on(2), on(5)], [on(1); 2]);
        assert_eq!(sum_over(2 * GRAIN + 1, |row| row), GRAIN * (2 * GRAIN + 1));
    }

    #[test]
    fn a_search_finds_the_first_of_all_parts() {
        assert_eq!(first_where(5 * GRAIN, |row| row > GRAIN && row % 7 == 0), Some((GRAIN + 1).next_multiple_of(7)));
        assert_eq!(first_where(GRAIN + 1, |row| row > GRAIN), None);
    }
}
