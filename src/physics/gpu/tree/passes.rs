//! The tree's passes, in order. Costs are in pair interactions.

use super::capacity::LONGEST_KEY;
use super::{MARK_TILE, PROBE_SHARES, PROBES, SHARDS, Tree, expansion_order};
use crate::gpu::{Pass, RadixSort, Scope, shared_struct};
use crate::model::Result;
use minijinja::{Value, context};

/// Teams that share out the bodies of wide leaves, at most: enough to fill a large card.
const M2P_TEAMS: usize = 16_384;
/// Sources for one workgroup of the probes' exact sums.
const PROBED_AT_ONCE: usize = 1024;

shared_struct! {
    struct KeyArgs {
        /// Where the pairs are in `key_values`.
        start: u32,
        word: u32,
        is_first: u32,
        key_bits: u32,
    }

    struct BuildArgs {
        levels: u32,
        /// Whether longer keys are to be had.
        can_lengthen: u32,
    }

    pub struct LevelArgs { level: u32, is_top: u32, shard_room: u32 }

    struct TeamArgs { teams: u32 }

    struct ProbeArgs { round: u32, shares: u32 }
}

impl Tree {
    pub(super) fn scope(&self, engine: &Scope) -> Scope {
        let operators = self.operators();
        let values = context! {
            expansion_order => expansion_order(self.accuracy),
            key_bits => self.capacity.key_bits,
            class_bits => if self.features.own_softening { 3 } else { 0 },
            operators => operators.wgsl(),
            half_moments => operators.half_moments(),
            moment_vectors => operators.moment_vectors(),
            local_vectors => operators.local_vectors(),
            segment => self.tuning.segment(),
            mark_tile => MARK_TILE,
            shards => SHARDS,
            probes => PROBES,
            ..Value::from_serialize(self.tuning)
        };
        let buffers = engine.with(&self.scan).with(&self.of_bodies).with(&self.of_cells).with(&self.entries);
        let buffers = self.recording.iter().fold(buffers, |scope, recording| scope.with(recording));
        buffers.with(&self.aliases()).with_values(values).declaring(&super::wgsl())
    }

    pub fn passes(&self, engine: &Scope) -> Result<Vec<Pass>> {
        let scope = &self.scope(engine);
        // Where the sort leaves its pairs.
        let mut start = 0;
        let stages = [
            ("sort", self.sort(scope, &mut start)?),
            ("build", self.build(scope, start)?),
            ("moments", self.moments(scope)?),
            ("walk", self.walk(scope)?),
            ("far field", self.far_field(scope)?),
            ("near field", self.near_field(scope)?),
            ("wide leaves", vec![self.m2p(scope)?]),
        ];
        Ok(stages.into_iter().flat_map(|(stage, passes)| passes.into_iter().map(|pass| pass.in_stage(stage))).collect())
    }

    /// Passes that compare the forces on `rounds` sets of probes with exact sums.
    pub fn probes(&self, engine: &Scope, rounds: u32) -> Result<Vec<Pass>> {
        let scope = self.scope(engine).with_values(context! { potential => false, rates => false });
        let sum = scope.kernel("physics/tree/probe_sum")?;
        let judge = scope.kernel("physics/tree/probe_judge")?;
        let shares = self.bodies.div_ceil(PROBED_AT_ONCE).min(PROBE_SHARES as usize);
        let round = |round: u32| {
            let args = ProbeArgs { round, shares: shares as u32 };
            [sum.in_groups(shares, args).costing(20, self.bodies), judge.in_groups(1, args)]
        };
        Ok((0..rounds).flat_map(round).map(|pass| pass.in_stage("probes")).collect())
    }

    /// Sorts by the key's words from the last to the first, and leaves in `start` where the pairs end up.
    fn sort(&self, scope: &Scope, start: &mut u32) -> Result<Vec<Pass>> {
        let count = self.bodies;
        let key_bits = self.capacity.key_bits;
        let keys = scope.kernel("physics/tree/keys")?;
        let key_values = &self.aliases().key_values;
        let sort = RadixSort { key_values, scan: &self.scan, count, shape: self.tuning.sort_shape() };
        let mut passes = Vec::new();
        for word in (0..key_bits.div_ceil(32)).rev() {
            let args = KeyArgs { start: *start, word, is_first: passes.is_empty().into(), key_bits };
            passes.push(keys.over(count, args).costing(40, count));
            passes.extend(sort.passes(scope.gpu(), (32 * (word + 1)).saturating_sub(key_bits)..32, start)?);
        }
        Ok(passes)
    }

