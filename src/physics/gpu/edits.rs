//! Edits in place, and compaction. Neither brings a body to the host.

use super::blocks::{Params, id_words};
use super::columns::{Row, Source};
use super::program::Gravity;
use super::softening::half_square;
use super::store::Permutation;
use super::{GpuEngine, Round};
use crate::gpu::{Array, Block, Pass, RowScan, constants, resources, shared_struct, split};
use crate::model::{Bodies, BodyId, Result};
use crate::physics::Method;
use glam::DVec3;
use std::collections::BTreeMap;

/// What a batch of edits does to one body. The host's state has the values of added and replaced ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Added,
    Replaced,
    Removed,
    Shifted { position: DVec3, velocity: DVec3 },
}

pub type Changes = BTreeMap<BodyId, Change>;

constants! {
    fn wgsl;
    /// The kinds of `ChangeRecord`.
    REMOVE = 0;
    REPLACE = 1;
    SHIFT = 2;
}

/// In code units. A body that is farther or faster calls for other units.
const FARTHEST_EDIT: f64 = 1e6;
/// More would overflow the force between coincident bodies.
const MOST_MASS: f64 = 4.0;
/// Slots in a workgroup of the compaction.
const TILE: usize = 256;

shared_struct! {
    struct ChangeRecord {
        id: [u32; 2],
        kind: u32,
        /// The slot of the body that takes this one's place.
        replacement: u32,
        shift: [f32; 3],
        /// The replacement's.
        mass: f32,
        shift_low: [f32; 3],
        mass_low: f32,
        boost: [f32; 3],
        unused: u32,
    }

    struct SlotArgs { slots: u32, changes: u32 }
}

resources! {
    struct Scratch {
        changes: Option<Array<ChangeRecord>>,
        tile_energies: Option<Array<f32>>,
    }
}

impl GpuEngine {
    /// Whether the code units leave room for a body at `position` with `velocity`, and for this much mass in all.
    pub fn can_hold(&self, position: DVec3, velocity: DVec3, total_mass: f64) -> bool {
        let distance = self.units.position(position).length();
        let speed = (velocity / self.units.speed()).length();
        distance.max(speed) < FARTHEST_EDIT && total_mass <= MOST_MASS * self.units.mass
    }

    /// False where the sums rely on the masses being in the first slots.
    pub fn takes_masses(&self) -> bool {
        self.params.sources == u32::MAX
    }

    /// Brings every body to `time`, and there replaces those in the first slots, which hold the masses of a Hermite run.
    pub fn submit_first_slots(&mut self, time: f64, bodies: Bodies) {
        let overwrite = Round::Overwrite(Box::new(bodies));
        self.agenda.extend([Round::Synchronize { time }, overwrite, Round::FirstForces { tries_left: 0 }]);
    }

    /// Brings every body to `time`, which is within the next step, and takes the edits there.
    /// Polling finishes the work, with one evaluation of the forces. `method` may differ from the engine's in its softening.
    pub fn submit_changes(&mut self, time: f64, changes: &Changes, state: &Bodies, method: &Method) {
        let arrives = |change: &Change| matches!(change, Change::Added | Change::Replaced);
        let slots: Vec<usize> =
            changes.iter().filter(|(_, change)| arrives(change)).filter_map(|(&id, _)| state.slot(id)).collect();
        let softened =
            (*method != self.method).then(|| (method.clone(), self.params.softened(state, method, &self.units)));
        let batch = Box::new(Batch { changes: changes.clone(), arrivals: state.select(&slots), softened });
        self.agenda.extend([Round::Synchronize { time }, Round::Edit(batch), Round::FirstForces { tries_left: 0 }]);
    }

