//! The direct sum over all pairs, in tiles (Nyland, Harris & Prins 2007).
//!
//! It costs N² and is right to about 1e-6. Sums are in f32, and differences of positions in double-single form
//! where a workgroup's targets are far from the origin.

use super::Tuning;
use crate::gpu::{Array, Gpu, Pass, Resources, Scope, resources, shared_struct};
use crate::model::Result;
use minijinja::context;

/// Sources for one thread in one dispatch. Mesa 22 silently ends loops after 65,535 passes,
/// and a longer sum in f32 loses digits.
pub(super) const LONGEST_SUM: usize = 32_768;

shared_struct! {
    struct SumArgs {
        first_source: u32,
        /// Sources for each workgroup, and the workgroups that share the sources of one target.
        span: u32,
        shares: u32,
    }
}

resources! {
    struct Buffers {
        sources: Array<[f32; 4]>,
        sources_low: Array<[f32; 4]>,
        /// Each share's sums. With one share, it is an alias of the field.
        partial: Array<[f32; 4]>,
    }
}

pub struct DirectSum {
    buffers: Buffers,
    tuning: Tuning,
    bodies: usize,
    shares: usize,
    span: usize,
}

impl DirectSum {
    pub const BYTES_EACH: u64 = 32;

    pub fn new(gpu: &Gpu, field: &Array<[f32; 4]>, bodies: usize, tuning: Tuning) -> Result<Self> {
        let wanted = (tuning.threads * tuning.targets / bodies).max(1);
        let span = bodies.div_ceil(wanted).next_multiple_of(tuning.width).min(LONGEST_SUM);
        let shares = bodies.div_ceil(span).min(wanted);
        let partial = if shares == 1 { field.alias() } else { Array::new(gpu, shares * bodies)? };
        let buffers = Buffers { sources: Array::new(gpu, bodies)?, sources_low: Array::new(gpu, bodies)?, partial };
        Ok(Self { buffers, tuning, bodies, shares, span })
    }

    pub fn bytes(&self) -> u64 {
        self.buffers.bytes() - if self.shares == 1 { self.buffers.partial.bytes() } else { 0 }
    }

    pub fn passes(&self, scope: &Scope, potential: bool) -> Result<Vec<Pass>> {
        let Tuning { width, targets, unroll, tiled, .. } = self.tuning;
        // The potential is seldom needed, and compiles faster when not unrolled.
        let unroll = if potential { 1 } else { unroll };
        let scope = scope.with(&self.buffers).with_values(context! { width, targets, unroll, tiled });
        let sum = scope.kernel("physics/direct/sum")?;
        let bodies = self.bodies;
        let groups = bodies.div_ceil(width * targets) * self.shares;
        let sources = self.span * self.shares;
        let args =
            |first: usize| SumArgs { first_source: first as u32, span: self.span as u32, shares: self.shares as u32 };
        let pass = |first: usize| sum.in_groups(groups, args(first)).costing(bodies, sources.min(bodies - first));
        let mut passes = vec![scope.kernel("physics/direct/sources")?.over(bodies, ()).costing(60, bodies)];
        passes.extend((0..bodies).step_by(sources).map(pass));
        if self.shares > 1 {
            passes.push(scope.kernel("physics/direct/gather")?.over(bodies, args(0)));
        }
        Ok(passes.into_iter().map(|pass| pass.in_stage("pairs")).collect())
    }
}
