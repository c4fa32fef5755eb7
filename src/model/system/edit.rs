//! Changes to a running simulation. They apply between steps.

use crate::model::{Bodies, Body, BodyId, Error, Identity, Result, Settings, State, World};
use glam::DVec3;
use std::collections::BTreeSet;

/// A change to a running simulation.
#[derive(Clone, Debug)]
pub enum Edit {
    /// Adds a body under a new id.
    Add(Body),
    /// Adds many bodies with their groups. They get new ids.
    Join(Box<Bodies>),
    /// Takes bodies away. Ids that are not there are passed over.
    Remove(Vec<BodyId>),
    /// Changes everything about a body but its id and group.
    Replace(BodyId, Body),
    /// Adds to the positions and velocities of bodies. Pinned ones gain no velocity.
    Shift {
        /// The bodies to move.
        ids: Vec<BodyId>,
        /// Is added to each position.
        position: DVec3,
        /// Is added to each velocity.
        velocity: DVec3,
    },
    /// Changes a name or a look, which leaves every trajectory as it is.
    Restyle(BodyId, Identity),
    /// Replaces the settings.
    Settings(Settings),
    /// Replaces the surroundings.
    World(World),
}

fn no_such_body(id: BodyId) -> Error {
    Error::input(format!("body {id}"), "there is no such body")
}

fn slot(state: &State, id: BodyId) -> Result<usize> {
    state.bodies.slot(id).ok_or_else(|| no_such_body(id))
}

fn sound(body: &Body) -> Result<()> {
    body.flaw().map_or(Ok(()), |flaw| Err(Error::input("the body", flaw)))
}

impl Edit {
    pub(crate) fn changes_motion(&self) -> bool {
        !matches!(self, Self::Restyle(..))
    }

    /// Says whether `edits` can be applied in turn, without copying the state.
    pub(crate) fn check_all(edits: &[Self], state: &State) -> Result<()> {
        let first_new = state.bodies.next_id();
        let mut removed = BTreeSet::<BodyId>::new();
        let mut next_id = first_new;
        for edit in edits {
            if let Self::Replace(id, _) | Self::Restyle(id, _) = edit {
                let is_known = state.bodies.slot(*id).is_some() || (first_new..next_id).contains(id);
                (is_known && !removed.contains(id)).then_some(()).ok_or_else(|| no_such_body(*id))?;
            }
            match edit {
                Self::Add(body) => sound(body).map(|()| next_id += 1)?,
                Self::Join(bodies) => {
                    bodies.first_flaw().map_or(Ok(()), |(_, flaw)| Err(Error::input("a body", flaw)))?;
                    next_id += bodies.len() as u64;
                }
                Self::Remove(ids) => removed.extend(ids),
                Self::Replace(_, body) => sound(body)?,
                Self::Shift { position, velocity, .. } => sound(&Body::default().at(*position).moving(*velocity))?,
                Self::Restyle(..) => {}
                Self::Settings(settings) => settings.validate()?,
                Self::World(world) => world.validate()?,
            }
        }
        Ok(())
    }

    /// Applies an edit that [`Self::check_all`] has passed. Ids in a list may have merged away.
    pub(crate) fn apply(self, state: &mut State) -> Result<()> {
        match self {
            Self::Add(body) => drop(state.bodies.push(body)),
            Self::Join(bodies) => state.bodies.append(&bodies),
            Self::Remove(ids) => {
                let mut kept = vec![true; state.bodies.len()];
                ids.iter().filter_map(|&id| state.bodies.slot(id)).for_each(|slot| kept[slot] = false);
                state.bodies.retain(&kept);
            }
            Self::Replace(id, body) => state.bodies.replace(slot(state, id)?, body),
            Self::Shift { ids, position, velocity } => {
                let bodies = &mut state.bodies;
                for id in ids {
                    let Some(slot) = bodies.slot(id) else { continue };
                    bodies.position[slot] += position;
                    bodies.velocity[slot] += if bodies.pinned[slot] { DVec3::ZERO } else { velocity };
                }
            }
            Self::Restyle(id, Identity { name, look, .. }) => {
                let slot = slot(state, id)?;
                state.bodies.replace(slot, Body { name, look, ..state.bodies.body(slot) });
            }
            Self::Settings(settings) => state.settings = settings,
            Self::World(world) => state.world = world,
        }
        Ok(())
    }
}
