//! Under `fragment`, stops the engine for each review of the bodies. A breakup is then an edit like any other: the GPU
//! takes it in place, and where it calls for another method, the next engine carries the run's counts on.

use super::editing::Pending;
use super::update::Update;
use super::{Phase, Simulation, Target, Task};
use crate::model::{Body, Checkpoint, Collisions, Look, Result, State, grouped};
use crate::physics::impacts::{Breakup, Lull, Review};
use crate::physics::{CollisionLog, Progress, Reply, Request};
use serde::{Deserialize, Serialize};

/// What outlives the engines that breakups replace.
#[derive(Default, Serialize, Deserialize)]
pub struct Breaking {
    /// The time of the next review. With `None` it is due now.
    pub due: Option<f64>,
    /// The energy that breakups and the earlier engines took out.
    pub spent: f64,
    /// When the budget of fragments first had no room for a breakup.
    #[serde(default)]
    pub out_of_fragments: Option<f64>,
    #[serde(skip)]
    pub collisions: CollisionLog,
    #[serde(skip)]
    pub evaluations: u64,
    /// Counts the changes that whoever draws the bodies must be told of.
    #[serde(skip)]
    pub revision: u64,
}

/// The stages of a review, each of which waits for the engine.
pub enum Stage {
    Reading(Option<Update>),
    TakingCollisions(Box<Breakup>),
    TakingTotals(Box<Breakup>),
}

impl Breaking {
    const FIELD: &str = "breaking";

    pub fn saved_in(state: &State) -> Option<Self> {
        super::lineage(state).and(state.checkpoint.as_ref())?.field(Self::FIELD).ok()
    }

    pub fn save(&self, state: &State, checkpoint: &mut Checkpoint) {
        if state.settings.collisions == Collisions::Fragment {
            checkpoint.put(Self::FIELD, self);
        }
    }
}

impl Simulation {
    /// When the budget of `fragments` was first spent. While it is, impacts merge and tides tear nothing.
    pub fn out_of_fragments(&self) -> Option<f64> {
        self.breaking.out_of_fragments
    }

    /// What the user should be told of that.
    pub(crate) fn fragment_notice(&self) -> Option<String> {
        let time = self.state.units().show_time(self.out_of_fragments()?);
        let budget = grouped(self.state.settings.fragments.into());
        Some(format!(
            "The budget of {budget} fragments was spent at {time}. While it is, impacts merge and tides tear nothing; raise `fragments`."
        ))
    }

    /// The engine may not pass this time.
    pub(super) fn next_review(&self) -> f64 {
        match self.state.settings.collisions == Collisions::Fragment && self.running.method.contacts.is_some() {
            true => self.breaking.due.unwrap_or(self.time),
            false => f64::INFINITY,
        }
    }

    pub(super) fn begin_review(&self, target: Target) -> (Phase, Request) {
        let update = self.is_ahead_of_state().then(|| Update::new(&self.state.bodies, true, 1.0));
        let request =
            if update.is_some() { Request::Observe { time: self.time, forces: false } } else { Request::Settle };
        (Phase::Reviewing(target, Stage::Reading(update)), request)
    }

    /// Takes in the engine's `progress` with a stage, and goes on to the next one or back to the target.
    pub(super) fn review(&mut self, target: Target, mut stage: Stage, progress: Progress) -> Result<Progress> {
        let (Progress::Part(reply) | Progress::Done(reply)) = &progress else {
            self.phase = Phase::Reviewing(target, stage);
            return Ok(progress);
        };
        match (&mut stage, reply) {
            (Stage::Reading(Some(update)), Reply::Bodies(seen)) => update.take(&mut self.state.bodies, seen),
            (_, Reply::Collisions(part)) => self.breaking.collisions.extend(part.iter().copied()),
            (_, Reply::Totals(totals)) => self.breaking.spent += totals.spent,
            _ => {}
        }
        let next = match stage {
            stage if !matches!(progress, Progress::Done(_)) => Some(stage),
            Stage::Reading(update) => {
                update.into_iter().for_each(|update| self.finish_reading(update));
                match self.judge() {
                    Some(breakup) if self.fits_in_place(&breakup.edits()) => {
                        self.break_in_place(*breakup).map(|()| None)?
                    }
                    Some(breakup) => {
                        self.running.engine.submit(Request::Collisions);
                        Some(Stage::TakingCollisions(breakup))
                    }
                    None => None,
                }
            }
            Stage::TakingCollisions(breakup) => {
                self.running.engine.submit(Request::Totals { time: self.time });
                Some(Stage::TakingTotals(breakup))
            }
            Stage::TakingTotals(breakup) => self.break_with_new_engine(*breakup).map(|()| None)?,
        };
        match next {
            Some(stage) => self.phase = Phase::Reviewing(target, stage),
            None => self.pose(Task::Advance(target)),
        }
        Ok(Progress::Working)
    }

    fn judge(&mut self) -> Option<Box<Breakup>> {
        let Lull { span, heated, has_room } = match Review::of(&self.state) {
            Review::Breaks(breakup) => return Some(breakup),
            Review::Quiet(lull) => lull,
        };
        if !has_room {
            self.breaking.out_of_fragments.get_or_insert(self.time);
        }
        self.breaking.due = Some((self.time + span).max(self.time.next_up()).min(f64::MAX));
        for (id, heat) in heated {
            let Some(slot) = self.state.bodies.slot(id) else { continue };
            let body = self.state.bodies.body(slot);
            self.state.bodies.replace(slot, Body { look: Look { heat: Some(heat), ..body.look }, ..body });
            self.breaking.revision += 1;
        }
        None
    }

    fn break_in_place(&mut self, breakup: Breakup) -> Result<()> {
        for edit in breakup.edits() {
            self.pending.record(&edit, self.state.bodies.next_id());
        }
        self.break_up(breakup)
    }

    fn break_with_new_engine(&mut self, breakup: Breakup) -> Result<()> {
        self.breaking.evaluations = self.force_evaluations();
        self.pending = Pending::Restart;
        self.break_up(breakup)
    }

    /// It is still the same run. The next review is due at once.
    fn break_up(&mut self, breakup: Breakup) -> Result<()> {
        let lineage = self.running.lineage;
        self.breaking.collisions.extend([breakup.collision]);
        self.breaking.spent += breakup.apply(&mut self.state, &self.running.method)?;
        self.breaking.revision += 1;
        self.state.checkpoint = None;
        self.hand_over_edits().map(|()| self.running.lineage = lineage)
    }
}
