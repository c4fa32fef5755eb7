//! Edits. The host's state takes each at once. The engine takes them in a batch, when it is next needed.

use super::choices::{least_softening, uses_tree};
use super::{Phase, Simulation, start};
use crate::model::{Backend, Body, BodyId, Collisions, Edit, FEW, Integrator, Result};
use crate::physics::gpu::{Change, Changes};
use glam::DVec3;

/// Edits that the engine has yet to be told of.
pub enum Pending {
    /// Those that an engine on the GPU takes in place, and the mass that they have added since it started.
    InPlace { changes: Changes, added_mass: f64 },
    /// The host's state is current, and needs a new engine.
    Restart,
}

impl Default for Pending {
    fn default() -> Self {
        Self::InPlace { changes: Changes::new(), added_mass: 0.0 }
    }
}

impl Pending {
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::InPlace { changes, .. } if changes.is_empty())
    }

    /// `next_id` is the id of the first body that the edit adds.
    pub fn record(&mut self, edit: &Edit, next_id: BodyId) {
        if let Self::InPlace { changes, .. } = self {
            record(changes, edit, next_id);
        }
    }
}

/// Adds what `edit` does to what earlier edits did.
fn record(changes: &mut Changes, edit: &Edit, next_id: BodyId) {
    let mut change = |id: BodyId, new: Change| match (changes.get(&id).copied(), new) {
        (Some(Change::Added), Change::Removed) => drop(changes.remove(&id)),
        (_, Change::Removed) | (None | Some(Change::Shifted { .. }), Change::Replaced) | (None, _) => {
            changes.insert(id, new);
        }
        (Some(Change::Shifted { position, velocity }), Change::Shifted { position: more, velocity: faster }) => {
            changes.insert(id, Change::Shifted { position: position + more, velocity: velocity + faster });
        }
        // The host's state has the whole of an added or replaced body.
        _ => {}
    };
    match *edit {
        Edit::Add(_) => change(next_id, Change::Added),
        Edit::Join(ref bodies) => (next_id..).take(bodies.len()).for_each(|id| change(id, Change::Added)),
        Edit::Remove(ref ids) => ids.iter().for_each(|&id| change(id, Change::Removed)),
        Edit::Replace(id, _) => change(id, Change::Replaced),
        Edit::Shift { ref ids, position, velocity } => {
            ids.iter().for_each(|&id| change(id, Change::Shifted { position, velocity }));
        }
        Edit::Restyle(..) | Edit::Settings(_) | Edit::World(_) => {}
    }
}

fn mass_added_by(edit: &Edit) -> f64 {
    match edit {
        Edit::Add(body) | Edit::Replace(_, body) => body.mass,
        Edit::Join(bodies) => bodies.total_mass(),
        _ => 0.0,
    }
}

impl Simulation {
    /// Applies `edits` at the present time. If one is refused, none is applied.
    ///
    /// On the GPU, bodies are changed in place, and all edits before the next step share one evaluation of the forces.
    /// New settings, a new world or a count of bodies that calls for other choices start a new engine.
    pub fn edit(&mut self, edits: impl IntoIterator<Item = Edit>) -> Result<()> {
        let edits: Vec<Edit> = edits.into_iter().collect();
        Edit::check_all(&edits, &self.state)?;
        if !edits.iter().any(Edit::changes_motion) {
            return edits.into_iter().try_for_each(|edit| edit.apply(&mut self.state));
        }
        if self.pending.is_empty() {
            self.settle()?;
        }
        let is_in_place = self.fits_in_place(&edits);
        if !is_in_place {
            self.state()?;
            Edit::check_all(&edits, &self.state)?;
        }
        if edits.iter().any(|edit| self.may_be_refused(edit)) {
            let mut state = self.state.clone();
            edits.into_iter().try_for_each(|edit| edit.apply(&mut state))?;
            state.checkpoint = None;
            *self = Self { earlier_steps: self.steps(), ..Self::new(state, self.hardware.clone())? };
            return Ok(());
        }
        if !is_in_place {
            self.pending = Pending::Restart;
        }
        self.state.checkpoint = None;
        for edit in edits {
            self.pending.record(&edit, self.state.bodies.next_id());
            if let Pending::InPlace { added_mass, .. } = &mut self.pending {
                *added_mass += mass_added_by(&edit);
            }
            edit.apply(&mut self.state)?;
        }
        Ok(())
    }

    /// Adds one body, and gives its id.
    pub fn add(&mut self, body: Body) -> Result<BodyId> {
        let id = self.state.bodies.next_id();
        self.edit([Edit::Add(body)]).map(|()| id)
    }

