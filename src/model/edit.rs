//! Changes to a running simulation. They apply between steps.

use super::{Body, BodyId, Error, Result, Settings, State};

#[derive(Clone, Debug)]
pub enum Edit {
    Add(Body),
    Remove(BodyId),
    Settings(Settings),
}

impl Edit {
    /// Changes `state`, or leaves it whole and says why not.
    pub fn apply(self, state: &mut State) -> Result<()> {
        match self {
            Self::Add(body) => match body.flaw() {
                Some(flaw) => return Err(Error::input("the new body", flaw)),
                None => drop(state.bodies.push(body)),
            },
            Self::Remove(id) => match state.bodies.slot(id) {
                Some(slot) => state.bodies.remove(slot),
                None => return Err(Error::input(format!("body {id}"), "there is no such body")),
            },
            Self::Settings(settings) => {
                settings.validate()?;
                state.settings = settings;
            }
        }
        Ok(())
    }
}
