//! The transport of a build without MPI, whose only rank has none but itself to talk to.

#[cfg(command_line)]
use super::Ranks;

#[cfg(command_line)]
pub fn within_world<T>(work: impl FnOnce(Option<Ranks>) -> T) -> T {
    work(None)
}

pub fn all_to_all(words: &[u64]) -> Vec<u64> {
    words.to_vec()
}

pub fn broadcast(_root: usize, bytes: Vec<u8>) -> Vec<u8> {
    bytes
}

pub fn transfer<T>(outgoing: &[&[u8]], incoming: Vec<&mut [u8]>, meanwhile: impl FnOnce() -> T) -> T {
    incoming.into_iter().zip(outgoing).for_each(|(room, bytes)| room.copy_from_slice(bytes));
    meanwhile()
}
