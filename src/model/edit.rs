//! Changes to a running simulation. They apply between steps.

use super::{Bodies, Body, BodyId, Error, Identity, Result, Settings, State, World};
use glam::DVec3;

#[derive(Clone, Debug)]
pub enum Edit {
    Add(Body),
    /// Adds many bodies with their groups. They get new ids.
    Join(Box<Bodies>),
    Remove(Vec<BodyId>),
    /// Changes everything about a body but its id and group.
    Replace(BodyId, Body),
    /// Adds to the positions and velocities of bodies. Pinned ones gain no velocity.
    Shift {
        ids: Vec<BodyId>,
        position: DVec3,
        velocity: DVec3,
    },
    /// Changes a name or a look, which leaves every trajectory as it is.
    Restyle(BodyId, Identity),
    Settings(Settings),
    World(World),
}

fn slot(state: &State, id: BodyId) -> Result<usize> {
    state.bodies.slot(id).ok_or_else(|| Error::input(format!("body {id}"), "there is no such body"))
}

fn sound(body: Body) -> Result<Body> {
    body.flaw().map_or(Ok(body), |flaw| Err(Error::input("the body", flaw)))
}

impl Edit {
    pub fn changes_motion(&self) -> bool {
        !matches!(self, Self::Restyle(..))
    }

    /// Changes `state`, or leaves it whole and says why not. Ids in a list may have merged away.
    pub fn apply(self, state: &mut State) -> Result<()> {
        match self {
            Self::Add(body) => drop(state.bodies.push(sound(body)?)),
            Self::Join(bodies) => state.bodies.append(&bodies),
            Self::Remove(ids) => {
                let mut kept = vec![true; state.bodies.len()];
                ids.iter().filter_map(|&id| state.bodies.slot(id)).for_each(|slot| kept[slot] = false);
                state.bodies.retain(&kept);
            }
            Self::Replace(id, body) => state.bodies.replace(slot(state, id)?, sound(body)?),
            Self::Shift { ids, position, velocity } => {
                sound(Body::default().at(position).moving(velocity))?;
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
            Self::Settings(settings) => {
                settings.validate()?;
                state.settings = settings;
            }
            Self::World(world) => {
                world.validate()?;
                state.world = world;
            }
        }
        Ok(())
    }
}
