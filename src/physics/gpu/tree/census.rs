//! Counts the work of the last evaluation, and checks that no interaction was lost or doubled.

use super::Tree;
use crate::gpu::{Dispatcher, Gpu, Kernel, Storage};
use crate::model::Result;
use glam::{DVec4, Vec4};
use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, Serialize, serde::Deserialize)]
pub struct Work {
    pub pairs_per_body: f64,
    pub translations_per_body: f64,
    /// Cells that the bodies of wide leaves walk on their own.
    pub stray_walks_per_body: f64,
    pub key_bits: usize,
    /// How much the total mass that a leaf meets differs between leaves, as a share.
    pub mass_mismatch: f64,
}

impl Tree {
    pub fn work(&self, gpu: &Gpu, dispatcher: &mut Dispatcher) -> Result<Work> {
        let (capacity, mut buffers) = (&self.capacity, self.buffers());
        buffers.insert("census", Storage::new::<Vec4>(gpu, capacity.all_cells())?);
        let kernel = Kernel::new(gpu, "physics/tree/census", &buffers, self.shape(gpu, false))?;
        for (level, &count) in capacity.cells.iter().enumerate().rev() {
            dispatcher.run(&[kernel.over(count).with([level as u32, 0, 0])])?;
        }
        let cells: Vec<Vec4> = buffers["census"].read(gpu, 0, capacity.all_cells())?;
        let leaves = buffers["row_totals"].read::<u32>(gpu, 0, 1)?[0] as usize - 1;
        let masses = cells[..leaves].iter().map(|leaf| f64::from(leaf.x));
        let (least, most) = (masses.clone().fold(f64::INFINITY, f64::min), masses.fold(0.0, f64::max));
        let each: DVec4 = cells.iter().map(|cell| cell.as_dvec4()).sum::<DVec4>() / self.bodies as f64;
        Ok(Work {
            translations_per_body: each.y,
            pairs_per_body: each.z,
            stray_walks_per_body: each.w,
            key_bits: capacity.key_bits,
            mass_mismatch: if most > 0.0 { 1.0 - least / most } else { 0.0 },
        })
    }
}
