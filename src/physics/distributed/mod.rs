//! The engine of one rank among several. It keeps the bodies of its *domain* on the host, in f64, and moves them by
//! leapfrog on block steps. Their forces come from the device's tree, over them and what the other ranks send.
//!
//! Unlike the other engines it waits, both for the device and for the other ranks.

mod body;
mod clock;
mod domains;
mod essential_tree;
mod exact;
mod gravity;
mod stepping;

pub use exact::{Mass, exact_fields};

use super::cpu::{ExtraTerms, HIGHEST_LEVEL, STILL, Ticks, totals_of};
use super::gpu::{DeviceContext, FieldSolver, SolverState};
use super::{Clock, Engine, Method, Observation, Progress, Reply, Request, StepRule};
use crate::model::{Bodies, Checkpoint, Error, Result, Totals, Values};
use crate::ranks::Ranks;
use body::{Body, Moment};
use bytemuck::{Pod, Zeroable};
use clock::RankClock;
use domains::Domains;
use glam::{DVec3, DVec4};
use gravity::Purpose;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Bodies in one part of a reply.
const OBSERVED_AT_ONCE: usize = 1 << 16;
const BODY_WORDS: usize = size_of::<Body>() / 8;

/// What one rank holds, and what its steps have cost.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct RankWork {
    pub bodies: u64,
    pub pairs: u64,
    pub translations: u64,
    pub sent_bytes: u64,
    pub peak_bytes: u64,
}

/// With the bodies and the solver's state, all that the next step depends on.
#[derive(Clone, Serialize, Deserialize)]
struct Pace {
    #[serde(rename = "ticks")]
    clock: RankClock,
    /// The lowest level on any rank, and the bodies on all.
    lowest: u32,
    total: u64,
    domains: Domains,
    /// The count of evaluations at which the domains are next redrawn, and this rank's cost since they last were.
    rebalance_at: u64,
    recent_cost: u64,
    work: RankWork,
}

pub struct RankEngine {
    ranks: Ranks,
    method: Method,
    extra: ExtraTerms,
    bodies: Vec<Body>,
    solver: FieldSolver,
    pace: Pace,
    /// The field at a time within the next step, with the potentials.
    previewed: Option<(f64, Vec<DVec4>)>,
    /// A substep that fails leaves some bodies moved and others not, so nothing more can be done.
    is_mid_step: bool,
    request: Request,
    parts: usize,
}

impl RankEngine {
    /// `share` may lie anywhere, and this rank stays its *home*, to which replies come.
    /// `outline` is a sample of all the bodies that has their whole mass.
    pub fn new(
        (device, ranks): (&DeviceContext, Ranks),
        share: &Bodies,
        outline: &Bodies,
        time: f64,
        method: &Method,
    ) -> Result<Self> {
        let (cautious_step, _) = StepRule::first_and_longest(outline, method);
        let pace = Pace {
            clock: RankClock { ticks: Ticks::new(method, cautious_step), start: time, steps: 0, evaluations: 0 },
            lowest: 0,
            total: ranks.sum(share.len() as u64)?,
            domains: Domains::default(),
            rebalance_at: 0,
            recent_cost: 0,
            work: RankWork::default(),
        };
        let bodies = (0..share.len()).map(|slot| Body::of(share, slot, method, ranks.own)).collect();
        let state = SolverState::new(outline, method, method.tree_accuracy.unwrap_or_default());
        let mut engine = Self::assemble((device, ranks), bodies, pace, state, method)?;
        engine.start().map(|()| engine)
    }

    /// It talks to no other rank.
    pub fn resume((device, ranks): (&DeviceContext, Ranks), checkpoint: &Checkpoint, method: &Method) -> Result<Self> {
        let pace: Pace = checkpoint.field("pace")?;
        let words = (pace.work.bodies as usize).saturating_mul(BODY_WORDS);
        let bodies: &[Body] =
            if words == 0 { &[] } else { bytemuck::cast_slice(checkpoint.column::<u64>("bodies", words)?) };
        let is_sound = |body: &Body| {
            (body.level() == STILL || (pace.lowest..=HIGHEST_LEVEL).contains(&body.level()))
                && body.home() < ranks.count
        };
        let has_clock = pace.lowest <= HIGHEST_LEVEL && pace.clock.ticks.is_sound();
        if !(has_clock && pace.domains.count() == ranks.count && bodies.iter().all(is_sound)) {
            return Err(Checkpoint::damaged("bodies"));
        }
        Self::assemble((device, ranks), bodies.to_vec(), pace, checkpoint.field("solver")?, method)
    }

