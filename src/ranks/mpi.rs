//! The few MPI calls that everything else is built on. All are made from the main thread.

use super::Ranks;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Root, Source};

/// Set by Open MPI's launcher, by MPICH's, and by Slurm's through PMIx. Without one, MPI would start a daemon for nothing.
const LAUNCHERS: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_RANK", "PMIX_RANK"];
/// MPI counts in 31 bits.
const LONGEST_MESSAGE: usize = 1 << 30;

pub fn within_world<T>(work: impl FnOnce(Option<Ranks>) -> T) -> T {
    let is_launched = LAUNCHERS.iter().any(|name| std::env::var_os(name).is_some());
    let Some((universe, _)) = is_launched.then(|| mpi::initialize_with_threading(mpi::Threading::Funneled)).flatten()
    else {
        return work(None);
    };
    // Finalizing waits for every rank. After a panic it is skipped, and the launcher ends the others.
    let world = universe.world();
    let universe = std::mem::ManuallyDrop::new(universe);
    let on_machine = world.split_shared(world.rank()).rank() as usize;
    let outcome = work(Some(Ranks { own: world.rank() as usize, count: world.size() as usize, on_machine }));
    // A launcher may end the job at the first exit, before a message is printed.
    world.barrier();
    drop(std::mem::ManuallyDrop::into_inner(universe));
    outcome
}

pub fn all_to_all(words: &[u64]) -> Vec<u64> {
    let mut received = vec![0; words.len()];
    SimpleCommunicator::world().all_to_all_into(words, &mut received[..]);
    received
}

pub fn broadcast(root: usize, mut bytes: Vec<u8>) -> Vec<u8> {
    let world = SimpleCommunicator::world();
    let mut length = bytes.len() as u64;
    world.process_at_rank(root as i32).broadcast_into(&mut length);
    bytes.resize(length as usize, 0);
    world.process_at_rank(root as i32).broadcast_into(&mut bytes[..]);
    bytes
}

/// Both lists have an entry for each rank.
pub fn transfer<T>(outgoing: &[&[u8]], incoming: Vec<&mut [u8]>, meanwhile: impl FnOnce() -> T) -> T {
    let world = SimpleCommunicator::world();
    mpi::request::scope(|scope| {
        let mut requests = Vec::new();
        for (rank, room) in (0..).zip(incoming) {
            let receive = |part| world.process_at_rank(rank).immediate_receive_into(scope, part);
            requests.extend(room.chunks_mut(LONGEST_MESSAGE).map(receive));
        }
        for (rank, bytes) in (0..).zip(outgoing) {
            let send = |part| world.process_at_rank(rank).immediate_send(scope, part);
            requests.extend(bytes.chunks(LONGEST_MESSAGE).map(send));
        }
        let outcome = meanwhile();
        requests.into_iter().for_each(mpi::request::Request::wait_without_status);
        outcome
    })
}
