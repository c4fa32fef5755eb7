//! What happens under `fragment`: bodies that hit or pass too near break into debris. `docs/contacts.md` has the model.
//!
//! An engine only merges. The host *reviews* the bodies at times that are planned so that no pair can touch between two
//! of them, and replaces a pair that is about to with what its impact leaves. The times follow from the state alone.

mod debris;
mod law;
mod review;
mod watch;

#[cfg(test)]
pub use law::{Outcome, Strike};
#[cfg(feature = "window")]
pub use review::roche_limit;
pub use review::{Lull, Review};

use super::Method;
use super::cpu::exact_field;
use crate::model::{Bodies, Body, BodyId, Collision, Edit, Result, State};

/// The name of each group of fragments.
pub const DEBRIS: &str = "debris";

/// A fluid body of radius r and mass m is torn within this many times r ∛(M / m) of a mass M (Chandrasekhar 1969).
const ROCHE_FACTOR: f64 = 2.44;

/// What takes the place of one or two bodies.
pub struct Breakup {
    pub collision: Collision,
    /// Each body that took part, and what is left of it.
    pub remnants: Vec<(BodyId, Option<Body>)>,
    pub debris: Bodies,
}

/// The energy that the bodies in `slots` add to that of the others.
fn energy_of(bodies: &Bodies, slots: &[usize], method: &Method) -> f64 {
    let alone = exact_field(&bodies.select(slots), &Vec::from_iter(0..slots.len()), method);
    let fields = exact_field(bodies, slots, method).into_iter().zip(alone);
    let each = |(&slot, (all, own)): (&usize, (glam::DVec4, glam::DVec4))| {
        bodies.mass[slot] * (0.5 * bodies.velocity[slot].length_squared() + all.w - 0.5 * own.w)
    };
    slots.iter().zip(fields).map(each).sum()
}

impl Breakup {
    /// What it does to the bodies.
    pub fn edits(&self) -> Vec<Edit> {
        let change = |(id, remnant): &(BodyId, Option<Body>)| match remnant {
            Some(body) => Edit::Replace(*id, body.clone()),
            None => Edit::Remove(vec![*id]),
        };
        self.remnants.iter().map(change).chain([Edit::Join(Box::new(self.debris.clone()))]).collect()
    }

    /// Makes those edits, and gives the energy that they take out of the bodies' motion and gravity.
    pub fn apply(self, state: &mut State, method: &Method) -> Result<f64> {
        let method = Method { own_softening: state.settings.softening.is_none(), ..method.clone() };
        let first_new = state.bodies.next_id();
        let ids: Vec<BodyId> = self.remnants.iter().map(|(id, _)| *id).collect();
        let energy = |bodies: &Bodies| {
            let takes_part = |slot: &usize| bodies.id[*slot] >= first_new || ids.contains(&bodies.id[*slot]);
            energy_of(bodies, &Vec::from_iter((0..bodies.len()).filter(takes_part)), &method)
        };
        let before = energy(&state.bodies);
        self.edits().into_iter().try_for_each(|edit| edit.apply(state))?;
        Ok(before - energy(&state.bodies))
    }
}
