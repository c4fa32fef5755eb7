//! The shapes of the kernels. They follow from the kind of adapter and never from a timing,
//! so that equal input gives equal bits.

use crate::gpu::Gpu;
use crate::model::{Error, Result};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tuning {
    /// Threads in a workgroup of the direct sum, and sources in its tile.
    pub width: usize,
    /// Bodies that each thread of the direct sum holds.
    pub targets: usize,
    pub unroll: usize,
    pub tiled: bool,
    /// The direct sum splits its sources until it has this many threads.
    pub threads: usize,
    /// `--gravity auto` takes the tree from this many bodies, at the default accuracy.
    pub crossover: usize,
    /// The most bodies in a leaf.
    pub leaf: usize,
    /// Bodies that each thread of the near field holds.
    pub near_targets: usize,
    /// Multiplies the tree's opening tolerance.
    pub tolerance: f64,
}

impl Tuning {
    pub fn for_adapter(gpu: &Gpu) -> Self {
        let hardware = Self {
            width: 128,
            targets: 4,
            unroll: 16,
            tiled: true,
            threads: 1 << 20,
            crossover: 50_000,
            leaf: 16,
            near_targets: 4,
            tolerance: 1.0,
        };
        match gpu.is_software() {
            false => hardware,
            true => Self {
                width: 32,
                targets: 8,
                unroll: 2,
                tiled: false,
                threads: 256,
                crossover: 8_000,
                near_targets: 8,
                ..hardware
            },
        }
    }

    /// Applies changes such as `targets=8,unroll=4`.
    pub fn changed(self, changes: &str) -> Result<Self> {
        let refuse = |cause: &dyn std::fmt::Display| Error::input("--tune", cause.to_string().trim_end());
        let mut table = toml::Table::try_from(self).map_err(|cause| refuse(&cause))?;
        table.extend(changes.replace(',', "\n").parse::<toml::Table>().map_err(|cause| refuse(&cause))?);
        let tuning: Self = table.try_into().map_err(|cause| refuse(&cause))?;
        let rules = [
            (tuning.width.is_power_of_two() && tuning.width <= 256, "width must be a power of two up to 256"),
            (tuning.width.is_multiple_of(tuning.unroll), "unroll must divide width"),
            ((1..=16).contains(&tuning.targets), "targets must be 1 to 16"),
            (tuning.threads <= 1 << 24, "threads must be at most 16777216"),
            ((8..=64).contains(&tuning.leaf), "leaf must be 8 to 64"),
            (tuning.leaf.is_multiple_of(tuning.near_targets), "near_targets must divide leaf"),
            ((0.01..=100.0).contains(&tuning.tolerance), "tolerance must be 0.01 to 100"),
        ];
        match rules.iter().find(|(holds, _)| !holds) {
            Some((_, rule)) => Err(refuse(rule)),
            None => Ok(tuning),
        }
    }
}
