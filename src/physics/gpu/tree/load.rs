//! How well each of the tree's kernels would fill a real GPU, from the lists of the latest step. It waits for the device.

use super::statistics::CellWork;
use super::{CellLists, Tree};
use crate::gpu::{Array, Gpu, Scope, resources};
use crate::model::Result;
use serde::{Deserialize, Serialize};

/// Lanes that run in lockstep.
const SUBGROUP: usize = 32;
/// A cell's record, and the part of it that a walk reads.
const CELL_BYTES: f64 = 48.0;
const VISIT_BYTES: f64 = 32.0;
const LISTS_BYTES: f64 = size_of::<CellLists>() as f64;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Load {
    /// The share of the lanes' turns in the kernel's main loop that do useful work.
    pub busy_lanes: f64,
    /// The most turns that one thread takes, summed over the dispatches.
    pub longest_chain: u64,
    /// As the threads ask for them, whether or not a cache has them.
    pub bytes_moved: f64,
    /// The workgroup memory for each thread. Beyond about 64, it limits how many a card runs at once.
    #[serde(default)]
    pub workgroup_bytes: f64,
}

/// A team's turns in its main loop, and the cells that its lanes visited in them.
type Traversal = [u32; 2];

resources! {
    /// Kernels fill these if they are in their scope.
    pub struct Recording {
        traversals: Array<Traversal>,
        near_traversals: Array<Traversal>,
        body_traversals: Array<Traversal>,
    }
}

/// `dispatches` holds each team's turns and its useful lane turns. Teams in one subgroup wait for the longest.
fn load(dispatches: &[Vec<(u32, f64)>], lanes: usize, bytes_moved: f64) -> Load {
    let longest = |teams: &[(u32, f64)]| teams.iter().map(|team| u64::from(team.0)).max().unwrap_or(0);
    let subgroups = dispatches.iter().flat_map(|teams| teams.chunks(SUBGROUP.div_ceil(lanes)));
    let turns = subgroups.map(longest).sum::<u64>() as f64 * lanes.max(SUBGROUP) as f64;
    let useful: f64 = dispatches.iter().flatten().map(|team| team.1).sum();
    let longest_chain = dispatches.iter().map(|teams| longest(teams)).sum();
    let busy_lanes = if turns > 0.0 { useful / turns } else { 1.0 };
    Load { busy_lanes, longest_chain, bytes_moved, ..Load::default() }
}

impl Tree {
    /// Later steps record what [`Self::loads`] needs. There is room for the tree to grow.
    pub fn start_recording(&mut self, gpu: &Gpu) -> Result<()> {
        let cells = self.index.bodies + 2 * self.index.capacity.all_cells();
        let [traversals, near_traversals, body_traversals] = Array::packed(gpu, [cells, cells, self.index.bodies])?;
        self.recording = Some(Recording { traversals, near_traversals, body_traversals });
        Ok(())
    }

