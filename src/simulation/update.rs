//! Brings the host's bodies up to date with an engine's, some of which may have merged.

use crate::model::parallel::Scatter;
use crate::model::{Bodies, Body, BodyId, slot_among};
use crate::physics::{Observation, Observed};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// A mass or radius that the device gives back within this share has not changed: it holds fewer digits than the host.
const UNCHANGED: f64 = 1e-13;

/// Bodies that merged in a partial step. The whole step may just miss, and bring them back.
pub type Departed = BTreeMap<BodyId, Body>;

pub struct Update {
    direction: f64,
    has_pins: bool,
    /// Where contacts may change the bodies' number and sizes: for each slot, whether the engine still has its body.
    present: Option<Vec<AtomicBool>>,
    back: Mutex<Vec<Observation>>,
}

impl Update {
    pub fn new(bodies: &Bodies, has_contacts: bool, direction: f64) -> Self {
        let present = has_contacts.then(|| (0..bodies.len()).map(|_| AtomicBool::new(false)).collect());
        Self { direction, has_pins: bodies.are_any_pinned(), present, back: Mutex::default() }
    }

    pub fn take(&self, bodies: &mut Bodies, observed: &Observed) {
        let Bodies { id: ids, pinned, position, velocity, mass, radius, .. } = bodies;
        let [position, velocity] = [position, velocity].map(|column| Scatter::new(column));
        let [mass, radius] = [mass, radius].map(|column| Scatter::new(column));
        let take = |seen: &Observation| {
            let Some(slot) = slot_among(ids, seen.id) else {
                return self.back.lock().unwrap_or_else(PoisonError::into_inner).push(*seen);
            };
            if !(self.has_pins && pinned[slot]) {
                position.set(slot, seen.position);
                velocity.set(slot, self.direction * seen.velocity);
            }
            let Some(present) = &self.present else { return };
            present[slot].store(true, Relaxed);
            for (column, seen) in [(&mass, seen.mass), (&radius, seen.radius)] {
                if (seen - column.get(slot)).abs() > UNCHANGED * column.get(slot) {
                    column.set(slot, seen);
                }
            }
        };
        observed.for_each_part(|part| part.iter().for_each(take));
    }

    pub fn finish(self, bodies: &mut Bodies, departed: &mut Departed) {
        let present: Vec<bool> = self.present.into_iter().flatten().map(AtomicBool::into_inner).collect();
        if present.contains(&false) {
            let gone = (0..bodies.len()).filter(|&slot| !present[slot]);
            departed.extend(gone.map(|slot| (bodies.id[slot], bodies.body(slot))));
            bodies.retain(&present);
        }
        let mut back = self.back.into_inner().unwrap_or_else(PoisonError::into_inner);
        back.sort_by_key(|seen| seen.id);
        for &Observation { id, mass, radius, position, velocity, .. } in &back {
            let body = departed.remove(&id).unwrap_or_default();
            bodies.push_as(id, Body { mass, radius, position, velocity, ..body });
        }
        if !back.is_empty() {
            bodies.sort_by_id();
        }
    }
}
