//! Counts the work of the latest evaluation, and checks that no interaction was lost or doubled. It waits for the device.

use super::Tree;
use crate::gpu::{Array, Dispatcher, Scope, resources, shared_struct};
use crate::model::Result;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Work {
    pub pairs_per_body: f64,
    pub translations_per_body: f64,
    /// Cells that the bodies of wide leaves walk on their own.
    pub stray_walks_per_body: f64,
    pub key_bits: u32,
    /// How much the total mass that a leaf meets differs between leaves, as a share.
    pub mass_mismatch: f64,
}

shared_struct! {
    pub struct CellWork {
        /// On its own lists and on its ancestors' far lists.
        mass_met: f32,
        /// Its children, or a leaf's bodies.
        parts: u32,
        far: u32,
        open: u32,
        /// In a leaf's open list.
        near_bodies: u32,
        per_body: u32,
    }
}

resources! {
    struct Counts {
        cell_work: Array<CellWork>,
    }
}

impl Tree {
    /// The cells of each level, leaves first.
    pub(super) fn cell_work(&self, engine: &Scope) -> Result<Vec<Vec<CellWork>>> {
        let gpu = engine.gpu();
        let capacity = &self.index.capacity;
        let counts = Counts { cell_work: Array::new(gpu, capacity.all_cells())? };
        let kernel = self.scope(engine).with(&counts).kernel("physics/tree/statistics")?;
        Dispatcher::new(gpu)
            .run(&self.levels().rev().map(|(args, cells)| kernel.over(cells, args)).collect::<Vec<_>>())?;
        let level = |(level, marks): (usize, u32)| {
            counts.cell_work.read(gpu, capacity.start(level)..capacity.start(level) + marks as usize - 1)
        };
        self.index.download_level_sizes(gpu)?.wait()?.into_iter().enumerate().map(level).collect()
    }

    pub fn work(&self, engine: &Scope) -> Result<Work> {
        let levels = self.cell_work(engine)?;
        let masses = levels[0].iter().map(|leaf| f64::from(leaf.mass_met));
        let least = masses.clone().fold(f64::INFINITY, f64::min);
        let most = masses.fold(0.0, f64::max);
        let per_body =
            |count: fn(&CellWork) -> f64| levels.iter().flatten().map(count).sum::<f64>() / self.index.bodies as f64;
        Ok(Work {
            translations_per_body: per_body(|cell| cell.far.into()),
            pairs_per_body: per_body(|cell| f64::from(cell.parts) * f64::from(cell.near_bodies)),
            stray_walks_per_body: per_body(|cell| f64::from(cell.parts) * f64::from(cell.per_body)),
            key_bits: self.index.capacity.key_bits,
            mass_mismatch: if most > 0.0 { 1.0 - least / most } else { 0.0 },
        })
    }
}