    fn build(&self, scope: &Scope, start: u32) -> Result<Vec<Pass>> {
        let bodies = self.bodies;
        let levels = self.capacity.levels();
        let key_bits = self.capacity.key_bits;
        let tile = MARK_TILE as usize;
        let keys = KeyArgs { start, key_bits, ..KeyArgs::default() };
        let tiles = bodies / tile + 1;
        let args = BuildArgs { levels: levels as u32, can_lengthen: (key_bits < LONGEST_KEY).into() };
        Ok(vec![
            scope.kernel("physics/tree/sorted_keys")?.over(bodies, keys).costing(20, bodies),
            scope.kernel("physics/tree/mark")?.in_groups(tiles, args).costing(100, bodies),
            self.scan.pass(scope.gpu(), levels, tiles, self.tuning.scan_width)?,
            scope.kernel("physics/tree/link")?.over(tiles * tile / 32, args).costing(5, bodies),
            scope.kernel("physics/tree/gather")?.over(bodies, keys).costing(80, bodies),
        ])
    }

    /// Each level's arguments and its room for cells, leaves first.
    pub(super) fn levels(&self) -> impl DoubleEndedIterator<Item = (LevelArgs, usize)> {
        let capacity = &self.capacity;
        let shard_room = self.capacity.shard_room as u32;
        let args = move |level: usize| LevelArgs {
            level: level as u32,
            is_top: (level + 1 == capacity.levels()).into(),
            shard_room,
        };
        capacity.cells.iter().enumerate().map(move |(level, &room)| (args(level), room))
    }

    fn moments(&self, scope: &Scope) -> Result<Vec<Pass>> {
        let leaves = self.capacity.cells[0];
        let m2m = scope.kernel("physics/tree/m2m")?;
        let mut passes = vec![
            scope.kernel("physics/tree/p2m")?.over(leaves, ()).costing(500, leaves),
            scope.kernel("physics/tree/leaf_accelerations")?.over(leaves, ()).costing(200, leaves),
        ];
        passes.extend(self.levels().skip(1).map(|(args, cells)| m2m.over(cells, args).costing(1000, cells)));
        Ok(passes)
    }

    /// The lists have grown with the work that they hold.
    fn entries_each(&self) -> usize {
        self.capacity.list_words(0) / self.capacity.all_cells()
    }

    pub(super) fn walk(&self, scope: &Scope) -> Result<Vec<Pass>> {
        let walk = scope.kernel("physics/tree/walk")?;
        let lanes = self.tuning.walk_lanes;
        let level = |(args, cells)| walk.over(lanes * cells, args).costing(30 * self.entries_each(), cells);
        Ok(self.levels().rev().map(level).collect())
    }

    fn far_field(&self, scope: &Scope) -> Result<Vec<Pass>> {
        let all = self.capacity.all_cells();
        let l2l = scope.kernel("physics/tree/l2l")?;
        let args = BuildArgs { levels: self.capacity.levels() as u32, ..BuildArgs::default() };
        let work = 10 * expansion_order(self.accuracy) * self.entries_each();
        let mut passes =
            vec![scope.kernel("physics/tree/m2l")?.over(self.tuning.m2l_lanes * all, args).costing(work, all)];
        passes.extend(self.levels().rev().skip(1).map(|(args, cells)| l2l.over(cells, args).costing(200, cells)));
        Ok(passes)
    }

    fn near_field(&self, scope: &Scope) -> Result<Vec<Pass>> {
        let bodies = self.bodies;
        let leaves = self.capacity.cells[0];
        let groups = bodies / self.tuning.near_targets + leaves;
        let threads = if self.tuning.p2p_lanes == 1 { groups } else { self.tuning.p2p_lanes * leaves };
        Ok(vec![
            scope.kernel("physics/tree/p2p")?.over(threads, ()).costing(7 * self.entries_each(), bodies),
            scope.kernel("physics/tree/l2p")?.over(groups, ()).costing(40, bodies),
        ])
    }

    pub(super) fn m2p(&self, scope: &Scope) -> Result<Pass> {
        let lanes = self.tuning.m2p_lanes;
        let leaves = self.capacity.cells[0];
        let teams = if lanes == 1 { 4 * leaves } else { leaves.min(M2P_TEAMS) };
        Ok(scope
            .kernel("physics/tree/m2p")?
            .over(lanes * teams, TeamArgs { teams: teams as u32 })
            .costing(50, self.bodies))
    }
}
