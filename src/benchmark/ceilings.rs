//! What an adapter does when nothing holds it back: multiply-adds, and copying memory.

use crate::gpu::{Array, Gpu, Pass, Scope, Stopwatch, resources, shared_struct};
use crate::model::Result;
use glam::Vec4;
use minijinja::context;
use serde::{Deserialize, Serialize};

/// Multiply-adds in one pass of the loop in `multiply_add.wgsl`.
const CHAINS: usize = 12;
const UNROLL: usize = 16;
const PASSES: usize = 64;
/// Far more than any cache holds, and few enough for one binding on any adapter.
const COPIED_VECTORS: usize = 1 << 23;
const LEAST_SECONDS: f64 = 0.05;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Ceilings {
    /// Single precision, counting a multiply-add as two.
    pub flops: f64,
    /// Read and written together.
    pub bytes_per_second: f64,
}

shared_struct! {
    struct LoopArgs { passes: u32 }
}

resources! {
    struct Buffers {
        source: Array<Vec4>,
        copy: Array<Vec4>,
    }
}

impl Ceilings {
    pub fn measure(gpu: &Gpu) -> Result<Self> {
        let buffers = Buffers { source: Array::new(gpu, COPIED_VECTORS)?, copy: Array::new(gpu, COPIED_VECTORS)? };
        let scope = Scope::new(gpu).with(&buffers).with_values(context! { chains => CHAINS, unroll => UNROLL });
        let threads = if gpu.is_software() { 1 << 14 } else { 1 << 20 };
        let arithmetic = scope.kernel("benchmark/multiply_add")?.over(threads, LoopArgs { passes: PASSES as u32 });
        Ok(Self {
            flops: (2 * CHAINS * UNROLL * PASSES) as f64 * threads as f64 / best_seconds(gpu, &arithmetic)?,
            bytes_per_second: (2 * size_of::<Vec4>() * COPIED_VECTORS) as f64
                / best_seconds(gpu, &scope.kernel("benchmark/copy")?.over(COPIED_VECTORS, ()))?,
        })
    }
}

fn best_seconds(gpu: &Gpu, pass: &Pass) -> Result<f64> {
    let mut stopwatch = Stopwatch::new(gpu);
    let mut time = |repeats: usize| {
        stopwatch.time(&vec![pass.clone(); repeats]).map(|seconds| seconds.iter().sum::<f64>() / repeats as f64)
    };
    time(1)?;
    let repeats = ((LEAST_SECONDS / time(1)?).ceil() as usize).clamp(1, 500);
    (0..7).try_fold(f64::INFINITY, |best, _| Ok(time(repeats)?.min(best)))
}
