//! The direct sum on a list of active bodies, of any length, with jerks for the Hermite scheme.
//!
//! It costs targets × masses. The device splits the sources among as many workgroups as the targets leave idle, so two
//! bodies fill a card too. Differences of positions are always in double-single form.

use super::Tuning;
use super::direct::LONGEST_SUM;
use crate::gpu::{Array, Gpu, Pass, Resources, Scope, resources, shared_struct};
use crate::model::Result;
use minijinja::context;

/// Threads in a workgroup, and the bodies that each holds.
const WIDTH: usize = 64;
const TARGETS: usize = 4;
/// With up to this many sources, lanes that shared a target would spend more on adding up than on their pairs.
const FEW_SOURCES: usize = 512;
/// A workgroup takes at least this many sources, if there are that many.
const LEAST_SHARE: usize = 256;
/// Enough to keep the cores of a software adapter busy.
const FEWEST_GROUPS: usize = 8;

shared_struct! {
    struct ListedArgs {
        /// The workgroups that fill the device.
        groups: u32,
        /// So many workgroups at least share a target's sources, which keeps each lane's sum short.
        least_shares: u32,
    }
}

resources! {
    struct Buffers {
        /// The slots of the active bodies, in no order.
        active_slots: Array<u32>,
        /// Each share's sums, by rank in that list.
        partial: Array<[f32; 4]>,
        partial_jerk: Option<Array<[f32; 4]>>,
        /// The drifted sources, unless they are read too few times to be worth storing.
        sources: Option<Array<[f32; 4]>>,
        sources_low: Option<Array<[f32; 4]>>,
        sources_velocity: Option<Array<[f32; 4]>>,
    }
}

pub struct ListedSum {
    buffers: Buffers,
    bodies: usize,
    sources: usize,
    most_targets: usize,
    /// Those that the slicing of work expects.
    usual_targets: usize,
    /// Lanes that share a thread's targets: one, or a workgroup.
    lanes: usize,
    groups: usize,
    least_shares: usize,
}

impl ListedSum {
    /// For every substep of a run without a tree.
    pub fn for_any(gpu: &Gpu, bodies: usize, sources: usize, jerk: bool, tuning: Tuning) -> Result<Self> {
        let is_alone = sources <= if tuning.tiled { FEW_SOURCES } else { LONGEST_SUM };
        let mut sum = Self::new(gpu, [bodies, sources, bodies], if is_alone { 1 } else { WIDTH }, tuning)?;
        let [high, low, velocity] = Array::packed(gpu, [sources, sources, if jerk { sources } else { 1 }])?;
        (sum.buffers.sources, sum.buffers.sources_low) = (Some(high), Some(low));
        if jerk {
            (sum.buffers.sources_velocity, sum.buffers.partial_jerk) =
                (Some(velocity), Some(Array::new(gpu, sum.buffers.partial.len())?));
        }
        Ok(sum)
    }

    /// For the substeps that are too empty for the tree. Up to `due` bodies are due, and rarely as many as `woken` join them.
    pub fn for_few(gpu: &Gpu, bodies: usize, due: usize, woken: usize, tuning: Tuning) -> Result<Self> {
        let sum = Self::new(gpu, [bodies, bodies, (due + woken).clamp(1, bodies)], WIDTH, tuning)?;
        Ok(Self { usual_targets: due.clamp(1, bodies), ..sum })
    }

    fn new(gpu: &Gpu, [bodies, sources, most_targets]: [usize; 3], lanes: usize, tuning: Tuning) -> Result<Self> {
        let held = TARGETS * WIDTH / lanes;
        let most_shares = sources.div_ceil(LEAST_SHARE);
        let groups = (tuning.threads / (TARGETS * WIDTH)).max(FEWEST_GROUPS);
        let least_shares = sources.div_ceil(lanes * LONGEST_SUM).max(1);
        let sums = (groups * held).clamp(most_targets * least_shares, most_targets * most_shares.max(least_shares));
        let buffers = Buffers {
            active_slots: Array::new(gpu, most_targets)?,
            partial: Array::new(gpu, sums)?,
            partial_jerk: None,
            sources: None,
            sources_low: None,
            sources_velocity: None,
        };
        Ok(Self { buffers, bodies, sources, most_targets, usual_targets: most_targets, lanes, groups, least_shares })
    }

    pub fn bytes(&self) -> u64 {
        self.buffers.bytes()
    }

    /// With `all`, every body is active.
    pub fn passes(&self, scope: &Scope, all: bool) -> Result<Vec<Pass>> {
        let scope = scope.with(&self.buffers).with_values(
            context! { lanes => self.lanes, targets => TARGETS, width => WIDTH, least_share => LEAST_SHARE },
        );
        let args = ListedArgs { groups: self.groups as u32, least_shares: self.least_shares as u32 };
        let held = TARGETS * WIDTH / self.lanes;
        let mut passes = Vec::new();
        if !all {
            passes.push(scope.kernel("physics/direct/list_active")?.over(self.bodies, ()).costing(3, self.bodies));
        }
        if self.buffers.sources.is_some() {
            passes.push(scope.kernel("physics/direct/sources")?.over(self.sources, ()).costing(60, self.sources));
        }
        let groups = self.groups.max(self.most_targets.div_ceil(held) * self.least_shares);
        passes.extend([
            scope
                .kernel("physics/direct/listed_sum")?
                .in_groups(groups, args)
                .costing(2 * self.usual_targets, self.sources + 30),
            scope.kernel("physics/direct/listed_gather")?.over(self.most_targets, args),
        ]);
        Ok(passes.into_iter().map(|pass| pass.in_stage("pairs")).collect())
    }
}
