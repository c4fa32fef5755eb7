//! `holmberg convert`

use super::input::{Physics, check_output};
use crate::model::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Convert {
    /// A built-in scene's name, a scene file or a table
    input: PathBuf,
    /// The file to write: .csv
    output: PathBuf,
    #[command(flatten)]
    physics: Physics,
}

impl Convert {
    pub fn execute(self) -> Result<()> {
        check_output(&self.input, &self.output)?;
        crate::io::write(&self.output, &self.physics.load(&self.input)?)
    }
}
