//! Hermite or leapfrog on a hierarchy of steps (Makino 1991), by direct sums. The sources are the bodies themselves, or
//! *guides* that something else moves. Tracers then cost tracers × guides.

mod mergers;
mod solids;
mod substeps;
mod ticks;
mod track;

pub use ticks::{CAUTIOUS_LEVEL, HIGHEST_LEVEL, Pacing, STILL, Ticks};
pub use track::Track;

use super::{Integrate, Part, Taken};
use crate::model::{Bodies, BodyId, Checkpoint, Error, Integrator, Result, Values};
use crate::physics::cpu::contacts::Sphere;
use crate::physics::cpu::forces::{Particle, Sources};
use crate::physics::cpu::stepper::{Pace, Stepper};
use crate::physics::cpu::system::{Outcome, System};
use crate::physics::{Method, Observation, OwnStepRule, Relativity};
use glam::DVec3;
use substeps::{Failure, Scheme, Substeps};
use track::TERMS;

const TERM_NAMES: [&str; TERMS] = ["position", "velocity", "taylor_2", "taylor_3", "taylor_4", "taylor_5"];

/// A body that pulls these ones and takes in those that touch it.
#[derive(Clone, Copy)]
pub struct Guide {
    pub body: Observation,
    pub softening: f64,
}

pub struct OwnSteps {
    substeps: Substeps,
    /// In id order, and where the next substep ends. With any, the bodies are all tracers.
    guides: Vec<Guide>,
    /// Tracers that guides have taken in, and whose slots are still there.
    gone: usize,
}

impl OwnSteps {
    pub fn serves(method: &Method) -> bool {
        method.own_steps || method.integrator == Integrator::Hermite
    }

    pub fn start(bodies: &Bodies, time: f64, method: &Method) -> Result<Stepper<Self>> {
        Self::start_guided(bodies, Pace::new(bodies, time, method), Vec::new(), method)
    }

    /// `whole` has both the `tracers` and their `guides`.
    pub fn follow(
        tracers: &Bodies,
        guides: Vec<Guide>,
        whole: &Bodies,
        time: f64,
        method: &Method,
    ) -> Result<Stepper<Self>> {
        Self::start_guided(tracers, Pace::new(whole, time, method), guides, method)
    }

    fn start_guided(bodies: &Bodies, mut pace: Pace, guides: Vec<Guide>, method: &Method) -> Result<Stepper<Self>> {
        let track = |slot: usize| Track::new(bodies.position[slot], bodies.velocity[slot], bodies.pinned[slot]);
        let tracks = (0..bodies.len()).map(track).collect();
        let mut system = System::new(bodies, method);
        let mut own = Self { guides, ..Self::assemble(&system, tracks, Ticks::new(method, pace.clock.dt), method) };
        own.start_new_bodies(&mut system).map_err(|error| error.later_by(pace.start))?;
        pace.clock.dt = own.substeps.dt();
        pace.clock.bodies = bodies.len() as u64;
        Ok(Stepper::new(system, own, pace))
    }

    pub fn resume(checkpoint: &Checkpoint, method: &Method) -> Result<Stepper<Self>> {
        let system = System::restore(checkpoint, method)?;
        let count = system.id.len();
        let ticks: Ticks = checkpoint.field("ticks")?;
        let levels = checkpoint.column::<u32>("level", count)?;
        if !ticks.is_sound() || levels.iter().any(|&level| level > HIGHEST_LEVEL && level != STILL) {
            return Err(Checkpoint::damaged("level"));
        }
        let track = |(&level, &wanted)| Track { level, wanted, ..Track::default() };
        let mut tracks: Vec<Track> = levels.iter().zip(checkpoint.column("wanted", count)?).map(track).collect();
        for (power, name) in TERM_NAMES.into_iter().enumerate() {
            let vectors = checkpoint.column::<f64>(name, 3 * count)?.as_chunks().0;
            for (track, &term) in tracks.iter_mut().zip(vectors) {
                track.terms[power] = DVec3::from(term).extend(0.0);
            }
        }
        let own = Self::assemble(&system, tracks, ticks, method);
        let mut pace: Pace = checkpoint.field("pace")?;
        pace.clock.dt = own.substeps.dt();
        Ok(Stepper::new(system, own, pace))
    }

