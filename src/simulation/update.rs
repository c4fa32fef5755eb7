//! Brings the host's bodies up to date with an engine's, some of which may have merged.

use crate::model::{Bodies, Body, BodyId};
use crate::physics::Observation;
use std::collections::BTreeMap;

/// Bodies that merged in a partial step. The whole step may just miss, and bring them back.
pub type Departed = BTreeMap<BodyId, Body>;

pub struct Update {
    /// Whether the engine knows masses and radii in full.
    sized: bool,
    direction: f64,
    /// For each slot, whether the engine still has its body.
    present: Vec<bool>,
    back: Vec<Observation>,
}

impl Update {
    pub fn new(bodies: &Bodies, sized: bool, direction: f64) -> Self {
        Self { sized, direction, present: vec![false; bodies.len()], back: Vec::new() }
    }

    /// Bodies may come in any order.
    pub fn take(&mut self, bodies: &mut Bodies, seen: &Observation) {
        let Some(slot) = bodies.slot(seen.id) else { return self.back.push(*seen) };
        self.present[slot] = true;
        if !bodies.pinned[slot] {
            (bodies.position[slot], bodies.velocity[slot]) = (seen.position, self.direction * seen.velocity);
        }
        if self.sized {
            // The device holds fewer digits than a body that has not merged came with.
            for (own, seen) in [(&mut bodies.mass[slot], seen.mass), (&mut bodies.radius[slot], seen.radius)] {
                *own = if (seen - *own).abs() > 1e-13 * *own { seen } else { *own };
            }
        }
    }

    pub fn finish(self, bodies: &mut Bodies, departed: &mut Departed) {
        if self.present.contains(&false) {
            let gone = (0..bodies.len()).filter(|&slot| !self.present[slot]);
            departed.extend(gone.map(|slot| (bodies.id[slot], bodies.body(slot))));
            bodies.retain(&self.present);
        }
        for Observation { id, mass, radius, position, velocity, .. } in self.back {
            let body = departed.remove(&id).unwrap_or_default();
            bodies.push_as(id, Body { mass, radius, position, velocity, ..body });
        }
        bodies.sort_by_id();
    }
}
