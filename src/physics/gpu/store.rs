//! The particle store: the columns of `columns.rs` on the device, with room for more bodies than they hold.
//! Bodies are in any order. How many slots are in use is in the clock, where kernels can change it.

use super::columns::{Column, Features, Row, Source, columns};
use crate::gpu::{Array, Binding, Gpu, Pass, Resources, Scope, pack, resources, shared_struct};
use crate::model::parallel::first_where;
use crate::model::{Error, Result};
use minijinja::{Value, context};
use std::ops::Range;
use std::sync::Arc;

/// Bodies in one write. The driver keeps a copy of each write until it is done.
const WRITTEN_AT_ONCE: usize = 1 << 17;
/// Slots for one thread of a reordering. Most steps skip it, and fewer threads do so sooner.
const MOVED_BY_THREAD: usize = 8;

#[derive(Clone)]
pub struct Store {
    pub features: Features,
    pub capacity: usize,
    columns: Arc<[(Column, Binding)]>,
}

impl Resources for Store {
    fn named(&self) -> Vec<(&'static str, &Binding)> {
        self.columns.iter().map(|(column, binding)| (column.name, binding)).collect()
    }
}

resources! {
    pub struct Permutation {
        /// The slot that each body comes from.
        order: Array<u32>,
        /// A scratch with room for every body.
        moved: Array<[u32; 4]>,
    }
}

shared_struct! {
    struct MoveArgs { threads: u32 }
}

impl Store {
    pub fn new(gpu: &Gpu, features: Features, capacity: usize) -> Result<Self> {
        let columns = columns(features);
        let arrays: Vec<_> = columns.iter().map(|column| (column.layout.clone(), capacity)).collect();
        Ok(Self { features, capacity, columns: columns.into_iter().zip(pack(gpu, &arrays)?).collect() })
    }

    pub fn bytes_each(features: Features) -> u64 {
        columns(features).iter().map(|column| column.layout.bytes as u64).sum()
    }

    pub fn columns(&self) -> &[(Column, Binding)] {
        &self.columns
    }

    /// A larger store with the first `count` bodies of this one, copied on the device. New columns hold zeros.
    pub fn grown(&self, gpu: &Gpu, features: Features, capacity: usize, count: usize) -> Result<Self> {
        let grown = Self::new(gpu, features, capacity)?;
        let mut encoder = gpu.encoder();
        for (name, old) in self.named() {
            let same = grown.named().into_iter().find(|(other, _)| *other == name);
            same.inspect(|(_, new)| new.copy_from(&mut encoder, old, count));
        }
        gpu.submit(encoder);
        Ok(grown)
    }

    /// Writes all the source's bodies to the store's slots from `first` on, in the order that `slot_of` gives.
    pub fn write(
        &self,
        gpu: &Gpu,
        first: usize,
        source: &Source,
        slot_of: impl Fn(usize) -> usize + Sync,
    ) -> Result<()> {
        let count = source.bodies.len();
        let fits = |row: Row| row.position().as_vec3().is_finite() && row.velocity().as_vec3().is_finite();
        if let Some(slot) = first_where(count, |slot| !fits(Row::new(source, slot))) {
            let cause = "it is over 1e38 times farther or faster than the rest; use `backend = cpu`";
            return Err(Error::input(format!("body {}", source.bodies.id[slot]), cause));
        }
        self.fill(gpu, first..first + count, |column, rows| {
            (column.encode)(source, &Vec::from_iter(rows.map(|row| slot_of(row - first))))
        })
    }

    /// Writes every column's `words` for some slots. They are asked for in small parts, on all cores.
    pub fn fill(
        &self,
        gpu: &Gpu,
        slots: Range<usize>,
        words: impl Fn(&Column, Range<usize>) -> Vec<u32> + Sync,
    ) -> Result<()> {
        for start in slots.clone().step_by(WRITTEN_AT_ONCE) {
            if start != slots.start {
                gpu.flush()?;
            }
            for (column, binding) in self.columns() {
                binding.write_with(gpu, start..slots.end.min(start + WRITTEN_AT_ONCE), |rows| words(column, rows));
            }
        }
        gpu.check()
    }

    /// Passes that put up to `count` bodies in a new order, if the clock asks for it. They share the submission of
    /// the pass before them, so nothing ever sees the store half moved.
    pub fn reordering(&self, scope: &Scope, permutation: &Permutation, count: usize) -> Result<Vec<Pass>> {
        // Columns are moved four words at a time, which is what the scratch holds.
        let mut batches: Vec<(usize, Vec<Value>)> = Vec::new();
        for (column, _) in self.columns() {
            let words = column.words();
            let index = batches.iter().position(|(used, _)| used + words <= 4).unwrap_or_else(|| {
                batches.push(Default::default());
                batches.len() - 1
            });
            let (first_word, described) = &mut batches[index];
            described.push(column.described(*first_word));
            *first_word += words;
        }
        let threads = count.div_ceil(MOVED_BY_THREAD).next_multiple_of(256);
        let mut passes = Vec::new();
        for (_, columns) in batches {
            let scope = scope.with(permutation).with_values(context! { columns });
            for name in ["physics/store/gather", "physics/store/copy_back"] {
                passes
                    .push(scope.kernel(name)?.over(threads, MoveArgs { threads: threads as u32 }).in_stage("reorder"));
            }
        }
        Ok(passes)
    }
}
