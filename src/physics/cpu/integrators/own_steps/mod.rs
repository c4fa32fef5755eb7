//! The engine for block steps on the CPU. Either all bodies take them, or only the tracers do, in the field of a few
//! masses that a Gauss-Radau engine moves on its own. The tracers then cost tracers × masses.

mod substeps;
mod track;

pub use substeps::{CAUTIOUS_LEVEL, HIGHEST_LEVEL, Pacing, STILL, Ticks};
pub use track::Track;

use crate::model::{Bodies, Checkpoint, Error, Integrator, Result, Totals, Values};
use crate::physics::cpu::Masses;
use crate::physics::cpu::forces::Particle;
use crate::physics::cpu::stepper::{PAIRS_IN_A_POLL, totals_of};
use crate::physics::cpu::system::System;
use crate::physics::{
    Clock, Engine, Goal, Method, Observation, OwnStepRule, Progress, Relativity, Reply, Request, StepRule,
};
use glam::DVec3;
use std::time::Duration;
use substeps::{BlockSteps, Failure, Scheme};
use track::TERMS;

const TERM_NAMES: [&str; TERMS] = ["position", "velocity", "taylor_2", "taylor_3", "taylor_4", "taylor_5"];

pub struct BlockEngine {
    system: System,
    steps: BlockSteps,
    masses: Option<Masses>,
    /// A substep that fails leaves some bodies moved and others not, so nothing more can be done.
    failure: Option<Failure>,
    request: Request,
}

impl BlockEngine {
    pub fn new(bodies: &Bodies, time: f64, method: &Method) -> Result<Self> {
        let masses = (method.integrator == Integrator::Radau).then(|| Masses::new(bodies, time, method)).transpose()?;
        let track = |slot: usize| {
            let is_still = bodies.pinned[slot] || (masses.is_some() && bodies.mass[slot] > 0.0);
            let mut track = Track { level: if is_still { STILL } else { 0 }, ..Track::default() };
            (track.terms[0], track.terms[1]) = (bodies.position[slot].extend(0.0), bodies.velocity[slot].extend(0.0));
            track
        };
        let (pacing, length) = match method.dt {
            Some(dt) => (Pacing::Fixed, dt),
            None => {
                let length =
                    (StepRule::first_and_longest(bodies, method).0.log2().floor() - f64::from(CAUTIOUS_LEVEL)).exp2();
                (if method.own_steps { Pacing::Own } else { Pacing::Shared }, length)
            }
        };
        let ticks = Ticks { start: time, length, now: [0; 2], pacing, steps: 0, evaluations: 0 };
        let tracks = (0..bodies.len()).map(track).collect();
        let mut engine = Self::assemble(System::new(bodies, method), tracks, ticks, masses, method);
        engine.steps.predict_sources(0.0);
        engine.locate_dominant();
        engine.failure = engine.steps.start(&engine.system.extra).err();
        engine.check().map(|()| engine)
    }

    pub fn resume(checkpoint: &Checkpoint, method: &Method) -> Result<Self> {
        let system = System::restore(checkpoint, method)?;
        let (count, ticks): (usize, Ticks) = (system.id.len(), checkpoint.field("ticks")?);
        let (levels, wanted) = (checkpoint.column::<u32>("level", count)?, checkpoint.column("wanted", count)?);
        if levels.iter().any(|&level| level > HIGHEST_LEVEL && level != STILL)
            || ticks.length <= 0.0
            || ticks.now[1] >> 62 != 0
        {
            return Err(Checkpoint::damaged("level"));
        }
        let track = |(&level, &wanted)| Track { level, wanted, ..Track::default() };
        let mut tracks: Vec<Track> = levels.iter().zip(wanted).map(track).collect();
        for (power, name) in TERM_NAMES.into_iter().enumerate() {
            let vectors = checkpoint.column::<f64>(name, 3 * count)?.as_chunks().0;
            tracks
                .iter_mut()
                .zip(vectors)
                .for_each(|(track, &term)| track.terms[power] = DVec3::from(term).extend(0.0));
        }
        let masses =
            (method.integrator == Integrator::Radau).then(|| Masses::resume(checkpoint, method)).transpose()?;
        let engine = Self::assemble(system, tracks, ticks, masses, method);
        match engine.masses.as_ref().is_none_or(|masses| masses.clock().bodies as usize == engine.steps.massive.len()) {
            true => Ok(engine),
            false => Err(Checkpoint::damaged("mass")),
        }
    }

    fn assemble(system: System, mut tracks: Vec<Track>, ticks: Ticks, masses: Option<Masses>, method: &Method) -> Self {
        for (slot, track) in tracks.iter_mut().enumerate() {
            (track.gm, track.half_square) = (method.g * system.mass[slot], 0.5 * system.softening[slot].powi(2));
        }
        let scheme = Scheme {
            is_hermite: method.uses_jerk(),
            rule: OwnStepRule::new(method),
            least_half_square: 0.5 * method.softening.powi(2),
        };
        Self { system, steps: BlockSteps::new(tracks, ticks, scheme), masses, failure: None, request: Request::Settle }
    }

    /// Call once the sources are where a substep ends.
    fn locate_dominant(&mut self) {
        let (System { id: ids, extra, .. }, steps) = (&mut self.system, &self.steps);
        extra.locate(|id| {
            steps.massive.binary_search(&ids.binary_search(&id).ok()?).ok().map(|index| steps.sources.get(index))
        });
    }

