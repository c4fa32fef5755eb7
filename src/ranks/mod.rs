//! The processes of a run under MPI, and what they tell each other. Every rank makes the same calls in the same order.
//!
//! An error on one rank is known to all at their next call, which returns it. So does every later call, until they
//! have all unwound to the same [`Ranks::agree`]. No rank therefore waits for one that has failed.

mod failure;
#[cfg_attr(feature = "mpi", path = "mpi.rs")]
#[cfg_attr(not(feature = "mpi"), path = "without_mpi.rs")]
mod transport;

use crate::model::{Error, Result};
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use failure::Failure;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cell::RefCell;
use std::ops::Range;
#[cfg(command_line)]
use std::sync::OnceLock;

/// Sent in place of a length by a rank that has failed.
const FAILED: u64 = u64::MAX;

#[cfg(command_line)]
static WORLD: OnceLock<Ranks> = OnceLock::new();

thread_local! {
    static KNOWN_FAILURE: RefCell<Option<Failure>> = const { RefCell::new(None) };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ranks {
    pub own: usize,
    pub count: usize,
    /// This one's number among the ranks of its machine.
    pub on_machine: usize,
}

impl Default for Ranks {
    fn default() -> Self {
        Self::ALONE
    }
}

impl Ranks {
    pub const ALONE: Self = Self { own: 0, count: 1, on_machine: 0 };

    /// Runs `work` as one of the ranks, if a launcher such as `mpirun` started this process.
    #[cfg(command_line)]
    pub fn launched<T>(work: impl FnOnce() -> T) -> T {
        transport::within_world(|world| {
            world.map(|ranks| WORLD.set(ranks));
            work()
        })
    }

    /// Refuses to be one of several ranks in a build that cannot talk to the others.
    #[cfg(command_line)]
    pub fn check_launcher() -> Result<()> {
        // Slurm sets its count for any job step, but the last only when it serves MPI.
        let slurm = std::env::var_os("PMIX_RANK").map(|_| "SLURM_STEP_NUM_TASKS");
        let count = |name: &str| std::env::var(name).ok()?.parse::<usize>().ok().filter(|&count| count > 1);
        let mut names = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"].into_iter().chain(slurm);
        match names.find_map(|name| Some((name, count(name)?))).filter(|_| !cfg!(feature = "mpi")) {
            Some((name, count)) => Err(Error::input(
                format!("{count} MPI ranks"),
                format!(
                    "this build has no MPI, so each would run the whole system; install it with --features mpi, \
                     or unset {name} if they are separate jobs"
                ),
            )),
            None => Ok(()),
        }
    }

    /// `None` without a launcher.
    #[cfg(command_line)]
    pub fn of_launcher() -> Option<Self> {
        WORLD.get().copied()
    }

    #[cfg(command_line)]
    pub fn world() -> Self {
        Self::of_launcher().unwrap_or_default()
    }

    pub fn is_first(self) -> bool {
        self.own == 0
    }

    pub fn are_several(self) -> bool {
        self.count > 1
    }

    /// This rank's even share of `total` items.
    pub fn share(self, total: usize) -> Range<usize> {
        let edge = |rank: usize| (total as u128 * rank as u128 / self.count as u128) as usize;
        edge(self.own)..edge(self.own + 1)
    }

    /// Tells each rank a length, or all of a failure. Gives the length that each told this one.
    fn announce(self, lengths: std::result::Result<Vec<u64>, &Error>) -> Result<Vec<u64>> {
        if let Some(failure) = KNOWN_FAILURE.with_borrow(Clone::clone) {
            return Err(failure.into());
        }
        let told = transport::all_to_all(lengths.as_deref().unwrap_or(&vec![FAILED; self.count]));
        let Some(failed) = told.iter().position(|&length| length == FAILED) else { return Ok(told) };
        let text = transport::broadcast(failed, lengths.err().map(Failure::encode).unwrap_or_default());
        let failure = Failure::decode(&text, failed);
        KNOWN_FAILURE.set(Some(failure.clone()));
        Err(failure.into())
    }

    /// Gives every rank the error of the first that has one. They may then go on together.
    pub fn agree<T>(self, outcome: Result<T>) -> Result<T> {
        if !self.are_several() {
            return outcome;
        }
        let verdict = self.announce(outcome.as_ref().map(|_| vec![0; self.count]));
        KNOWN_FAILURE.take();
        verdict.and(outcome)
    }

    /// For work whose failure the caller handles, which is the inner error. The outer one is from before the work.
    pub fn attempt<T>(self, work: impl FnOnce() -> Result<T>) -> Result<Result<T>> {
        self.barrier().map(|()| self.agree(work()))
    }

    pub fn barrier(self) -> Result<()> {
        self.gather::<u8>(&[]).map(drop)
    }

    /// Sends a list to each rank, and gives what came, in the order of the ranks. While the lists travel, `meanwhile`
    /// runs with the length that each will have.
    pub fn exchange_during<T: Pod>(
        self,
        outgoing: &[impl AsRef<[T]>],
        meanwhile: impl FnOnce(&[u64]) -> Result<()>,
    ) -> Result<Vec<T>> {
        let lengths: Vec<u64> = outgoing.iter().map(|list| list.as_ref().len() as u64).collect();
        if !self.are_several() {
            return meanwhile(&lengths).map(|()| outgoing[0].as_ref().to_vec());
        }
        let lengths = self.announce(Ok(lengths))?;
        let mut incoming = vec![T::zeroed(); lengths.iter().sum::<u64>() as usize];
        let mut rest = &mut incoming[..];
        let room = lengths.iter().filter_map(|&length| rest.split_off_mut(..length as usize)).map(cast_slice_mut);
        let bytes: Vec<&[u8]> = outgoing.iter().map(|list| cast_slice(list.as_ref())).collect();
        transport::transfer(&bytes, room.collect(), || meanwhile(&lengths)).map(|()| incoming)
    }

    pub fn exchange<T: Pod>(self, outgoing: &[impl AsRef<[T]>]) -> Result<Vec<T>> {
        self.exchange_during(outgoing, |_| Ok(()))
    }

    /// As [`Self::exchange`], with each rank's list kept apart.
    pub fn exchange_apart<T: Pod>(self, outgoing: &[impl AsRef<[T]>]) -> Result<Vec<Vec<T>>> {
        let mut lengths = Vec::new();
        let joined = self.exchange_during(outgoing, |told| {
            lengths = told.to_vec();
            Ok(())
        })?;
        let mut values = joined.into_iter();
        Ok(lengths.into_iter().map(|length| values.by_ref().take(length as usize).collect()).collect())
    }

    /// Every rank's values, in the order of the ranks.
    pub fn gather<T: Pod>(self, own: &[T]) -> Result<Vec<T>> {
        self.exchange(&vec![own; self.count])
    }

    pub fn sum<T: Pod + std::iter::Sum>(self, own: T) -> Result<T> {
        Ok(self.gather(&[own])?.into_iter().sum())
    }

    pub fn any(self, holds: bool) -> Result<bool> {
        Ok(self.sum(u64::from(holds))? > 0)
    }

    pub fn all(self, holds: bool) -> Result<bool> {
        Ok(!self.any(!holds)?)
    }

    /// The first rank does the work, and all get its result.
    pub fn first<T: Serialize + DeserializeOwned>(self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.are_several() {
            return work();
        }
        let refuse = |cause| Error::input("a message between the ranks", cause);
        let text = if self.is_first() { serde_json::to_vec(&work()?).map_err(refuse)? } else { Vec::new() };
        serde_json::from_slice(&self.gather(&text)?).map_err(refuse)
    }

    /// The error for something that only a single process can do.
    #[cfg(command_line)]
    pub fn refusal(place: impl std::fmt::Display, what: &str, advice: &str) -> Error {
        Error::input(place, format!("{what} cannot be shared among ranks; {advice}"))
    }
}
