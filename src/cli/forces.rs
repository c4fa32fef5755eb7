//! `holmberg forces`

use super::input::{Physics, check_output};
use super::progress::announce;
use crate::model::Result;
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
        check_output(&self.input, &self.out)?;
        let mut simulation = Simulation::new(self.physics.load(&self.input)?, self.physics.hardware())?;
        announce(&simulation);
        let (state, field) = simulation.field()?;
        crate::io::write_with_field(&self.out, state, &field)
    }
}
