//! The store's columns in a restart block. Where the bodies beside the block pack to the same words, as they do on a
//! whole shared step, it keeps only the rows that differ. A snapshot then does not hold every body twice.

use super::CodeUnits;
use super::columns::{Column, Source};
use super::store::Store;
use super::transfer::by_column;
use crate::gpu::Gpu;
use crate::model::parallel::{reserve, tabulate};
use crate::model::{Bodies, Checkpoint, Result, Values};
use rayon::prelude::*;
use std::ops::Range;

/// Rows that one thread packs and compares at once.
const COMPARED_AT_ONCE: usize = 1024;

/// The ids say which body each row is, and the host counts the levels.
const ALWAYS_WHOLE: [&str; 3] = ["id", "id_high", "level"];

/// Some rows of every column of a store, one column after another.
pub struct StoredRows {
    pub(super) store: Store,
    pub(super) units: CodeUnits,
    pub(super) rows: Range<usize>,
    /// The rows in all.
    pub(super) count: usize,
    pub(super) words: Vec<u32>,
}

struct Kept {
    name: &'static str,
    width: usize,
    holds_floats: bool,
    /// The numbers of the rows that `words` are of, unless they are of all.
    rows: Option<Vec<u32>>,
    words: Vec<u32>,
}

/// Gathers the columns as their rows arrive.
pub struct RestartColumns<'a> {
    bodies: &'a Bodies,
    direction: f64,
    kept: Vec<Kept>,
}

/// The name of the column that lists which rows another has.
fn rows_name(name: &str) -> String {
    format!("{name}_rows")
}

/// The slot among `bodies` of each row's id. One that is not there gets any slot, since what that packs to is only a guess.
fn slots_of(bodies: &Bodies, low: &[u32], high: Option<&[u32]>) -> Vec<usize> {
    let id = |row: usize| super::id_of([low[row], high.map_or(0, |high| high[row])]);
    tabulate(low.len(), |row| bodies.slot(id(row)).unwrap_or(0))
}

/// The rows whose `words` are not what the source's bodies in `slots` pack to.
fn differing_rows(column: &Column, words: &[u32], source: &Source, slots: &[usize]) -> Vec<usize> {
    let width = column.words();
    let parts = slots.par_chunks(COMPARED_AT_ONCE).zip(words.par_chunks(width * COMPARED_AT_ONCE)).enumerate();
    let of_part = |(number, (slots, words)): (usize, (&[usize], &[u32]))| {
        let packed = (column.encode)(source, slots);
        let differs = |row: &usize| packed[row * width..][..width] != words[row * width..][..width];
        let suspects = if packed == words { 0..0 } else { 0..slots.len() };
        Vec::from_iter(suspects.filter(differs).map(|row| number * COMPARED_AT_ONCE + row))
    };
    parts.flat_map_iter(of_part).collect()
}

impl<'a> RestartColumns<'a> {
    /// The engine has the velocities of `bodies` times `direction`.
    pub fn beside(bodies: &'a Bodies, direction: f64) -> Self {
        Self { bodies, direction, kept: Vec::new() }
    }

