//! Writes a large snapshot on another thread, while the run goes on.

use super::record::{FIELD, Record};
use crate::io;
use crate::model::{Bodies, Result, State, check_memory};
use crate::ranks::Ranks;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;

/// Fewer bodies than this are written before a copy of them would pay.
const LEAST_BODIES: usize = 100_000;
/// Beside the copy of a body: its potential, and its rows of two restart blocks.
const OTHER_BYTES: u64 = 150;

pub struct Writing {
    thread: JoinHandle<(State, Result<()>)>,
    /// The run's record, as it is if the snapshot does not come to be.
    without_it: Record,
}

/// The state that could not be written. A checkpoint of it lets the run try that snapshot again.
pub struct Unwritten {
    pub state: State,
    pub error: crate::model::Error,
}

impl Writing {
    /// Ranks write together, and so wait. So does a run whose copy would not fit.
    pub fn suits(bodies: usize) -> bool {
        let fits = || check_memory(bodies as u64, Bodies::BYTES_EACH + OTHER_BYTES, 0).is_ok();
        bodies >= LEAST_BODIES && !Ranks::world().are_several() && fits()
    }

    pub fn begin(path: PathBuf, state: &State, potential: Vec<f64>, without_it: Record) -> Self {
        let state = State { checkpoint: state.checkpoint.clone(), ..state.with_bodies(state.bodies.copied()) };
        let thread = std::thread::spawn(move || {
            let outcome = io::write_snapshot(&path, &state, Some(&potential), Ranks::ALONE);
            (state, outcome)
        });
        Self { thread, without_it }
    }

    pub fn has_ended(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn finish(self) -> Option<Unwritten> {
        let (mut state, outcome) = self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let error = outcome.err()?;
        state.checkpoint.iter_mut().for_each(|checkpoint| Arc::make_mut(checkpoint).put(FIELD, &self.without_it));
        Some(Unwritten { state, error })
    }
}
