//! The tree's passes, in order. Costs are in pair interactions.

use super::{PROBES, SHARDS, Tree, expansion_order};
use crate::gpu::{Array, Pass, Scope, resources, shared_struct};
use crate::model::Result;
use crate::physics::gpu::index::{Index, Level, Scratch};
use minijinja::context;

/// Teams that share out the bodies of wide leaves, at most: enough to fill a large card.
const M2P_TEAMS: usize = 16_384;
/// Rounds of probes that set the tolerance at once: one for each lane of a workgroup.
const CALIBRATION_ROUNDS: usize = Index::LEAST_SPENT / PROBES as usize;
/// The sources for one workgroup of the probes' exact sums, until there are so many workgroups.
const PROBED_AT_ONCE: usize = 1024;
const MOST_PROBE_SHARES: usize = 2048;

/// How many exact sums the forces are held against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Probing {
    None,
    /// A few, which steer the tolerance over many steps.
    Steering,
    /// So many batches, each of which is enough to move it at once if every body is active.
    Calibrating(u32),
}

shared_struct! {
    pub struct LevelArgs { level: u32, is_top: u32, shard_room: u32 }

    struct AllLevelsArgs { levels: u32 }

    struct TeamArgs { teams: u32 }

    struct ProbeArgs { first_round: u32, shares: u32 }
}

resources! {
    struct ProbeBuffers {
        probe_sums: Array<[f32; 4]>,
    }
}

impl Tree {
    pub(super) fn scope(&self, engine: &Scope) -> Scope {
        let operators = self.operators();
        let gpu = engine.gpu();
        let least_subgroup = if self.trusts_subgroups { gpu.least_subgroup() } else { 0 };
        let can_share = self.trusts_subgroups && gpu.can_part_into_subgroups(self.tuning.walk_lanes);
        let values = context! {
            expansion_order => expansion_order(self.accuracy),
            operators => operators.wgsl(),
            half_moments => operators.half_moments(),
            moment_vectors => operators.moment_vectors(),
            local_vectors => operators.local_vectors(),
            segment => self.tuning.segment(),
            stack_levels => self.stack_levels,
            walk_teams => if can_share { self.tuning.walk_teams } else { 1 },
            least_subgroup,
            probes => PROBES,
            calibration_rounds => CALIBRATION_ROUNDS,
        };
        let buffers = self.index.add_to(engine).with(&self.of_cells).with(&self.entries);
        let buffers = self.recording.iter().fold(buffers, |scope, recording| scope.with(recording));
        buffers.with_values(values).declaring(&super::wgsl())
    }

    pub fn passes(&self, engine: &Scope, probing: Probing) -> Result<Vec<Pass>> {
        let scope = &self.scope(engine);
        let scratch = Scratch { pairs: self.field.alias(), words: self.entries.list_entries.clone() };
        let stages = [
            ("moments", self.moments(scope)?),
            ("walk", self.walk(scope)?),
            ("far field", self.far_field(scope)?),
            ("near field", self.near_field(scope)?),
            ("wide leaves", vec![self.m2p(scope)?]),
            ("probes", self.probes(scope, probing)?),
        ];
        let mut passes = self.index.passes(scope, &scratch)?;
        for (stage, of_stage) in stages {
            passes.extend(of_stage.into_iter().map(|pass| pass.in_stage(stage)));
        }
        Ok(passes)
    }

    /// Each level's arguments and its room for cells, leaves first.
    pub(super) fn levels(&self) -> impl DoubleEndedIterator<Item = (LevelArgs, usize)> {
        let shard_room = self.shard_room as u32;
        self.index.levels().map(move |Level { number, is_top, cells }| {
            (LevelArgs { level: number, is_top: is_top.into(), shard_room }, cells)
        })
    }

    fn leaves(&self) -> usize {
        self.index.capacity.cells[0]
    }

    fn moments(&self, scope: &Scope) -> Result<Vec<Pass>> {
        let m2m = scope.kernel("physics/tree/m2m")?;
        let mut passes = vec![scope.kernel("physics/tree/p2m")?.over(self.leaves(), ()).costing(400, self.leaves())];
        passes.extend(self.levels().skip(1).map(|(args, cells)| m2m.over(cells, args).costing(400, cells)));
        Ok(passes)
    }

    /// The lists have grown with the work that they hold.
    fn entries_each(&self) -> usize {
        self.shard_room * SHARDS as usize / self.index.capacity.all_cells()
    }

    fn walk(&self, scope: &Scope) -> Result<Vec<Pass>> {
        let walk = scope.kernel("physics/tree/walk")?;
        let lanes = self.tuning.walk_lanes;
        let level = |(args, cells)| walk.over(lanes * cells, args).costing(30 * self.entries_each(), cells);
        Ok(self.levels().rev().map(level).collect())
    }

    fn far_field(&self, scope: &Scope) -> Result<Vec<Pass>> {
        let all = self.index.capacity.all_cells();
        let m2l = scope.kernel("physics/tree/m2l")?;
        let l2l = scope.kernel("physics/tree/l2l")?;
        let args = AllLevelsArgs { levels: self.index.capacity.levels() as u32 };
        let work = 10 * expansion_order(self.accuracy) * self.entries_each();
        let mut passes = vec![m2l.over(self.tuning.m2l_lanes * all, args).costing(work, all)];
        passes.extend(self.levels().rev().skip(1).map(|(args, cells)| l2l.over(cells, args).costing(200, cells)));
        Ok(passes)
    }

    fn near_field(&self, scope: &Scope) -> Result<Vec<Pass>> {
        let bodies = self.index.bodies;
        let groups = bodies / self.tuning.near_targets + self.leaves();
        let threads = if self.tuning.p2p_lanes == 1 { groups } else { self.tuning.p2p_lanes * self.leaves() };
        Ok(vec![
            scope.kernel("physics/tree/p2p")?.over(threads, ()).costing(7 * self.entries_each(), bodies),
            scope.kernel("physics/tree/l2p")?.over(groups, ()).costing(40, bodies),
        ])
    }

    fn m2p(&self, scope: &Scope) -> Result<Pass> {
        let lanes = self.tuning.m2p_lanes;
        let teams = if lanes == 1 { 4 * self.leaves() } else { self.leaves().min(M2P_TEAMS) };
        let args = TeamArgs { teams: teams as u32 };
        Ok(scope.kernel("physics/tree/m2p")?.over(lanes * teams, args).costing(50, self.index.bodies))
    }

    /// Compares the forces on some bodies with exact sums.
    fn probes(&self, scope: &Scope, probing: Probing) -> Result<Vec<Pass>> {
        let (batches, rounds) = match probing {
            Probing::None => return Ok(Vec::new()),
            Probing::Steering => (1, 1),
            Probing::Calibrating(batches) => (batches, CALIBRATION_ROUNDS),
        };
        let values = context! { potential => false, rates => false, calibrating => rounds > 1 };
        let scope = scope.with(&ProbeBuffers { probe_sums: self.index.spent() }).with_values(values);
        let bodies = self.index.bodies;
        let shares = (bodies / PROBED_AT_ONCE).clamp(1, MOST_PROBE_SHARES);
        let sum = scope.kernel("physics/tree/probe_sum")?;
        let judge = scope.kernel("physics/tree/probe_judge")?;
        let batch = |number: u32| {
            let args = ProbeArgs { first_round: number * rounds as u32, shares: shares as u32 };
            [sum.in_groups(shares, args).costing(20 * rounds, bodies), judge.in_groups(rounds, args)]
        };
        Ok((0..batches).flat_map(batch).collect())
    }
}
