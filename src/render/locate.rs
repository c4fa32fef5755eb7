//! Finds the slots of chosen bodies on the device, whose order any step may change.

use super::blocks::{self, ID_MULTIPLIER, NONE};
use crate::gpu::{Array, Gpu, Kernel, Pass, resources, shared_struct};
use crate::model::{BodyId, Result};
use crate::physics::gpu::{BodyView, id_words};

shared_struct! {
    struct WantedId { id: [u32; 2], rank: u32, unused: u32 }

    struct LocateArgs { slots: u32, shift: u32 }
}

resources! {
    pub struct Located {
        /// The slot of each wanted body, or `NONE`.
        located: Array<u32>,
    }

    struct Table {
        wanted: Array<WantedId>,
    }
}

pub struct Locator {
    gpu: Gpu,
    pub slots: Located,
    table: Table,
    kernel: Kernel<LocateArgs>,
    args: LocateArgs,
    /// What the table holds.
    ids: Vec<Option<BodyId>>,
}

impl Locator {
    /// For up to `room` bodies at once.
    pub fn new(view: &BodyView, room: usize) -> Result<Self> {
        // Most slots hold no wanted body, and a sparse table tells them so in one read.
        let gpu = view.scope.gpu();
        let buckets = (8 * room).next_power_of_two();
        // Probing never wraps, since the table runs on past its last bucket.
        let slots = Located { located: Array::new(gpu, room)? };
        let table = Table { wanted: Array::new(gpu, buckets + room + 1)? };
        let kernel = view.scope.with(&slots).with(&table).declaring(&blocks::wgsl()).kernel("render/locate")?;
        let args = LocateArgs { slots: view.slots as u32, shift: 32 - buckets.ilog2() };
        Ok(Self { gpu: gpu.clone(), slots, table, kernel, args, ids: Vec::new() })
    }

    /// The pass that leaves in `slots` where each of `ids` is, if any is wanted. Whatever reads them must be
    /// in the same submission.
    pub fn pass(&mut self, ids: &[Option<BodyId>]) -> Option<Pass> {
        self.slots.located.write(&self.gpu, 0, &vec![NONE; ids.len()]);
        ids.iter().flatten().next()?;
        if self.ids != ids {
            let mut table = vec![WantedId { rank: NONE, ..WantedId::default() }; self.table.wanted.len()];
            for (rank, id) in (0..).zip(ids).filter_map(|(rank, id)| Some((rank, id_words((*id)?)))) {
                let home = (id[0].wrapping_mul(ID_MULTIPLIER) >> self.args.shift) as usize;
                let free = table[home..].iter_mut().find(|entry| entry.rank == NONE);
                free.into_iter().for_each(|entry| *entry = WantedId { id, rank, unused: 0 });
            }
            self.table.wanted.write(&self.gpu, 0, &table);
            self.ids = ids.to_vec();
        }
        Some(self.kernel.over(self.args.slots as usize, self.args))
    }
}