    fn assemble(
        (device, ranks): (&DeviceContext, Ranks),
        bodies: Vec<Body>,
        pace: Pace,
        state: SolverState,
        method: &Method,
    ) -> Result<Self> {
        Ok(Self {
            ranks,
            method: method.clone(),
            extra: ExtraTerms::new(method),
            bodies,
            solver: FieldSolver::new(device, method, state)?,
            pace,
            previewed: None,
            is_mid_step: false,
            request: Request::Settle,
            parts: 0,
        })
    }

    /// The bodies of one part of a reply, at `time`.
    fn observations(&mut self, time: f64, forces: bool, part: usize) -> Result<Vec<Observation>> {
        let moment = Moment::for_all(&self.pace, time);
        if forces && self.previewed.as_ref().is_none_or(|(held, _)| *held != time) {
            self.previewed = None;
            self.previewed = Some((time, self.field(&moment, Purpose::Preview)?));
        }
        let field = self.previewed.as_ref().filter(|_| forces).map(|(_, field)| field);
        let bodies = self.bodies.iter().enumerate().skip(part * OBSERVED_AT_ONCE).take(OBSERVED_AT_ONCE);
        let observe = |(slot, body)| moment.observe(body, field.map(|field| field[slot]));
        let mut seen: Vec<Observation> = bodies.map(observe).collect();
        if forces {
            self.extra.add_to(&mut seen);
        }
        Ok(seen)
    }

    /// Each rank gets a part of the bodies whose home it is.
    fn observe(&mut self, time: f64, forces: bool) -> Result<Progress> {
        let mut outgoing = vec![Vec::new(); self.ranks.count];
        let seen = self.observations(time, forces, self.parts)?;
        let bodies = self.bodies.iter().skip(self.parts * OBSERVED_AT_ONCE);
        bodies.zip(seen).for_each(|(body, seen)| outgoing[body.home()].push(seen));
        let reply = Reply::Bodies(super::Observed::Listed(self.ranks.exchange(&outgoing)?));
        self.parts += 1;
        let has_more = self.ranks.any(self.parts * OBSERVED_AT_ONCE < self.bodies.len())?;
        Ok(if has_more { Progress::Part(reply) } else { Progress::Done(reply) })
    }

    fn totals(&mut self, time: f64) -> Result<Totals> {
        let mut own = Totals::default();
        for part in 0..self.bodies.len().div_ceil(OBSERVED_AT_ONCE).max(1) {
            own =
                [own, totals_of(&self.observations(time, true, part)?, DVec3::ZERO, &mut self.extra)].into_iter().sum();
        }
        self.ranks.sum(own)
    }

    fn save(&self) -> Checkpoint {
        let mut checkpoint = Checkpoint::default();
        let work = self.rank_work().unwrap_or_default();
        checkpoint.put("ranks", self.ranks.count);
        checkpoint.put("pace", Pace { work, ..self.pace.clone() });
        checkpoint.put("solver", self.solver.state);
        if !self.bodies.is_empty() {
            checkpoint.put_column("bodies", BODY_WORDS, Values::U64(bytemuck::cast_slice(&self.bodies).to_vec()));
        }
        checkpoint
    }
}

impl Engine for RankEngine {
    fn submit(&mut self, request: Request) {
        (self.request, self.parts) = (request, 0);
    }

    fn poll(&mut self, _now: Duration) -> Result<Progress> {
        if self.is_mid_step {
            return Err(Error::Stopped { time: self.clock().time, cause: "its last step failed".to_owned() });
        }
        Ok(Progress::Done(match self.request {
            Request::Advance(goal) if self.has_room_before(goal) => return self.substep().map(|()| Progress::Working),
            Request::Advance(_) | Request::Settle => Reply::Nothing,
            Request::Observe { time, forces } => return self.observe(time, forces),
            Request::Totals { time } => Reply::Totals(self.totals(time)?),
            Request::Collisions => Reply::Collisions(Vec::new()),
            Request::Checkpoint => Reply::Checkpoint(self.save()),
        }))
    }

    fn clock(&self) -> Clock {
        let Pace { clock, lowest, total, .. } = self.pace;
        Clock {
            time: clock.time(),
            steps: clock.steps,
            dt: clock.ticks.step_on(lowest),
            bodies: total,
            evaluations: clock.evaluations,
        }
    }

    fn rank_work(&self) -> Option<RankWork> {
        Some(RankWork { bodies: self.bodies.len() as u64, ..self.pace.work })
    }
}
