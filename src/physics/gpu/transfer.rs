//! Brings a long reply to the host in parts. The next is on its way while the host works on one.

use super::GpuEngine;
use super::columns::Column;
use crate::gpu::{Download, Fence};
use crate::model::Result;
use bytemuck::Pod;
use std::collections::VecDeque;
use std::ops::Range;

const PARTS_IN_FLIGHT: usize = 2;

#[derive(Default)]
pub struct Transfer {
    coming: VecDeque<Download>,
    /// The parts that have arrived.
    taken: usize,
}

pub enum Arrival<T> {
    Waiting(Fence),
    Part { number: usize, values: Vec<T> },
    Finished,
}

/// The rows of part `number`, where `count` rows come `at_once`.
pub fn rows_of_part(number: usize, at_once: usize, count: usize) -> Range<usize> {
    number * at_once..count.min((number + 1) * at_once)
}

/// Each column with its words, where `words` has `rows` of one after those of another.
pub fn by_column<'a>(
    columns: impl IntoIterator<Item = &'a Column>,
    mut words: &'a [u32],
    rows: usize,
) -> impl Iterator<Item = (&'a Column, &'a [u32])> {
    columns.into_iter().map(move |column| {
        let own;
        (own, words) = words.split_at(rows * column.words());
        (column, own)
    })
}

impl GpuEngine {
    /// The next of `parts`, each of which `start` begins by its number.
    pub(super) fn next_part<T: Pod>(
        &mut self,
        parts: usize,
        start: impl Fn(&mut Self, usize) -> Result<Download>,
    ) -> Result<Arrival<T>> {
        let Transfer { coming, taken } = &self.transfer;
        for number in taken + coming.len()..parts.min(taken + PARTS_IN_FLIGHT) {
            let download = start(self, number)?;
            self.transfer.coming.push_back(download);
        }
        let Some(oldest) = self.transfer.coming.front() else { return Ok(Arrival::Finished) };
        let Some(values) = oldest.poll()? else { return Ok(Arrival::Waiting(oldest.fence.clone())) };
        self.transfer.coming.pop_front();
        self.transfer.taken += 1;
        Ok(Arrival::Part { number: self.transfer.taken - 1, values })
    }
}