    /// By the kernels' names. It is empty unless the latest step was recorded.
    pub fn loads(&self, engine: &Scope) -> Result<Vec<(&'static str, Load)>> {
        let Some(recording) = &self.recording else { return Ok(Vec::new()) };
        let gpu = engine.gpu();
        let tuning = &self.tuning;
        let levels = self.cell_work(engine)?;
        let bodies = self.index.bodies as f64;
        let on_level = |(level, cells): (usize, &Vec<CellWork>)| {
            let start = self.index.capacity.start(level);
            recording.traversals.read(gpu, start..start + cells.len())
        };
        let walks = levels.iter().enumerate().map(on_level).collect::<Result<Vec<_>>>()?;
        let near = recording.near_traversals.read(gpu, 0..levels[0].len())?;
        let lone = recording.body_traversals.read(gpu, 0..self.index.bodies)?;

        let turns = |records: &Vec<Traversal>| -> Vec<(u32, f64)> {
            records
                .iter()
                .filter(|[rounds, _]| *rounds > 0)
                .map(|&[rounds, visits]| (rounds, f64::from(visits)))
                .collect()
        };
        let visits = |records: &[Traversal]| records.iter().map(|&[_, visits]| f64::from(visits)).sum::<f64>();
        let sum = |count: fn(&CellWork) -> u32| levels.iter().flatten().map(|cell| f64::from(count(cell))).sum::<f64>();
        let by_parts =
            |cells: &Vec<CellWork>| cells.iter().map(|cell| (cell.parts, f64::from(cell.parts))).collect::<Vec<_>>();
        let cells = sum(|_| 1);
        let leaves = levels[0].len() as f64;
        let entries = sum(|cell| cell.far + cell.open + cell.per_body);
        let [moments, locals] =
            [self.operators().moment_vectors(), self.operators().local_vectors()].map(|count| 16.0 * count as f64);
        let near_leaves: f64 = levels[0].iter().map(|leaf| f64::from(leaf.open)).sum();

        let far = levels.iter().flatten().map(|cell| (cell.far.div_ceil(tuning.m2l_lanes as u32), f64::from(cell.far)));
        let pairs_a_turn = (tuning.near_targets * tuning.near_sources) as f64;
        let pairs = levels[0]
            .iter()
            .zip(&near)
            .map(|(leaf, &[rounds, _])| (rounds, f64::from(leaf.parts) * f64::from(leaf.near_bodies) / pairs_a_turn));
        let group_sizes = |leaf: &CellWork| {
            let parts = leaf.parts;
            let targets = tuning.near_targets as u32;
            (0..parts).step_by(tuning.near_targets).map(move |first| targets.min(parts - first))
        };
        let groups: Vec<(u32, f64)> =
            levels[0].iter().flat_map(group_sizes).map(|size| (size, f64::from(size))).collect();
        let mates = levels[0].iter().flat_map(|leaf| (0..leaf.parts).map(|_| (leaf.parts, f64::from(leaf.parts))));
        let mates: Vec<(u32, f64)> = mates.collect();

        let walk_bytes =
            visits(&walks.concat()) * VISIT_BYTES + 8.0 * entries + cells * (CELL_BYTES + 3.0 * LISTS_BYTES);
        let m2l_bytes =
            sum(|cell| cell.far) * (4.0 + VISIT_BYTES + moments) + cells * (CELL_BYTES + LISTS_BYTES + locals);
        let p2p_bytes = 16.0 * sum(|cell| cell.near_bodies) + near_leaves * (4.0 + CELL_BYTES) + 36.0 * bodies;
        let l2p_bytes = groups.len() as f64 * (CELL_BYTES + locals) + 52.0 * bodies;
        let gather_bytes = 140.0 * bodies + 8.0 * mates.iter().map(|body| body.1).sum::<f64>();
        let of_leaves = [by_parts(&levels[0])];
        let of_parents = levels[1..].iter().map(by_parts).collect::<Vec<_>>();
        let once = |cells: &Vec<CellWork>| vec![(1, 1.0); cells.len()];
        let below_top: Vec<_> = levels[..levels.len() - 1].iter().map(once).collect();
        Ok(vec![
            ("physics/index/gather", load(&[mates], 1, gather_bytes)),
            ("physics/index/leaves", load(&of_leaves, 1, 48.0 * bodies + leaves * CELL_BYTES)),
            ("physics/index/parents", load(&of_parents, 1, 16.0 * bodies + cells * 4.0 * CELL_BYTES)),
            ("physics/tree/p2m", load(&of_leaves, 1, 36.0 * bodies + leaves * (CELL_BYTES + moments + LISTS_BYTES))),
            ("physics/tree/m2m", load(&of_parents, 1, cells * (CELL_BYTES + moments + 2.0 * LISTS_BYTES))),
            ("physics/tree/walk", load(&walks.iter().map(turns).collect::<Vec<_>>(), tuning.walk_lanes, walk_bytes)),
            ("physics/tree/m2l", load(&[far.collect()], tuning.m2l_lanes, m2l_bytes)),
            ("physics/tree/l2l", load(&below_top, 1, cells * (2.0 * CELL_BYTES + 3.0 * locals))),
            ("physics/tree/p2p", load(&[pairs.collect()], tuning.p2p_lanes, p2p_bytes)),
            ("physics/tree/l2p", load(&[groups], 1, l2p_bytes)),
            ("physics/tree/m2p", load(&[turns(&lone)], tuning.m2p_lanes, visits(&lone) * (CELL_BYTES + moments))),
        ])
    }
}

#[cfg(test)]
mod tests {
    use super::load;

    #[test]
    fn teams_in_a_subgroup_wait_for_the_longest() {
        let found = load(&[vec![(4, 64.0), (1, 16.0)], vec![(2, 16.0)]], 16, 0.0);
        assert_eq!((found.busy_lanes, found.longest_chain), (0.5, 6));
    }
}