    fn check(&self) -> Result<()> {
        match (self.failure, self.steps.ticks.time()) {
            (None, _) => Ok(()),
            (Some(Failure::StepVanished), time) => Err(Error::step_vanished(time)),
            (Some(Failure::Plunged { slot }), time) => {
                Err(Relativity::plunged(time, &format!("body {}", self.system.id[slot])))
            }
            (Some(Failure::NotFinite { slot }), time) => {
                Err(Error::not_finite(time, format!("body {}", self.system.id[slot])))
            }
        }
    }

    /// Says whether the goal is reached.
    fn advance(&mut self, goal: Goal) -> Result<bool> {
        let mut pairs = 0;
        while pairs < 10 * PAIRS_IN_A_POLL {
            let (Ticks { steps, start, length, pacing, .. }, next) = (self.steps.ticks, self.steps.next_time());
            if let Some(masses) = &mut self.masses
                && !masses.advance(Goal { time: next.min(goal.time), steps: goal.steps.saturating_sub(steps) })?
            {
                return Ok(false);
            }
            let fits = match pacing {
                Pacing::Fixed => steps < Clock::fixed_steps(start, goal.time, length),
                _ => next <= goal.time,
            };
            if !fits || self.clock().steps >= goal.steps {
                return Ok(true);
            }
            match &mut self.masses {
                None => self.steps.predict_sources(self.steps.dt()),
                Some(masses) => {
                    let BlockSteps { tracks, sources, massive, .. } = &mut self.steps;
                    for (index, (&slot, seen)) in massive.iter().zip(masses.observe(next)?).enumerate() {
                        let (Track { gm, half_square, .. }, Observation { position, velocity, .. }) =
                            (tracks[slot], seen);
                        sources.set(index, Particle { position, velocity, gm, half_square });
                    }
                }
            }
            self.locate_dominant();
            match self.steps.substep(&self.system.extra) {
                Ok(work) => pairs += work,
                Err(failure) => self.failure = Some(failure),
            }
            self.check()?;
        }
        Ok(false)
    }

    fn observations(&mut self, time: f64, forces: bool) -> Result<Vec<Observation>> {
        let (system, elapsed) = (&mut self.system, self.steps.elapsed((time - self.steps.ticks.time()).max(0.0)));
        let observe = |(slot, track): (usize, &Track)| {
            let elapsed = elapsed[track.level as usize];
            let Particle { position, velocity, .. } = track.predicted::<TERMS>(elapsed);
            let (id, mass, radius) = (system.id[slot], system.mass[slot], system.radius[slot]);
            Observation {
                id,
                mass,
                radius,
                position,
                velocity,
                acceleration: track.acceleration(elapsed),
                potential: 0.0,
            }
        };
        let mut seen: Vec<Observation> = self.steps.tracks.iter().enumerate().map(observe).collect();
        if let Some(masses) = &mut self.masses {
            self.steps.massive.iter().zip(masses.observe(time)?).for_each(|(&slot, mass)| seen[slot] = mass);
        }
        if forces {
            let field = system.gravity.field(&seen.iter().map(|body| body.position).collect::<Vec<DVec3>>());
            for (body, field) in seen.iter_mut().zip(field) {
                (body.acceleration, body.potential) = (field.truncate(), field.w);
            }
            system.extra.add_to(&mut seen);
        }
        Ok(seen)
    }

    fn totals(&mut self, time: f64) -> Result<Totals> {
        match &mut self.masses {
            Some(masses) => masses.totals(time),
            None => Ok(totals_of(&self.observations(time, true)?, DVec3::ZERO, &mut self.system.extra)),
        }
    }

    fn save(&mut self) -> Result<Checkpoint> {
        let (mut checkpoint, tracks) = (Checkpoint::default(), &self.steps.tracks);
        checkpoint.put("ticks", self.steps.ticks);
        checkpoint.put_column("level", 1, Values::U32(tracks.iter().map(|track| track.level).collect()));
        checkpoint.put_column("wanted", 1, Values::F64(tracks.iter().map(|track| track.wanted).collect()));
        for (power, name) in TERM_NAMES.into_iter().enumerate() {
            let values = tracks.iter().flat_map(|track| track.terms[power].truncate().to_array());
            checkpoint.put_column(name, 3, Values::F64(values.collect()));
        }
        self.system.save(&mut checkpoint);
        self.masses.as_mut().map(|masses| masses.save(&mut checkpoint)).transpose()?;
        Ok(checkpoint)
    }
}

impl Engine for BlockEngine {
    fn submit(&mut self, request: Request) {
        self.request = request;
    }

    fn poll(&mut self, _now: Duration) -> Result<Progress> {
        let request = self.check().map(|()| self.request)?;
        Ok(Progress::Done(match request {
            Request::Advance(goal) if !self.advance(goal)? => return Ok(Progress::Working),
            Request::Advance(_) | Request::Settle => Reply::Nothing,
            Request::Observe { time, forces } => Reply::Bodies(self.observations(time, forces)?),
            Request::Totals { time } => Reply::Totals(self.totals(time)?),
            Request::Collisions => Reply::Collisions(Vec::new()),
            Request::Checkpoint => Reply::Checkpoint(self.save()?),
        }))
    }

    fn clock(&self) -> Clock {
        let (ticks, bodies) = (&self.steps.ticks, self.system.id.len() as u64);
        let own = Clock {
            time: ticks.time(),
            steps: ticks.steps,
            dt: self.steps.dt(),
            bodies,
            evaluations: ticks.evaluations,
        };
        self.masses.as_ref().map_or(own, |masses| masses.beside(own))
    }
}
