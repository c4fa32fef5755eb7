//! `holmberg [INPUT]`: opens the window, or says why not and runs the scene briefly without one.

use super::input::{INPUT_HELP, Physics};
use super::progress::announce;
use super::summary::Summary;
use crate::games::artillery::Scenario;
use crate::model::{Error, Result};
use crate::simulation::{Simulation, Target};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const FIRST_SCENE: &str = "antennae";
/// What any back end can move for a few seconds.
const BRIEF_BODIES: u64 = 10_000;
const BRIEF_RUN: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Window {
    #[arg(help = INPUT_HELP)]
    input: Option<PathBuf>,
    #[command(flatten)]
    physics: Physics,
}

impl Window {
    pub fn execute(self) -> Result<()> {
        let input = self.input.as_deref().unwrap_or(Path::new(FIRST_SCENE));
        match self.open(input) {
            Err(Error::NoWindow(reason) | Error::NoAdapter(reason)) => {
                super::notice(format!("No window opened: {reason}. Running {} briefly without one.", input.display()));
                self.run_briefly(input)
            }
            outcome => outcome,
        }
    }

    #[cfg(feature = "window")]
    fn open(&self, input: &Path) -> Result<()> {
        use crate::app::Opening;
        use crate::scene::{Scene, built_in_names};
        crate::app::run(self.physics.hardware(), || {
            let is_built_in = built_in_names().iter().any(|name| Path::new(name) == input);
            if is_built_in && self.physics.changes_nothing() {
                return Ok(Opening::Named(input.to_owned()));
            }
            let source = Scene::is_named_by(input).then(|| Scene::load(input)).transpose()?;
            Ok(Opening::State(
                Box::new(self.physics.load(input)?),
                source.filter(|_| self.physics.changes_nothing()).map(Box::new),
            ))
        })
    }

    #[cfg(not(feature = "window"))]
    fn open(&self, _input: &Path) -> Result<()> {
        Err(built_without_window())
    }

    fn run_briefly(&self, input: &Path) -> Result<()> {
        let mut physics = self.physics.clone();
        let is_large = crate::scene::Scene::load(input).is_ok_and(|scene| scene.generated() > BRIEF_BODIES);
        physics.bodies = physics.bodies.or(is_large.then_some(BRIEF_BODIES));
        let state = physics.load(input)?;
        let duration = state.presentation.duration.filter(|&end| end > state.time);
        let target = duration.map_or(Target::Steps(100_000), Target::Time);
        let mut simulation = Simulation::new(state, physics.hardware())?;
        announce(&simulation)?;
        let mut summary = Summary::begin(&mut simulation, Default::default())?;
        simulation.advance(target, Instant::now() + BRIEF_RUN)?;
        super::print(summary.finish(&mut simulation)?.show(false))
    }
}

#[cfg(feature = "window")]
pub fn artillery(scenario: Scenario, seed: Option<u64>) -> Result<()> {
    crate::app::run(Default::default(), || Ok(crate::app::Opening::Artillery(scenario, seed)))
}

#[cfg(not(feature = "window"))]
pub fn artillery(_scenario: Scenario, _seed: Option<u64>) -> Result<()> {
    Err(built_without_window())
}

#[cfg(not(feature = "window"))]
fn built_without_window() -> Error {
    Error::NoWindow("this build lacks the Cargo feature \"window\"".to_owned())
}
