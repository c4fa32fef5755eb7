//! The shapes of the kernels. They are fixed before a run and stored in its snapshots, so that equal input gives
//! equal bits.

use crate::gpu::{Gpu, SortShape};
use crate::model::{Error, Result};
use serde::{Deserialize, Serialize};

/// A stored one that lacks a value takes that of [`Self::HARDWARE`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tuning {
    /// Threads in a workgroup of the direct sum, and sources in its tile.
    pub width: usize,
    /// Bodies that each thread of the direct sum holds.
    pub targets: usize,
    pub unroll: usize,
    pub tiled: bool,
    /// The direct sum splits its sources until it has this many threads.
    pub threads: usize,
    /// The automatic choice takes the tree from this many bodies, at the default accuracy.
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
    pub m2l_width: usize,
    pub near_width: usize,
    /// Lanes that share one cell, or in M2P one body. In all but M2L, several lanes are a workgroup of their own.
    pub walk_lanes: usize,
    pub m2l_lanes: usize,
    pub p2p_lanes: usize,
    pub m2p_lanes: usize,
    /// Lanes that share the bounds of one cell above the leaves.
    pub parent_lanes: usize,
    /// Teams in a workgroup of the walk, where the adapter's subgroups are always of `walk_lanes`.
    pub walk_teams: usize,
    /// The length of a segment of a list, in turns of the widest team.
    pub segment_turns: usize,
    /// Sources that the lanes of P2P share at once.
    pub p2p_tile: usize,
    /// The store is put in tree order once in this many steps, or never if it is zero.
    pub reorder_every: usize,
}

impl Default for Tuning {
    fn default() -> Self {
        Self::HARDWARE
    }
}

impl Tuning {
    /// The fastest that were measured on an H100.
    pub const HARDWARE: Self = Self {
        width: 128,
        targets: 4,
        unroll: 16,
        tiled: true,
        threads: 1 << 20,
        crossover: 36_000,
        leaf: 32,
        near_targets: 2,
        near_sources: 2,
        sort_tile: 2048,
        count_width: 256,
        scan_width: 256,
        scatter_width: 256,
        walk_width: 64,
        m2l_width: 32,
        near_width: 64,
        walk_lanes: 32,
        m2l_lanes: 8,
        p2p_lanes: 32,
        m2p_lanes: 32,
        parent_lanes: 16,
        walk_teams: 1,
        segment_turns: 2,
        p2p_tile: 64,
        reorder_every: 8,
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
                leaf: 24,
                near_targets: 8,
                sort_tile: 8192,
                count_width: 8,
                scan_width: 8,
                scatter_width: 32,
                near_sources: 4,
                m2l_width: 64,
                walk_lanes: 1,
                m2l_lanes: 1,
                p2p_lanes: 1,
                m2p_lanes: 1,
                parent_lanes: 1,
                p2p_tile: 256,
                ..Self::HARDWARE
            },
        }
    }

    pub(super) fn sort_shape(&self) -> SortShape {
        let Self { sort_tile: tile, count_width, scan_width, scatter_width, .. } = *self;
        SortShape { tile, count_width, scan_width, scatter_width }
    }

    /// Cells in one segment of an interaction list. With its link, a lone lane's segment fills a cache line.
    pub(super) fn segment(&self) -> usize {
        match self.walk_lanes.max(self.m2l_lanes).max(self.p2p_lanes).max(self.m2p_lanes) {
            1 => 15,
            lanes => self.segment_turns * lanes,
        }
    }

    /// Applies changes such as `targets=8,unroll=4`.
    pub fn changed(self, changes: &str) -> Result<Self> {
        let mut table = toml::Table::try_from(self).map_err(refuse)?;
        table.extend(changes.replace(',', "\n").parse::<toml::Table>().map_err(refuse)?);
        table.try_into().map_err(refuse).and_then(Self::checked)
    }

    /// Refuses shapes that the kernels cannot take.
    pub fn checked(self) -> Result<Self> {
        let widths = [self.count_width, self.scan_width, self.scatter_width, self.walk_width, self.m2l_width];
        let lanes = [self.walk_lanes, self.m2l_lanes, self.p2p_lanes, self.m2p_lanes, self.parent_lanes];
        let up_to = |most: usize| move |value: &usize| value.is_power_of_two() && *value <= most;
        let shares_leaf = self.p2p_lanes > 1;
        let rules = [
            (
                widths.iter().chain([&self.width, &self.near_width]).all(up_to(256)),
                "widths must be powers of two up to 256",
            ),
            (lanes.iter().all(up_to(64)), "lanes must be powers of two up to 64"),
            (
                self.m2l_lanes == 1 || (self.m2l_lanes..=32).contains(&self.m2l_width),
                "m2l_width must be from m2l_lanes to 32",
            ),
            (up_to(4)(&self.walk_teams), "walk_teams must be 1, 2 or 4"),
            ((1..=4).contains(&self.segment_turns), "segment_turns must be 1 to 4"),
            ((1..=16).contains(&self.near_sources), "near_sources must be 1 to 16"),
            ((1..=16).contains(&self.near_targets), "near_targets must be 1 to 16"),
            ((256..=16_384).contains(&self.sort_tile), "sort_tile must be 256 to 16384"),
            (self.width.is_multiple_of(self.unroll), "unroll must divide width"),
            ((1..=32).contains(&self.targets), "targets must be 1 to 32"),
            (self.threads <= 1 << 24, "threads must be at most 16777216"),
            ((8..=128).contains(&self.leaf), "leaf must be 8 to 128"),
            (self.leaf.is_multiple_of(self.near_targets), "near_targets must divide leaf"),
            (self.reorder_every <= 1 << 16, "reorder_every must be at most 65536"),
            (
                !shares_leaf || (self.leaf..=self.p2p_tile).contains(&self.p2p_lanes.saturating_mul(self.near_targets)),
                "p2p_lanes times near_targets must be from leaf to p2p_tile",
            ),
            (!shares_leaf || self.near_sources <= self.p2p_lanes, "near_sources must be at most p2p_lanes"),
            (self.p2p_tile <= 640, "p2p_tile must be at most 640"),
        ];
        rules.iter().find(|(holds, _)| !holds).map_or(Ok(self), |(_, rule)| Err(refuse(rule)))
    }
}

fn refuse(cause: impl std::fmt::Display) -> Error {
    Error::input("`tune`", cause.to_string().trim_end())
}
