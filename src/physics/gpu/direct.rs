//! Lays out the direct sum.

use super::Tuning;
use crate::gpu::{Bindings, Gpu, Kernel, Pass, Storage};
use crate::model::Result;
use glam::Vec4;
use minijinja::context;

/// Sources for one thread in one dispatch. Mesa 22 silently ends loops after 65,535 passes,
/// and a longer sum in f32 loses digits.
const LONGEST_SUM: usize = 32_768;

pub struct DirectSum {
    buffers: Bindings,
    tuning: Tuning,
    bodies: usize,
    /// Workgroups that share the sources of each target.
    shares: usize,
    /// Sources for each of them.
    span: usize,
}

impl DirectSum {
    pub fn new(gpu: &Gpu, buffers: &Bindings, bodies: usize, tuning: Tuning) -> Result<Self> {
        let wanted = (tuning.threads * tuning.targets / bodies).max(1);
        let span = bodies.div_ceil(wanted).next_multiple_of(tuning.width).min(LONGEST_SUM);
        let shares = bodies.div_ceil(span).min(wanted);
        let partial = match shares {
            1 => buffers["field"].clone(),
            _ => Storage::new::<Vec4>(gpu, shares * bodies)?,
        };
        let mut buffers = buffers.clone();
        buffers.insert("partial", partial);
        Ok(Self { buffers, tuning, bodies, shares, span })
    }

    pub fn own_bytes(&self) -> u64 {
        if self.shares > 1 { self.buffers["partial"].bytes() } else { 0 }
    }

    pub fn passes(&self, gpu: &Gpu, potential: bool) -> Result<Vec<Pass>> {
        let Tuning { width, targets, unroll, tiled, .. } = self.tuning;
        // The potential is seldom needed, and compiles faster when not unrolled.
        let unroll = if potential { 1 } else { unroll };
        let shape = context! { width, targets, unroll, tiled, potential };
        let sum = Kernel::new(gpu, "physics/direct", &self.buffers, shape)?;
        let groups = self.bodies.div_ceil(width * targets) * self.shares;
        let sources = self.span * self.shares;
        let pass = |first: usize| {
            let pairs = self.bodies as f64 * sources.min(self.bodies - first) as f64;
            let args = [first, self.span, self.shares].map(|value| value as u32);
            sum.in_groups(groups).with(args).costing(pairs).in_stage("pairs")
        };
        let mut passes: Vec<Pass> = (0..self.bodies).step_by(sources).map(pass).collect();
        if self.shares > 1 {
            let gather = Kernel::new(gpu, "physics/direct_gather", &self.buffers, context! {})?;
            passes.push(gather.over(self.bodies).with([self.shares as u32, 0, 0]).in_stage("pairs"));
        }
        Ok(passes)
    }
}
