//! Reading and writing files. The extension names the format.

mod columns;
mod replace;
mod table_reader;
mod table_writer;
mod totals_log;

pub use replace::{check_writable, replace_file};
pub use table_reader::read_table;
pub use table_writer::write_table;
pub use totals_log::TotalsLog;

use crate::model::{Error, Result, State};
use glam::DVec4;
use std::fs::File;
use std::path::Path;

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Reads a table of bodies.
pub fn read(path: impl AsRef<Path>) -> Result<State> {
    let path = path.as_ref();
    let file = File::open(path).map_err(Error::file(path))?;
    read_table(file, path).map(State::new)
}

/// Refuses an output that could not be written, so that no work is spent on it.
pub fn check_output(path: &Path) -> Result<()> {
    if !has_extension(path, "csv") {
        let cause = "the extension names the format, and must be .csv";
        return Err(Error::input(path.display(), cause));
    }
    check_writable(path)
}

pub fn write(path: impl AsRef<Path>, state: &State) -> Result<()> {
    write_with_field(path.as_ref(), state, None)
}

/// `field` holds each body's acceleration and, in `w`, its potential.
pub fn write_with_field(path: &Path, state: &State, field: Option<&[DVec4]>) -> Result<()> {
    check_output(path)?;
    replace_file(path, |file| write_table(file, &state.bodies, field))
}
