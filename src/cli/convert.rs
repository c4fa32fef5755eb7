//! `holmberg convert`

use super::input::{INPUT_HELP, Physics, check_output, lock, write};
use crate::model::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Convert {
    #[arg(help = INPUT_HELP)]
    input: PathBuf,
    /// The file to write: .csv, .hdf5, .tipsy or .gadget
    output: PathBuf,
    #[command(flatten)]
    physics: Physics,
}

impl Convert {
    pub fn execute(self) -> Result<()> {
        check_output(&self.input, &self.output)?;
        let _lock = lock(&self.output)?;
        write(&self.output, &self.physics.load(&self.input)?)
    }
}
