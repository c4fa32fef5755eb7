//! Earlier states: those that undo goes back to, and those along the timeline.

use crate::model::{Bodies, Edit, Result, State};
use crate::platform::Instant;
use crate::simulation::Simulation;
use std::sync::Arc;
use std::time::Duration;

/// For each of undo and the timeline. The latest entry is kept whatever its size.
const BUDGET_BYTES: u64 = if crate::platform::IS_BROWSER { 1 << 27 } else { 1 << 30 };
const MOST_ENTRIES: usize = 400;

/// A state's place on the timeline, on which a run that goes backwards moves on too.
pub fn along(state: &State) -> f64 {
    state.settings.direction() * state.time
}

fn bytes(state: &State) -> u64 {
    state.bodies.len() as u64 * Bodies::BYTES_EACH
        + state.checkpoint.as_ref().map_or(0, |checkpoint| checkpoint.bytes())
}

/// Spaces out a chore, so that it takes a small share of the time.
#[derive(Default)]
pub struct Chore {
    next: Option<Instant>,
}

impl Chore {
    pub fn is_due(&self) -> bool {
        self.next.is_none_or(|next| Instant::now() >= next)
    }

    /// The next is due after `least`, or `times` as long as this one has taken `since` it began.
    pub fn done(&mut self, since: Instant, least: Duration, times: u32) {
        self.next = Some(Instant::now() + least.max(since.elapsed() * times));
    }
}

/// The way back from a change.
#[derive(Clone)]
pub enum Undo {
    /// For what does not depend on the time.
    Edit(Box<Edit>),
    State(Arc<State>),
}

#[derive(Default)]
pub struct History {
    pub undo: Vec<Undo>,
    pub redo: Vec<Undo>,
    /// The gesture that made the latest entry, and may go on changing things under it.
    pub gesture: Option<u64>,
}

impl History {
    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn push(&mut self, entry: Undo) {
        self.redo.clear();
        self.undo.push(entry);
        let size = |entry: &Undo| if let Undo::State(state) = entry { bytes(state) } else { 0 };
        while self.undo.len() > MOST_ENTRIES
            || (self.undo.len() > 1 && self.undo.iter().map(size).sum::<u64>() > BUDGET_BYTES)
        {
            self.undo.remove(0);
        }
    }
}

#[derive(Default)]
pub struct Timeline {
    /// In order of time. The first is where Reset goes.
    pub states: Vec<Arc<State>>,
    chore: Chore,
}

impl Timeline {
    pub fn times(&self) -> Vec<f64> {
        self.states.iter().map(|state| along(state)).collect()
    }

    /// The future has changed from `time` on.
    pub fn cut(&mut self, time: f64) {
        self.states.retain(|state| along(state) < time);
        self.chore = Chore::default();
    }

    /// Call before time moves on. A run that was rewound and plays on leaves its old future behind.
    pub fn keep_up(&mut self, simulation: &mut Simulation) -> Result<()> {
        let began = Instant::now();
        self.states.retain(|state| along(state) <= simulation.direction() * simulation.time());
        if !self.chore.is_due()
            || self.states.last().is_some_and(|last| along(last) >= simulation.direction() * simulation.time())
        {
            return Ok(());
        }
        let state = Arc::new(simulation.resumable_state()?.clone());
        let room = ((BUDGET_BYTES / bytes(&state).max(1)) as usize).clamp(1, MOST_ENTRIES);
        self.states.push(state);
        while self.states.len() > room {
            // Dropping the one between the closest neighbours keeps the rest evenly spread.
            let gap = |&index: &usize| along(&self.states[index + 1]) - along(&self.states[index - 1]);
            let closest = (1..self.states.len() - 1).min_by(|a, b| gap(a).total_cmp(&gap(b)));
            self.states.remove(closest.unwrap_or(1));
        }
        self.chore.done(began, if room > 1 { Duration::from_millis(400) } else { Duration::from_secs(1 << 30) }, 60);
        Ok(())
    }
}
