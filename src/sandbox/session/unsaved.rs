//! Work that was edited and never saved. It is kept in a snapshot, where the next start finds it.

use crate::io;
use crate::model::{Error, Result};
use crate::platform;
use crate::platform::Instant;
use crate::simulation::Simulation;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Snapshots of work that was never saved, the newest first.
pub fn unsaved_work(folder: &Path) -> Vec<PathBuf> {
    let mut found = platform::files_in(&folder.join("unsaved"));
    found.retain(|path| io::has_extension(path, io::WHOLE_EXTENSION));
    found.sort_by_cached_key(|path| platform::age(path));
    found
}

#[derive(Default)]
pub struct Unsaved {
    /// The snapshot that holds this scene's work.
    path: Option<PathBuf>,
    /// When to bring it up to date.
    due: Option<Instant>,
    cost: Duration,
    edited: bool,
}

impl Unsaved {
    pub fn is_at(path: &Path, folder: &Path) -> bool {
        path.parent() == Some(&folder.join("unsaved"))
    }

    /// For a scene that was opened from `input`, which may itself be unsaved work in `folder`.
    pub fn opened_from(input: &Path, folder: &Path) -> Self {
        let is_unsaved = Self::is_at(input, folder);
        Self { path: is_unsaved.then(|| input.to_owned()), edited: is_unsaved, ..Self::default() }
    }

    pub fn touch(&mut self) {
        self.due.get_or_insert(Instant::now() + Duration::from_secs(1).max(10 * self.cost));
        self.edited = true;
    }

    pub fn due_in(&self) -> Option<Duration> {
        self.due.map(|due| due.saturating_duration_since(Instant::now()))
    }

    /// All of the work is now in the file `saved`.
    pub fn forget(&mut self, saved: &Path) {
        std::mem::take(self).path.filter(|path| path != saved).map(platform::remove_file);
    }

    pub fn keep(&mut self, simulation: &mut Simulation, folder: &Path) -> Result<()> {
        let began = Instant::now();
        let folder = folder.join("unsaved");
        self.due = None;
        if self.edited {
            platform::make_folder(&folder).map_err(Error::file(&folder))?;
            let state = simulation.resumable_state()?;
            io::write(
                self.path.get_or_insert_with(|| {
                    crate::sandbox::unused_name(&folder, &state.presentation.title, io::WHOLE_EXTENSION)
                }),
                state,
            )?;
            self.cost = began.elapsed();
        }
        Ok(())
    }
}