    fn assemble(system: &System, mut tracks: Vec<Track>, ticks: Ticks, method: &Method) -> Self {
        tracks.iter_mut().enumerate().for_each(|(slot, track)| track.weigh(system, slot));
        let scheme = Scheme {
            is_hermite: method.uses_jerk(),
            rule: OwnStepRule::new(method),
            least_half_square: 0.5 * method.softening.powi(2),
        };
        Self { substeps: Substeps::new(tracks, ticks, scheme, system.merges()), guides: Vec::new(), gone: 0 }
    }

    fn start_new_bodies(&mut self, system: &mut System) -> Result<()> {
        self.place_sources(system, 0.0);
        self.substeps.start(&system.extra).map_err(|failure| error_of(failure, system))
    }

    /// Brings all that pulls, or can be touched, to `span` from now.
    fn place_sources(&mut self, system: &mut System, span: f64) {
        self.substeps.predict(span);
        let Substeps { sources, massive, solids, .. } = &mut self.substeps;
        if !self.guides.is_empty() && sources.len() != self.guides.len() {
            *sources = Sources::new(self.guides.len());
        }
        for (index, &Guide { body, softening }) in self.guides.iter().enumerate() {
            let Observation { position, velocity, mass, radius, .. } = body;
            sources
                .set(index, Particle { position, velocity, gm: system.g * mass, half_square: 0.5 * softening.powi(2) });
            solids.iter_mut().for_each(|solids| solids.spheres.push(Sphere { position, velocity, radius }));
        }
        let index_of = |id: BodyId| match self.guides.is_empty() {
            true => massive.binary_search(&system.id.binary_search(&id).ok()?).ok(),
            false => self.guides.binary_search_by_key(&id, |guide| guide.body.id).ok(),
        };
        system.extra.locate(|id| index_of(id).map(|index| sources.get(index)));
    }
}

impl Stepper<OwnSteps> {
    /// Call before each substep, with the guides where it ends.
    pub fn guide(&mut self, guides: Vec<Guide>) {
        self.integrator.guides = guides;
    }
}

fn error_of(failure: Failure, system: &System) -> Error {
    match failure {
        Failure::StepVanished => Error::step_vanished(0.0),
        Failure::Plunged { slot } => Relativity::plunged(0.0, &format!("body {}", system.id[slot])),
        Failure::NotFinite { slot } => Error::not_finite(0.0, format!("body {}", system.id[slot])),
    }
}

impl Integrate for OwnSteps {
    fn commit(&mut self, system: &mut System, dt: f64, _most_steps: u64) -> Result<Taken> {
        self.place_sources(system, dt);
        let active = self.substeps.substep(&system.extra).map_err(|failure| error_of(failure, system))?;
        let outcome = self.merge(system, dt)?;
        Ok(Taken {
            steps: 1,
            evaluations: active as u64,
            pairs: self.substeps.cost(active),
            bodies_left: system.id.len() - self.gone,
            next_step: Some(self.substeps.dt()),
            outcome,
        })
    }

    fn observe(&self, system: &System, part: Part) -> Result<(Vec<Observation>, Outcome)> {
        let elapsed = self.substeps.elapsed(part.span);
        let observe = |(slot, track): (usize, &Track)| {
            let elapsed = elapsed[track.level as usize];
            let Particle { position, velocity, .. } = track.predicted::<TERMS>(elapsed);
            Observation { position, velocity, acceleration: track.acceleration(elapsed), ..system.observation(slot) }
        };
        let is_wanted = |&(slot, track): &(usize, &Track)| !track.is_gone && (part.tracers || system.mass[slot] > 0.0);
        let tracks = self.substeps.tracks.iter().enumerate();
        Ok((tracks.filter(is_wanted).map(observe).collect(), Outcome::default()))
    }

    fn save(&mut self, system: &mut System, checkpoint: &mut Checkpoint) {
        self.drop_gone(system);
        let tracks = &self.substeps.tracks;
        checkpoint.put("ticks", self.substeps.ticks);
        checkpoint.put_column("level", 1, Values::U32(tracks.iter().map(|track| track.level).collect()));
        checkpoint.put_column("wanted", 1, Values::F64(tracks.iter().map(|track| track.wanted).collect()));
        for (power, name) in TERM_NAMES.into_iter().enumerate() {
            let values = tracks.iter().flat_map(|track| track.terms[power].truncate().to_array());
            checkpoint.put_column(name, 3, Values::F64(values.collect()));
        }
    }
}
