//! `holmberg convert`

use super::input::{INPUT_HELP, Physics, check_output};
use crate::io::{self, Format};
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
        let state = self.physics.load(&self.input)?;
        io::write(&self.output, &state)?;
        let dropped = Format::of(&self.output)?.drops(&state);
        if !dropped.is_empty() {
            super::notice(format!("{} leaves out: {}", self.output.display(), dropped.join("; ")));
        }
        Ok(())
    }
}
