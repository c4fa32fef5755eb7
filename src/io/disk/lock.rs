//! Keeps two runs from writing the same file or folder.

use super::replace::{behind_links, hidden_name};
use crate::model::{Error, Result};
use same_file::Handle;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

/// The system frees it when the process ends, however that happens.
pub struct Lock {
    path: PathBuf,
    _held: Handle,
}

impl Lock {
    /// `name` is what to call `output` if it is taken.
    pub fn on(output: &Path, name: &Path) -> Result<Self> {
        let output = behind_links(output);
        let path = output.with_file_name(hidden_name(&output) + "run.lock");
        loop {
            let file = File::options().append(true).read(true).create(true).open(&path).map_err(Error::file(name))?;
            // Some network file systems have no locks, and that must not stop a run.
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                return Err(Error::input(
                    name.display(),
                    "another run is writing it now; wait for that one, or choose another",
                ));
            }
            let held = Handle::from_file(file).map_err(Error::file(name))?;
            // A run that was ending may have deleted the file since it was opened.
            if Handle::from_path(&path).is_ok_and(|current| current == held) {
                return Ok(Self { path, _held: held });
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        std::fs::remove_file(&self.path).ok();
    }
}
