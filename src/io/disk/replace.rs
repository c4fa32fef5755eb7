//! Writing a file whole or not at all.

use crate::model::{Error, Result};
use crate::platform::{self, IS_BROWSER};
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;
use tempfile::NamedTempFile;

/// Writes beside `path`, then renames, so that a failure leaves the old file as it was.
pub fn replace_file(path: &Path, fill: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
    if IS_BROWSER {
        let mut bytes = Vec::new();
        return fill(&mut bytes).and_then(|()| platform::store(path, bytes)).map_err(Error::file(path));
    }
    replace(path, |draft| fill(draft.as_file_mut()))
}

/// For a writer that opens the file itself.
pub fn replace_by_path(path: &Path, fill: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<()> {
    replace(path, |draft| fill(draft.path()))
}

fn replace(path: &Path, fill: impl FnOnce(&mut NamedTempFile) -> std::io::Result<()>) -> Result<()> {
    let target = behind_links(path);
    let write = || {
        let mut draft = draft_beside(&target)?;
        let file = draft.as_file().try_clone()?;
        // The draft then takes the old file's place in memory, and not another's.
        if target.is_file() {
            platform::forget_cached(&target);
        }
        while_syncing(&file, || fill(&mut draft))?;
        if let Ok(old) = target.metadata() {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file().sync_all()?;
        draft.persist(&target).map(drop).map_err(|failed| failed.error)
    };
    write().map_err(Error::file(path))
}

/// Sends what has been written on to the disk now and then, so that the disk does not stand idle until the end.
fn while_syncing(file: &File, write: impl FnOnce() -> std::io::Result<()>) -> std::io::Result<()> {
    const INTERVAL: Duration = Duration::from_millis(50);
    let (is_writing, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        // The system reports a failure only once, so it must not be dropped here.
        let syncing = scope.spawn(move || {
            while ended.recv_timeout(INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
                file.sync_data()?;
            }
            Ok(())
        });
        let written = write();
        drop(is_writing);
        written.and(syncing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

pub fn check_writable(path: &Path) -> Result<()> {
    if IS_BROWSER {
        return Ok(());
    } else if path.is_dir() {
        return Err(Error::input(path.display(), "this is a folder; name a file"));
    }
    match draft_beside(&behind_links(path)) {
        Ok(_) => Ok(()),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Err(Error::file(path)(std::io::Error::new(ErrorKind::NotFound, "its folder does not exist")))
        }
        Err(error) => Err(Error::file(path)(error.kind().into())),
    }
}

/// The file that writing to `path` would make or change, whether or not it exists yet.
pub fn behind_links(path: &Path) -> PathBuf {
    /// Linux gives up after as many.
    const MOST_LINKS: usize = 40;
    let followed = |link: &PathBuf| link.read_link().ok().map(|target| folder_of(link).join(target));
    let last = std::iter::successors(Some(path.to_owned()), followed).take(MOST_LINKS).last().unwrap_or_default();
    let in_true_folder =
        folder_of(&last).canonicalize().ok().zip(last.file_name()).map(|(folder, name)| folder.join(name));
    in_true_folder.unwrap_or(last)
}

fn draft_beside(path: &Path) -> std::io::Result<NamedTempFile> {
    // `create_new` gives the permissions of an ordinary new file.
    tempfile::Builder::new().prefix(&hidden_name(path)).make_in(folder_of(path), |draft| File::create_new(draft))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// How the names of the hidden files that go with `path` start. Its own name may be too long to extend.
pub fn hidden_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    format!(".holmberg-{:08x}-", crate::model::digest(1, name) as u32)
}

/// Deletes what killed writers of `path` left. No other process may be writing it.
pub fn remove_drafts(path: &Path) {
    let target = behind_links(path);
    let prefix = hidden_name(&target);
    let entries = folder_of(&target).read_dir().into_iter().flatten().flatten();
    // A draft's name has no extension, and a lock's has.
    let is_draft = |name: &str| name.strip_prefix(&prefix).is_some_and(|rest| !rest.contains('.'));
    entries
        .filter(|entry| entry.file_name().to_str().is_some_and(is_draft))
        .for_each(|entry| drop(std::fs::remove_file(entry.path())));
}
