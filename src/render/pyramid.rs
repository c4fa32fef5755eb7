//! The crowd's light at every scale. Sparse light is taken from coarse levels, so that a tail
//! reads as a glow; a share of all light is, and that is the bloom.

use super::blocks;
use crate::gpu::{Bindings, Gpu, Kernel, Pass, Storage};
use crate::model::Result;
use glam::UVec2;

/// The coarsest level keeps at least this many cells across the picture.
const LEAST_CELLS: u32 = 10;
/// The exposure is read from the first level with fewer cells than this.
const METERED_CELLS: u32 = 6000;

pub struct Pyramid {
    pub size: UVec2,
    /// `light` holds the pixels in fixed point, and `levels` all coarser levels.
    pub buffers: Bindings,
    /// The cells in each level, from half size down.
    cells: Vec<u32>,
}

impl Pyramid {
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        let at = |level: u32| (size + ((1 << level) - 1)) >> level;
        let levels = (1..).take_while(|&level| level <= 2 || at(level).min_element() >= LEAST_CELLS);
        let cells: Vec<u32> = levels.map(|level| at(level).element_product()).collect();
        let buffers = Bindings::from([
            ("light", Storage::new::<[u32; 3]>(gpu, size.element_product() as usize)?),
            ("levels", Storage::new::<u32>(gpu, cells.iter().sum::<u32>() as usize)?),
        ]);
        Ok(Self { size, buffers, cells })
    }

    /// What follows the splatting, and leaves the half-size level ready to draw.
    pub fn passes(&self, gpu: &Gpu, buffers: &Bindings) -> Result<Vec<Pass>> {
        let kernel = |name| Kernel::new(gpu, name, buffers, blocks::context());
        let (halve, reduce, blend) = (kernel("render/halve")?, kernel("render/reduce")?, kernel("render/blend")?);
        let start = |index: usize| self.cells[..index].iter().sum::<u32>();
        // Each pass gets its level, where that starts, and where the level that it reads starts.
        let pass = |kernel: &Kernel, index: usize, source: usize| {
            kernel.over(self.cells[index] as usize).with([index as u32 + 1, start(index), start(source)])
        };
        let last = self.cells.len() - 1;
        let metered = self.cells.iter().position(|&cells| cells < METERED_CELLS).unwrap_or(last);
        let mut passes = vec![pass(&halve, 0, 0)];
        passes.extend((1..=last).map(|index| pass(&reduce, index, index - 1)));
        passes.extend((0..last).rev().map(|index| pass(&blend, index, index + 1)));
        passes.push(kernel("render/meter")?.in_groups(1).with([self.cells[metered], start(metered), 0]));
        Ok(passes)
    }
}
