//! How far a run has come with each of its outputs. Every state that it saves holds this, so any of them can resume it.

use super::series::Place;
use super::tracks::Tracks;
use crate::cli::summary::Tally;
use crate::io::Mark;
use crate::model::{Result, State, Totals, digest};
use crate::ranks::Ranks;
use crate::simulation::{Target, lineage};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// The field of the restart block.
pub const FIELD: &str = "run";

/// What a command asks for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// A digest of the first state, and of the flags that shape the outputs.
    pub identity: u64,
    pub start: f64,
    until: Option<f64>,
    steps: u64,
}

impl Plan {
    pub fn target(&self) -> Target {
        self.until.map_or(Target::Steps(self.steps), Target::Time)
    }

    /// Whether it is the same run as `other`, and goes at least as far.
    pub fn covers(&self, other: &Self) -> bool {
        let span = |plan: &Self| (plan.target().time() - plan.start).abs();
        self.identity == other.identity && span(self) >= span(other) && self.steps >= other.steps
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub plan: Plan,
    pub tally: Tally,
    pub snapshots: Place,
    /// Of the log, the tracks and the mergers.
    pub marks: [Mark; 3],
    /// The times that the tracks have rows for.
    pub tracked: u64,
    /// The waypoints that the log has passed, and the time of its last row.
    pub logged: (u64, Option<f64>),
    #[serde(default)]
    pub earlier: Earlier,
}

/// What the journals hold of the runs that this one goes on from.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Earlier {
    /// The log's count of steps at this run's start, and the totals that its drifts count from.
    pub steps: u64,
    pub totals: Option<Totals>,
    /// The time of this run's first rows in the tracks, which keep their rhythm.
    pub first_track: Option<f64>,
}

impl Record {
    /// Of a run that is about to start.
    pub fn new(state: &State, target: Target, flags: &impl Serialize) -> Result<Self> {
        // It is the same on any number of ranks.
        let of_bodies = Ranks::world().gather(&[state.digest_of_bodies()])?.into_iter();
        let whole = of_bodies.fold(state.digest_of_setup(), u64::wrapping_add);
        let identity = digest(whole, serde_json::json!(flags).to_string().as_bytes());
        let until = Some(target.time()).filter(|time| time.is_finite());
        Ok(Self {
            plan: Plan { identity, start: state.time, until, steps: target.steps() },
            tally: Tally::default(),
            snapshots: Place::first(0, state.time),
            marks: Default::default(),
            tracked: 0,
            logged: (0, None),
            earlier: Earlier::default(),
        })
    }

    /// That of the run which saved this state, even if flags have changed its physics since.
    pub fn saved_with(state: &State) -> Option<Self> {
        state.checkpoint.as_ref()?.field(FIELD).ok()
    }

    /// Makes a run that starts from `input` add to each of the `journals` that the run which saved it was writing.
    pub fn follow_on(mut self, input: &State, journals: [Option<&Path>; 3], tracks: Option<&Tracks>) -> Self {
        let Some(before) = Self::saved_with(input) else { return self };
        for ((own, mark), path) in self.marks.iter_mut().zip(before.marks).zip(journals) {
            if path.is_some_and(|path| mark.holds(path)) {
                *own = mark;
            }
        }
        let [has_log, has_tracks, _] = self.marks.map(|mark| mark != Mark::default());
        if has_log {
            self.logged.1 = before.logged.1;
            self.earlier.steps = before.earlier.steps + before.tally.steps;
            // Other physics has another energy.
            self.earlier.totals = lineage(input).and(before.earlier.totals.or(before.tally.first_totals));
        }
        if let Some(tracks) = tracks.filter(|_| has_tracks) {
            self.earlier.first_track = Some(tracks.next_after(before.track_start(), input.time));
        }
        self
    }

    pub fn track_start(&self) -> f64 {
        self.earlier.first_track.unwrap_or(self.plan.start)
    }

    /// `None` unless `run` saved this state, and nothing has changed it since.
    pub fn within(state: &State) -> Option<Self> {
        lineage(state).and(Self::saved_with(state))
    }

    /// Whether `saved`, which holds this record, is on the way to the end of `plan`. A run may be given a later end,
    /// unless it has a log, whose rows are spread over the whole.
    pub fn leads_to(&self, plan: &Plan, saved: &State, has_log: bool) -> bool {
        let is_short = |end: f64| (saved.time - plan.start).abs() <= (end - plan.start).abs();
        let may_extend = !has_log && plan.until.is_none_or(is_short) && self.tally.steps <= plan.steps;
        self.plan == *plan || (self.plan.identity == plan.identity && may_extend)
    }
}