    /// Grows the store for `slots` bodies, and for any column that the batch calls for.
    fn make_room_for(&mut self, batch: &Batch, slots: usize) -> Result<()> {
        let gpu = self.device.gpu.clone();
        let count = self.slots();
        let gains_softening = batch.softened.is_some() && !self.store.features.own_softening;
        let mut features = self.store.features.with(&batch.arrivals);
        features.own_softening |= gains_softening;
        if slots > self.store.capacity || features != self.store.features {
            // An eighth to spare serves the next edits.
            let capacity = self.store.capacity.max(slots + slots / 8);
            self.replace_store(self.store.grown(&gpu, features, capacity, count)?)?;
        }
        if gains_softening {
            let common = vec![half_square(self.method.softening / self.units.length); count];
            let column = self.store.columns().iter().filter(|(column, _)| column.name == "softening");
            column.for_each(|(_, binding)| binding.write_bytes(&gpu, 0, bytemuck::cast_slice(&common)));
            // The tree needs other buffers now.
            self.gravity = Gravity::None;
        }
        if let Some((method, params)) = &batch.softened {
            self.method = method.clone();
            self.params = *params;
            self.blocks.params.write(&gpu, *params);
        }
        Ok(())
    }

    /// Writes the arrivals past the last body, and gives the passes that apply the rest and drop the dead slots.
    pub(super) fn edit_passes(&mut self, batch: &Batch) -> Result<Vec<Pass>> {
        let Batch { changes, arrivals, .. } = batch;
        let gpu = self.device.gpu.clone();
        let count = self.slots();
        let slots = count + arrivals.len();
        self.make_room_for(batch, slots)?;
        self.contacts.iter_mut().for_each(|contacts| contacts.edited_at = self.status.clock.steps);
        let source = Source::new(arrivals, &self.units);
        let mut records = Vec::new();
        let mut written = arrivals.clone();
        for (&id, change) in changes {
            let record = ChangeRecord { id: id_words(id), kind: REMOVE, ..ChangeRecord::default() };
            records.extend(match (*change, arrivals.slot(id)) {
                (Change::Added, _) => None,
                (Change::Replaced, Some(slot)) => {
                    // Its slot stays dead unless the body that it replaces is found.
                    written.mass[slot] = -self.units.mass;
                    let replacement = (count + slot) as u32;
                    let [mass, mass_low] = split(Row::new(&source, slot).mass());
                    Some(ChangeRecord { kind: REPLACE, replacement, mass, mass_low, ..record })
                }
                (Change::Shifted { position, velocity }, _) => {
                    let shift = position / self.units.length;
                    let boost = (velocity / self.units.speed()).as_vec3().into();
                    let shift_low = (shift - shift.as_vec3().as_dvec3()).as_vec3().into();
                    Some(ChangeRecord { kind: SHIFT, shift: shift.as_vec3().into(), shift_low, boost, ..record })
                }
                _ => Some(record),
            });
        }
        self.store.write(&gpu, count, &Source { bodies: &written, ..source }, |row| row)?;
        let mut passes = Vec::new();
        if !records.is_empty() {
            let scratch = Scratch { changes: Some(Array::holding(&gpu, &records)?), tile_energies: None };
            let kernel = self.scope().with(&scratch).declaring(&wgsl()).kernel("physics/store/apply_changes")?;
            passes.push(kernel.over(count, SlotArgs { slots: count as u32, changes: records.len() as u32 }));
        }
        passes.extend(self.compaction(slots)?);
        Ok(passes)
    }

    /// Passes that drop the dead ones among the first `slots`, and leave the new count in the clock.
    pub(super) fn compaction(&self, slots: usize) -> Result<Vec<Pass>> {
        let gpu = &self.device.gpu;
        let tiles = slots.div_ceil(TILE);
        let scan = RowScan::new(gpu, tiles, Block::new(gpu)?)?;
        let permutation = Permutation { order: Array::new(gpu, slots)?, moved: self.work.field.alias() };
        let scratch = Scratch { changes: None, tile_energies: Some(Array::new(gpu, tiles)?) };
        let scope = self.scope().with(&scan).with(&permutation).with(&scratch);
        let args = SlotArgs { slots: slots as u32, changes: 0 };
        let listing = [
            scope.kernel("physics/store/count_survivors")?.in_groups(tiles, args),
            scan.pass(gpu, 1, tiles, TILE)?,
            scope.kernel("physics/store/list_survivors")?.in_groups(tiles, args),
            scope.kernel("physics/store/recount")?.in_groups(1, args),
        ];
        Ok([&listing[..], &self.store.reordering(&scope, &permutation, slots)?].concat())
    }
}

pub(super) struct Batch {
    changes: Changes,
    /// The added and replaced bodies.
    arrivals: Bodies,
    /// Set if they bring a softening that the run did not allow for.
    softened: Option<(Method, Params)>,
}
