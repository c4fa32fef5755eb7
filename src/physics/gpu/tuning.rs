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
    /// Sources that it takes at once.
    pub near_sources: usize,
    /// Pairs that one workgroup of the sort moves.
    pub sort_tile: usize,
    /// Threads in a workgroup of each of these kernels.
    pub count_width: usize,
    pub scan_width: usize,
    pub scatter_width: usize,
    pub walk_width: usize,
    pub translate_width: usize,
    pub near_width: usize,
}

impl Tuning {
    pub const HARDWARE: Self = Self {
        width: 128,
        targets: 4,
        unroll: 16,
        tiled: true,
        threads: 1 << 20,
        crossover: 50_000,
        leaf: 24,
        near_targets: 4,
        near_sources: 4,
        sort_tile: 2048,
        count_width: 256,
        scan_width: 256,
        scatter_width: 64,
        walk_width: 64,
        translate_width: 64,
        near_width: 64,
    };

    pub fn for_adapter(gpu: &Gpu) -> Self {
        match gpu.is_software() {
            false => Self::HARDWARE,
            true => Self {
                width: 16,
                targets: 32,
                unroll: 4,
                tiled: false,
                threads: 256,
                crossover: 8_000,
                near_targets: 8,
                sort_tile: 8192,
                count_width: 8,
                scan_width: 8,
                scatter_width: 32,
                ..Self::HARDWARE
            },
        }
    }

    /// Applies changes such as `targets=8,unroll=4`.
    pub fn changed(self, changes: &str) -> Result<Self> {
        let refuse = |cause: &dyn std::fmt::Display| Error::input("--tune", cause.to_string().trim_end());
        let mut table = toml::Table::try_from(self).map_err(|cause| refuse(&cause))?;
        table.extend(changes.replace(',', "\n").parse::<toml::Table>().map_err(|cause| refuse(&cause))?);
        let tuning: Self = table.try_into().map_err(|cause| refuse(&cause))?;
        let widths = [
            tuning.width,
            tuning.count_width,
            tuning.scan_width,
            tuning.scatter_width,
            tuning.walk_width,
            tuning.translate_width,
            tuning.near_width,
        ];
        let rules = [
            (
                widths.iter().all(|width| width.is_power_of_two() && *width <= 256),
                "widths must be powers of two up to 256",
            ),
            ((1..=16).contains(&tuning.near_sources), "near_sources must be 1 to 16"),
            ((256..=16_384).contains(&tuning.sort_tile), "sort_tile must be 256 to 16384"),
            (tuning.width.is_multiple_of(tuning.unroll), "unroll must divide width"),
            ((1..=32).contains(&tuning.targets), "targets must be 1 to 32"),
            (tuning.threads <= 1 << 24, "threads must be at most 16777216"),
            ((8..=64).contains(&tuning.leaf), "leaf must be 8 to 64"),
            (tuning.leaf.is_multiple_of(tuning.near_targets), "near_targets must divide leaf"),
        ];
        match rules.iter().find(|(holds, _)| !holds) {
            Some((_, rule)) => Err(refuse(rule)),
            None => Ok(tuning),
        }
    }
}
