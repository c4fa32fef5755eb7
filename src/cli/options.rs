//! The flags that any input takes, for programs that should get just what the command gets.

use super::input::Physics;
use crate::model::{Error, Result, State, suggestion};
use crate::simulation::Hardware;
use clap::{Args, FromArgMatches};
use std::path::Path;

/// Settings that override an input's own, under the names of the command's flags.
#[derive(Clone, Default)]
pub struct Options(Physics);

impl Options {
    /// Reads pairs such as `("dt", "2Myr")`. A switch, such as `relativity`, takes `true` or `false`.
    pub fn parse(pairs: &[(String, String)]) -> Result<Self> {
        let command = || Physics::augment_args(clap::Command::new("").no_binary_name(true));
        let known = command();
        let mut words = Vec::new();
        for (name, value) in pairs {
            let refuse = |cause: String| Error::input(format!("`{name}`"), cause);
            let Some(flag) = known.get_arguments().find(|flag| flag.get_long() == Some(name)) else {
                let hint = suggestion("", name, known.get_arguments().filter_map(clap::Arg::get_long));
                return Err(refuse(format!("there is no such option; {hint}")));
            };
            match (flag.get_action().takes_values(), value.as_str()) {
                (true, _) => words.push(format!("--{name}={value}")),
                (false, "true") => words.push(format!("--{name}")),
                (false, "false") => {}
                (false, _) => return Err(refuse("it must be true or false".to_owned())),
            }
            command().try_get_matches_from(words.last()).map_err(|error| {
                let choices: Vec<String> =
                    flag.get_possible_values().iter().map(|own| own.get_name().to_owned()).collect();
                let cause = std::error::Error::source(&error).map(ToString::to_string);
                refuse(cause.unwrap_or_else(|| format!("{value:?} is not one of {}", choices.join(", "))))
            })?;
        }
        let physics = command().try_get_matches_from(words).and_then(|matches| Physics::from_arg_matches(&matches));
        physics.map(Self).map_err(|error| Error::input("the options", error.kind()))
    }

    /// Where they ask to run.
    pub fn hardware(&self) -> Hardware {
        self.0.hardware()
    }

    /// Reads a built-in scene, a scene file, a table or a snapshot. It also gives what its user should be told.
    pub fn load(&self, input: impl AsRef<Path>) -> Result<(State, Vec<String>)> {
        self.0.load_with_notes(input.as_ref())
    }

    /// Applies them to a state that was made in memory, as they would be to a table.
    pub fn apply(&self, state: &mut State) -> Result<Vec<String>> {
        self.0.refuse_scene_flags("the input").and_then(|()| self.0.settle(state)).map(Vec::from_iter)
    }
}
