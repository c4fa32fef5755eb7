//! Passes a table, which is small, through the first rank.

use super::formats::packed;
use crate::model::{Error, Result, State};
use crate::ranks::Ranks;
use std::path::Path;

fn encoded(state: &State, path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    packed::encode(&mut bytes, state).map(|()| bytes).map_err(Error::file(path))
}

fn decoded(bytes: &[u8], path: &Path) -> Result<State> {
    packed::decode(bytes, bytes.len() as u64, path)
}

/// Gives each rank its share of what the first has read from `path`.
#[cfg(command_line)]
pub fn scatter(whole: Option<State>, path: &Path, ranks: Ranks) -> Result<State> {
    let share = |own: usize| {
        let Some(state) = &whole else { return Ok(Vec::new()) };
        let slots = Vec::from_iter(Ranks { own, ..ranks }.share(state.bodies.len()));
        encoded(&state.with_bodies(state.bodies.select(&slots)), path)
    };
    decoded(&ranks.exchange(&(0..ranks.count).map(share).collect::<Result<Vec<_>>>()?)?, path)
}

/// A list for each rank, of which only the first's holds anything.
pub fn for_first<T>(values: &[T], ranks: Ranks) -> Vec<&[T]> {
    (0..ranks.count).map(|rank| if rank == 0 { values } else { &[] }).collect()
}

/// The first rank gets all the shares as one state, and writes it to `path`.
pub fn through_first(share: &State, path: &Path, ranks: Ranks, write: impl FnOnce(&State) -> Result<()>) -> Result<()> {
    if !ranks.are_several() {
        return write(share);
    }
    let others = ranks.exchange_apart(&for_first(&encoded(share, path)?, ranks))?;
    ranks.first(|| {
        let mut whole = share.clone();
        others
            .into_iter()
            .skip(1)
            .try_for_each(|bytes| decoded(&bytes, path).map(|other| whole.bodies.join(other.bodies)))?;
        whole.bodies.sort_by_id();
        write(&whole)
    })
}