    /// Whether a new engine might refuse the state after this edit. Such an edit is tried on a copy.
    fn may_be_refused(&self, edit: &Edit) -> bool {
        let state = &self.state;
        let settings = &state.settings;
        let is_particular =
            settings.backwards || settings.relativity || settings.integrator == Some(Integrator::WisdomHolman);
        let is_odd = |body: &Body| {
            let beyond_f32 = body.position.length().max(body.velocity.length()) > 1e30;
            beyond_f32
                || state.world.traps(body)
                || (self.changes_contacts(body) && state.settings.integrator.is_some())
                || (is_particular && (body.mass > 0.0 || body.radius > 0.0 || body.softening > 0.0 || body.pinned))
        };
        match edit {
            Edit::Settings(_) | Edit::World(_) => true,
            Edit::Add(body) | Edit::Replace(_, body) => is_odd(body),
            Edit::Join(bodies) => (0..bodies.len()).any(|slot| is_odd(&bodies.body(slot))),
            Edit::Shift { position, velocity, .. } => {
                position.length().max(velocity.length()) > 1e30
                    || (*position != DVec3::ZERO && state.world.obstacles.len() > 1)
            }
            Edit::Remove(_) => is_particular,
            Edit::Restyle(..) => false,
        }
    }

    /// Whether `body` would meet or feel something that the engine was not set up for.
    fn changes_contacts(&self, body: &Body) -> bool {
        let contacts = self.running.method.contacts.as_ref();
        let collisions = contacts.map_or(Collisions::None, |contacts| contacts.collisions);
        let is_dragged = body.material.drag.is_some_and(|drag| drag > 0.0);
        (body.radius > 0.0 && collisions != self.state.settings.collisions.in_engine())
            || (is_dragged && contacts.is_none_or(|contacts| !contacts.flights))
    }

    /// Whether the engine's units, buffers and choices still suit the state after `edits`.
    pub(super) fn fits_in_place(&self, edits: &[Edit]) -> bool {
        let (Some(engine), Pending::InPlace { added_mass, .. }) = (self.on_gpu(), &self.pending) else { return false };
        let (first_count, first_mass) = self.running.chosen_for;
        let mut count = self.state.bodies.len();
        let mass = first_mass + added_mass + edits.iter().map(mass_added_by).sum::<f64>();
        let suits = |body: &Body| {
            engine.can_hold(body.position, body.velocity, mass)
                && (body.mass == 0.0 || engine.takes_masses())
                && !self.changes_contacts(body)
        };
        let somewhere = self.state.bodies.position.first().copied().unwrap_or_default();
        let all_suit = edits.iter().all(|edit| match edit {
            Edit::Add(body) => {
                count += 1;
                suits(body)
            }
            Edit::Join(bodies) => {
                count += bodies.len();
                (0..bodies.len()).all(|slot| suits(&bodies.body(slot)))
            }
            Edit::Remove(ids) => {
                count = count.saturating_sub(ids.len());
                true
            }
            Edit::Replace(_, body) => suits(body),
            Edit::Shift { position, velocity, .. } => engine.can_hold(somewhere + position, *velocity, mass),
            Edit::Restyle(..) => true,
            Edit::Settings(_) | Edit::World(_) => false,
        });
        let method = &self.running.method;
        let same_solver = method.g == 0.0
            || method.integrator == Integrator::Hermite
            || uses_tree(&self.state.settings, count, self.running.device.as_ref()) == method.tree_accuracy.is_some();
        let is_crowd = count > FEW || self.hardware.backend == Backend::Gpu;
        // With mergers, the engine may hold fewer bodies than the host knows of.
        let some_stay = self.running.engine.clock().bodies as usize > first_count.saturating_sub(count);
        all_suit
            && method.integrator != Integrator::Radau
            && !self.state.settings.backwards
            && same_solver
            && is_crowd
            && some_stay
            && (first_count / 2 + 1..=2 * first_count).contains(&count)
            && !edits.iter().any(|edit| self.may_be_refused(edit))
    }

    /// Tells the engine of the edits, or starts a new one. It does not wait.
    pub(super) fn hand_over_edits(&mut self) -> Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        match (&mut self.pending, self.running.engine.on_gpu_mut()) {
            (Pending::InPlace { changes, .. }, Some(engine)) => {
                let state = &self.state;
                let method = &mut self.running.method;
                let is_new = |slot: usize| match method.own_softening {
                    true => state.bodies.mass[slot] > 0.0 && state.softening(slot) < method.softening,
                    false => state.softening(slot) != method.softening,
                };
                if changes.keys().filter_map(|&id| state.bodies.slot(id)).any(is_new) {
                    ((method.softening, method.has_points), method.own_softening) = (least_softening(state), true);
                }
                engine.submit_changes(self.time, &std::mem::take(changes), &state.bodies, method);
                // It is another run from here on.
                self.running.lineage =
                    self.running.lineage.rotate_left(1) ^ self.time.to_bits() ^ self.state.bodies.next_id();
            }
            _ => {
                let steps = self.steps();
                let running = start::start(&mut self.state, &mut self.hardware)?;
                (self.running, self.pending) = (running, Pending::default());
                (self.earlier_steps, self.resumed_steps) = (steps, 0);
            }
        }
        (self.phase, self.departed, self.breaking.due) = (Phase::Idle, Default::default(), None);
        Ok(())
    }
}
