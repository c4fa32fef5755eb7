//! Brings the host's bodies up to date with an engine's, some of which may have merged.

use crate::model::{Bodies, Body, BodyId};
use crate::physics::Observation;
use std::collections::BTreeMap;

pub struct Update<'a> {
    bodies: &'a mut Bodies,
    /// Whether the engine knows masses and radii in full.
    sized: bool,
    next_slot: usize,
    gone: Vec<usize>,
    back: Vec<Observation>,
}

/// Bodies that merged in a partial step. The whole step may just miss, and bring them back.
pub type Departed = BTreeMap<BodyId, Body>;

impl<'a> Update<'a> {
    pub fn new(bodies: &'a mut Bodies, sized: bool) -> Self {
        Self { bodies, sized, next_slot: 0, gone: Vec::new(), back: Vec::new() }
    }

    /// Bodies come in id order.
    pub fn take(&mut self, seen: &Observation) {
        let bodies = &mut *self.bodies;
        while bodies.id.get(self.next_slot).is_some_and(|&id| id < seen.id) {
            self.gone.push(self.next_slot);
            self.next_slot += 1;
        }
        let slot = self.next_slot;
        if bodies.id.get(slot) != Some(&seen.id) {
            return self.back.push(*seen);
        }
        self.next_slot += 1;
        if !bodies.pinned[slot] {
            (bodies.position[slot], bodies.velocity[slot]) = (seen.position, seen.velocity);
        }
        // The device holds fewer digits than a body that has not merged came with.
        for (own, seen) in [(&mut bodies.mass[slot], seen.mass), (&mut bodies.radius[slot], seen.radius)] {
            *own = if self.sized && (seen - *own).abs() > 1e-13 * *own { seen } else { *own };
        }
    }

    pub fn finish(mut self, departed: &mut Departed) {
        self.gone.extend(self.next_slot..self.bodies.len());
        if !self.gone.is_empty() {
            let mut kept = vec![true; self.bodies.len()];
            for slot in self.gone {
                kept[slot] = false;
                departed.insert(self.bodies.id[slot], self.bodies.body(slot));
            }
            self.bodies.retain(&kept);
        }
        for Observation { id, mass, radius, position, velocity, .. } in self.back {
            let body = departed.remove(&id).unwrap_or_default();
            self.bodies.push_as(id, Body { mass, radius, position, velocity, ..body });
        }
        self.bodies.sort_by_id();
    }
}
