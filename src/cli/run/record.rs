//! How far a run has come with each of its outputs. Every state that it saves holds this, so any of them can resume it.

use super::series::Place;
use crate::cli::summary::Tally;
use crate::io::Mark;
use crate::model::{Bodies, Result, State, digest};
use crate::ranks::Ranks;
use crate::simulation::{Target, lineage};
use serde::{Deserialize, Serialize};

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
}

impl Record {
    /// Of a run that is about to start.
    pub fn new(state: &State, target: Target, flags: &impl Serialize) -> Result<Self> {
        // It is the same on any number of ranks.
        let of_bodies = Ranks::world().gather(&[state.digest_of_bodies()])?.into_iter();
        let whole = of_bodies.fold(state.with_bodies(Bodies::default()).fingerprint(), u64::wrapping_add);
        let identity = digest(whole, serde_json::json!(flags).to_string().as_bytes());
        let until = Some(target.time()).filter(|time| time.is_finite());
        Ok(Self {
            plan: Plan { identity, start: state.time, until, steps: target.steps() },
            tally: Tally::default(),
            snapshots: Place::first(0, state.time),
            marks: Default::default(),
            tracked: 0,
            logged: (0, None),
        })
    }

    /// `None` unless `run` saved this state, and nothing has changed it since.
    pub fn within(state: &State) -> Option<Self> {
        lineage(state).and(state.checkpoint.as_ref()?.field(FIELD).ok())
    }

    /// Whether `saved`, which holds this record, is on the way to the end of `plan`. A run may be given a later end,
    /// unless it has a log, whose rows are spread over the whole.
    pub fn leads_to(&self, plan: &Plan, saved: &State, has_log: bool) -> bool {
        let is_short = |end: f64| (saved.time - plan.start).abs() <= (end - plan.start).abs();
        let may_extend = !has_log && plan.until.is_none_or(is_short) && self.tally.steps <= plan.steps;
        self.plan == *plan || (self.plan.identity == plan.identity && may_extend)
    }
}
