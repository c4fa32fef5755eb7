//! `holmberg forces`

use super::input::{Physics, check_output, lock};
use super::progress::announce;
use super::stages::shown;
use crate::model::{Integrator, Result};
use crate::ranks::Ranks;
use crate::simulation::Simulation;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Forces {
    #[arg(help = super::input::INPUT_HELP)]
    input: PathBuf,
    /// The table to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    physics: Physics,
}

impl Forces {
    pub fn execute(self) -> Result<()> {
        if !crate::io::has_extension(&self.out, "csv") {
            return Err(crate::model::Error::input(
                self.out.display(),
                "forces are written as a table, whose name ends in .csv",
            ));
        }
        let ranks = Ranks::world();
        ranks.first(|| check_output(&self.input, &self.out))?;
        let _lock = lock(&self.out)?;
        let (mut state, hardware) = self.physics.load_with_hardware(&self.input)?;
        // No step is taken, so the only integrator that ranks have will do.
        if ranks.are_several() {
            state.settings.integrator = Some(Integrator::Leapfrog);
        }
        let mut simulation = shown("Summing the forces", || Simulation::new(state, hardware))?;
        announce(&simulation)?;
        let (state, field) = simulation.field()?;
        shown(format!("Writing {}", self.out.display()), || {
            crate::io::write_with_field(&self.out, state, &field, ranks)
        })
    }
}