    /// Parts must come in order. The first decides which columns are kept whole.
    pub fn add(&mut self, part: &StoredRows) {
        let stored = part.store.columns().iter().map(|(column, _)| column);
        let columns: Vec<(&Column, &[u32])> = by_column(stored, &part.words, part.rows.len()).collect();
        let named = |name: &str| columns.iter().find(|(column, _)| column.name == name).map(|&(_, words)| words);
        let slots = slots_of(self.bodies, named("id").unwrap_or_default(), named("id_high"));
        let source = Source { direction: self.direction, ..Source::new(self.bodies, &part.units) };
        for (index, &(column, words)) in columns.iter().enumerate() {
            let width = column.words();
            let differing = || differing_rows(column, words, &source, &slots);
            if index == self.kept.len() {
                let is_whole = ALWAYS_WHOLE.contains(&column.name) || 2 * differing().len() > slots.len();
                let rows = (!is_whole).then(Vec::new);
                self.kept.push(Kept {
                    name: column.name,
                    width,
                    holds_floats: column.holds_floats(),
                    rows,
                    words: Vec::new(),
                });
                reserve(&mut self.kept[index].words, if is_whole { width * part.count } else { 0 });
            }
            let kept = &mut self.kept[index];
            let Some(rows) = &mut kept.rows else {
                kept.words.par_extend(words.par_iter().with_min_len(width * COMPARED_AT_ONCE));
                continue;
            };
            for row in differing() {
                rows.push((part.rows.start + row) as u32);
                kept.words.extend(&words[row * width..][..width]);
            }
        }
    }

    pub fn put_into(self, checkpoint: &mut Checkpoint) {
        if !self.kept.is_empty() {
            checkpoint.put("direction", self.direction);
        }
        for Kept { name, width, holds_floats, rows, words } in self.kept {
            let values = if holds_floats { Values::F32(bytemuck::cast_vec(words)) } else { Values::U32(words) };
            checkpoint.put_column(name, width, values);
            rows.into_iter().for_each(|rows| checkpoint.put_column(&rows_name(name), 1, Values::U32(rows)));
        }
    }
}

/// One column of a restart block.
struct Saved<'a> {
    rows: Option<&'a [u32]>,
    words: &'a [u32],
}

impl<'a> Saved<'a> {
    fn of(checkpoint: &'a Checkpoint, column: &Column, count: usize) -> Result<Self> {
        let rows = checkpoint.whole_column::<u32>(&rows_name(column.name));
        let is_sound =
            |rows: &[u32]| rows.is_sorted_by(|a, b| a < b) && rows.last().is_none_or(|&last| (last as usize) < count);
        if !rows.is_none_or(is_sound) {
            return Err(Checkpoint::damaged(column.name));
        }
        let length = rows.map_or(count, <[u32]>::len) * column.words();
        let words = match column.holds_floats() {
            true => bytemuck::cast_slice(checkpoint.column::<f32>(column.name, length)?),
            false => checkpoint.column::<u32>(column.name, length)?,
        };
        Ok(Self { rows, words })
    }

    /// `packed` gives what the bodies in those rows pack to.
    fn words_of(&self, wanted: Range<usize>, width: usize, packed: impl FnOnce() -> Vec<u32>) -> Vec<u32> {
        let Some(rows) = self.rows else { return self.words[wanted.start * width..wanted.end * width].to_vec() };
        let mut words = packed();
        let [first, end] = [wanted.start, wanted.end].map(|bound| rows.partition_point(|&row| (row as usize) < bound));
        for (&row, own) in rows[first..end].iter().zip(self.words[first * width..].chunks(width)) {
            words[(row as usize - wanted.start) * width..][..width].copy_from_slice(own);
        }
        words
    }
}

/// Fills `count` slots of a store from a restart block and the `bodies` that it was saved with.
pub fn restore(gpu: &Gpu, store: &Store, count: usize, checkpoint: &Checkpoint, source: Source) -> Result<()> {
    let saved = |(column, _): &(Column, _)| Ok((column.name, Saved::of(checkpoint, column, count)?));
    let saved: std::collections::HashMap<&str, Saved> = store.columns().iter().map(saved).collect::<Result<_>>()?;
    let high = store.features.wide_ids.then(|| checkpoint.column("id_high", count)).transpose()?;
    let slots = slots_of(source.bodies, checkpoint.column("id", count)?, high);
    let source = Source { direction: checkpoint.field("direction").unwrap_or(1.0), ..source };
    store.fill(gpu, 0..count, |column, rows| {
        saved[column.name].words_of(rows.clone(), column.words(), || (column.encode)(&source, &slots[rows]))
    })
}
