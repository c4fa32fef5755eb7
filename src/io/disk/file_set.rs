//! The names of a snapshot that several ranks wrote, and replacing them all at once.
//!
//! `end.hdf5` stands for `end.0.hdf5`, `end.1.hdf5` and so on, as in GADGET. Each rank first writes a hidden, *staged* file.
//! Once all have, one rename of the first commits the set, and then each file takes its name. A reader that finds a
//! committed file looks for the others under both names, so a kill at any moment leaves the old set or the new one.

use super::replace::{hidden_name, remove_drafts};
use crate::io::formats::hdf5::Source;
use crate::model::{Error, Result};
use crate::platform;
use crate::ranks::Ranks;
use std::path::{Path, PathBuf};

fn numbered(path: &Path, number: usize) -> PathBuf {
    path.with_extension(format!("{number}.{}", path.extension().unwrap_or_default().display()))
}

fn staged(path: &Path, number: usize) -> PathBuf {
    path.with_file_name(format!("{}{number}.staged", hidden_name(path)))
}

fn committed(path: &Path) -> PathBuf {
    path.with_file_name(format!("{}0.committed", hidden_name(path)))
}

/// The file that `path` is, or that the set of that name starts with.
pub fn first_file(path: &Path) -> PathBuf {
    let starts_set = |name: &PathBuf| platform::is_file(name) && length(name) > 1;
    let of_set = [Some(committed(path)), (!platform::is_file(path)).then(|| numbered(path, 0))];
    of_set.into_iter().flatten().find(starts_set).unwrap_or_else(|| path.to_owned())
}

#[cfg(command_line)]
pub fn exists(path: &Path) -> bool {
    first_file(path).exists()
}

fn length(first: &Path) -> usize {
    Source::open(first).map_or(0, |source| source.files_in_set())
}

/// All the files of the snapshot that `path` names, or is a part of.
pub fn files(path: &Path) -> Result<Vec<PathBuf>> {
    let first = first_file(path);
    if first != committed(path) {
        return crate::io::formats::foreign::parts(&first, length(&first) as u64);
    }
    let other =
        |number| Some(staged(path, number)).filter(|name| name.is_file()).unwrap_or_else(|| numbered(path, number));
    Ok([first.clone()].into_iter().chain((1..length(&first)).map(other)).collect())
}

/// Gives a committed set its names, and deletes what it replaces. The first file comes last, since other programs start there.
fn finish(path: &Path) -> Result<()> {
    let count = length(&committed(path));
    let rename = |from, to: PathBuf| std::fs::rename(from, &to).map_err(Error::file(&to));
    if count == 0 {
        return Ok(());
    }
    let replaced = (count..length(&numbered(path, 0))).map(|number| numbered(path, number));
    replaced.chain([path.to_owned()]).for_each(|old| drop(std::fs::remove_file(old)));
    let waiting = (1..count).filter(|&number| staged(path, number).is_file());
    waiting.into_iter().try_for_each(|number| rename(staged(path, number), numbered(path, number)))?;
    rename(committed(path), numbered(path, 0))
}

/// `write` makes this rank's file, whole or not at all.
pub fn replace(path: &Path, ranks: Ranks, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    ranks.first(|| finish(path))?;
    if !ranks.are_several() {
        return write(path);
    }
    let own = staged(path, ranks.own);
    remove_drafts(&own);
    let named = |error| match error {
        Error::File { source, .. } => Error::File { path: numbered(path, ranks.own), source },
        other => other,
    };
    ranks.attempt(|| write(&own).map_err(named))?.inspect_err(|_| drop(std::fs::remove_file(&own)))?;
    ranks.first(|| std::fs::rename(&own, committed(path)).map_err(Error::file(path)).and_then(|()| finish(path)))
}

/// Deletes a snapshot, in however many files it is, with any that were staged for it.
#[cfg(command_line)]
pub fn remove(path: &Path) -> Result<()> {
    finish(path)?;
    let prefix = hidden_name(path);
    let is_staged = |name: &str| name.starts_with(&prefix) && name.ends_with(".staged");
    let entries = super::replace::folder_of(path).read_dir().into_iter().flatten().flatten();
    let staged = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_staged)).map(|entry| entry.path());
    let parts = (0..Some(length(&numbered(path, 0))).filter(|&count| count > 1).unwrap_or(0))
        .rev()
        .map(|number| numbered(path, number));
    let all: Vec<PathBuf> = staged.chain(parts).chain([path.to_owned()]).filter(|file| file.exists()).collect();
    all.iter().try_for_each(|file| std::fs::remove_file(file).map_err(Error::file(file)))
}
