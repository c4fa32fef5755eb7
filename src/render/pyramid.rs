//! The crowd's light at every scale. Sparse light is taken from coarse levels, so that a tail
//! reads as a glow; a share of all light is, and that is the bloom.

use crate::gpu::{Array, Gpu, Kernel, Pass, Scope, resources, shared_struct};
use crate::model::Result;
use glam::UVec2;

/// The coarsest level keeps at least this many cells across the picture.
const LEAST_CELLS: u32 = 10;
/// The exposure is read from the first level with fewer cells than this.
const METERED_CELLS: u32 = 6000;

shared_struct! {
    struct LevelArgs {
        level: u32,
        cells: u32,
        /// Where the level begins in `levels`, and where the level that it is made from does.
        start: u32,
        source: u32,
    }
}

resources! {
    pub struct Buffers {
        /// Red, green and blue of each pixel, in fixed point.
        light: Array<u32>,
        /// All coarser levels, and then the shading of discs at a quarter size.
        levels: Array<u32>,
    }
}

pub struct Pyramid {
    pub size: UVec2,
    pub buffers: Buffers,
    /// The cells in each level, from half size down.
    cells: Vec<u32>,
}

impl Pyramid {
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        let at = |level: u32| (size + ((1 << level) - 1)) >> level;
        let levels = (1..).take_while(|&level| level <= 2 || at(level).min_element() >= LEAST_CELLS);
        let cells: Vec<u32> = levels.map(|level| at(level).element_product()).collect();
        let light = Array::new(gpu, 3 * size.element_product() as usize)?;
        let buffers = Buffers { light, levels: Array::new(gpu, (cells.iter().sum::<u32>() + cells[1]) as usize)? };
        Ok(Self { size, buffers, cells })
    }

    /// Where the shading of discs begins in `levels`.
    pub fn shading_start(&self) -> u32 {
        self.cells.iter().sum()
    }

    /// What follows the splatting, and leaves the half-size level ready to draw.
    pub fn passes(&self, scope: &Scope, has_discs: bool) -> Result<Vec<Pass>> {
        let kernel = |name| scope.kernel::<LevelArgs>(name);
        let halve = kernel("render/halve")?;
        let reduce = kernel("render/reduce")?;
        let blend = kernel("render/blend")?;
        let start = |index: usize| self.cells[..index].iter().sum::<u32>();
        let args = |index: usize, source: usize| LevelArgs {
            level: index as u32 + 1,
            cells: self.cells[index],
            start: start(index),
            source: start(source),
        };
        let pass =
            |kernel: &Kernel<_>, index: usize, source| kernel.over(self.cells[index] as usize, args(index, source));
        let last = self.cells.len() - 1;
        let metered = self.cells.iter().position(|&cells| cells < METERED_CELLS).unwrap_or(last);
        let mut passes = vec![pass(&halve, 0, 0)];
        passes.extend((1..=last).map(|index| pass(&reduce, index, index - 1)));
        if has_discs {
            let shading = LevelArgs { level: last as u32 + 1, start: start(last + 1), ..args(1, 0) };
            passes.push(kernel("render/arms")?.over(self.cells[1] as usize, shading));
        }
        passes.extend((0..last).rev().map(|index| pass(&blend, index, index + 1)));
        passes.push(kernel("render/meter")?.in_groups(1, args(metered, 0)));
        Ok(passes)
    }
}
