//! The clock of a Wisdom-Holman run, and the way between its coordinates and the user's.

use super::on_gpu::{GpuTracers, MOST_KICKS, Outcome};
use super::planets::{Centre, Planet, Planets, Record};
use super::tracers::{self, Tracer};
use crate::gpu::Gpu;
use crate::model::{Bodies, BodyId, Checkpoint, Error, Result, Values};
use crate::physics::cpu::{DirectSum, ExtraTerms, totals_of};
use crate::physics::{Clock, Engine, Goal, Method, Observation, Progress, Reply, Request};
use bytemuck::{cast_slice, cast_slice_mut};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Pairs in a batch on the CPU or a software adapter, and on a real GPU: some tens of milliseconds.
const BATCH_PAIRS: [usize; 2] = [20_000_000, 2_000_000_000];
/// What a drift costs, in pairs.
const DRIFT_WORK: usize = 10;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Pace {
    start: f64,
    steps: u64,
    /// The barycentre's position at the start, and its velocity.
    origin: DVec3,
    drift: DVec3,
}

pub struct WisdomHolman {
    id: Vec<BodyId>,
    mass: Vec<f64>,
    /// The slots of the central body and the planets, and of the tracers.
    massive: Vec<usize>,
    massless: Vec<usize>,
    pace: Pace,
    dt: f64,
    planets: Planets,
    tracers: Vec<Tracer>,
    device: Option<GpuTracers>,
    batch_pairs: usize,
    /// The batch that the device is working on, and whether its tracers are ahead of the host's copy.
    sent: Option<Record>,
    is_stale: bool,
    /// A step that fails leaves some bodies moved and others not, so nothing more can be done.
    failure: Option<String>,
    request: Request,
}

impl WisdomHolman {
    pub fn new(gpu: Option<&Gpu>, bodies: &Bodies, time: f64, method: &Method) -> Result<Self> {
        let drift = bodies.mean_velocity();
        let (pace, centre) = (
            Pace { start: time, steps: 0, origin: bodies.centre_of_mass(), drift },
            bodies.position[super::heaviest(&bodies.mass)],
        );
        let own =
            |slot: usize| Tracer { position: bodies.position[slot] - centre, velocity: bodies.velocity[slot] - drift };
        Self::assemble(gpu, bodies, &(0..bodies.len()).map(own).collect::<Vec<Tracer>>(), pace, method)
    }

    /// `bodies` are those that the checkpoint was saved with.
    pub fn resume(gpu: Option<&Gpu>, bodies: &Bodies, checkpoint: &Checkpoint, method: &Method) -> Result<Self> {
        Self::assemble(
            gpu,
            bodies,
            cast_slice(checkpoint.column::<f64>("motion", 6 * bodies.len())?),
            checkpoint.field("pace")?,
            method,
        )
    }

    fn assemble(gpu: Option<&Gpu>, bodies: &Bodies, motion: &[Tracer], pace: Pace, method: &Method) -> Result<Self> {
        let (central, dt) = (super::heaviest(&bodies.mass), method.dt.ok_or_else(|| Checkpoint::damaged("method"))?);
        let (others, massless): (Vec<usize>, Vec<usize>) =
            (0..bodies.len()).filter(|&slot| slot != central).partition(|&slot| bodies.mass[slot] > 0.0);
        let (gm, massive) = (method.g * bodies.mass[central], [&[central], &others[..]].concat());
        let per_light_squared = method.relativity.as_ref().map_or(0.0, |relativity| relativity.light_speed.powi(-2));
        let planet = |&slot: &usize| Planet {
            position: motion[slot].position,
            velocity: motion[slot].velocity,
            gm: method.g * bodies.mass[slot],
            reach_squared: 0.0,
        };
        let mut planets = Planets {
            centre: Centre { gm, per_light_squared },
            bodies: others.iter().map(planet).collect(),
            ids: massive.iter().map(|&slot| bodies.id[slot]).collect(),
            method: method.clone(),
        };
        planets.measure_reaches();
        let tracers: Vec<Tracer> = massless.iter().map(|&slot| motion[slot]).collect();
        let gpu = gpu.filter(|_| !tracers.is_empty() && others.len() < MOST_KICKS);
        Ok(Self {
            id: bodies.id.clone(),
            mass: bodies.mass.clone(),
            device: gpu.map(|gpu| GpuTracers::new(gpu, &tracers, others.len(), gm, dt)).transpose()?,
            batch_pairs: BATCH_PAIRS[usize::from(gpu.is_some_and(|gpu| !gpu.is_software()))],
            massive,
            massless,
            pace,
            dt,
            planets,
            tracers,
            sent: None,
            is_stale: gpu.is_some(),
            failure: None,
            request: Request::Settle,
        })
    }

    fn fail(&mut self, cause: String) -> Error {
        Error::Stopped { time: self.clock().time, cause: self.failure.insert(cause).clone() }
    }

    fn hit(&mut self, tracer: usize) -> Error {
        self.fail(format!(
            "body {} falls straight into another or into its horizon, and wisdom-holman has no collisions",
            self.id[self.massless[tracer]]
        ))
    }

    /// The planets' own integrator counts time from the start of its step.
    fn planets_failed(&mut self, error: Error) -> Error {
        if let Error::Stopped { cause, .. } = error { self.fail(cause) } else { error }
    }

    fn start_batch(&mut self, steps: u64) -> Result<()> {
        let planets = self.massive.len();
        let each = (self.tracers.len() + 10 * planets) * (planets + DRIFT_WORK);
        let steps = (steps.min((MOST_KICKS / planets) as u64) as usize).min(self.batch_pairs / each).max(1);
        let record = self.planets.advance(steps, self.dt).map_err(|error| self.planets_failed(error))?;
        if let Some(device) = &mut self.device {
            device.start(&record)?;
            (self.sent, self.is_stale) = (Some(record), true);
        } else {
            tracers::advance(&mut self.tracers, &record).map_err(|tracer| self.hit(tracer))?;
            self.pace.steps += steps as u64;
        }
        Ok(())
    }

    /// The bodies in id order, after a part of a step that is then dropped. Without `tracers`, only those that have mass.
    fn observations(&mut self, time: f64, tracers: bool, forces: bool) -> Result<Vec<Observation>> {
        let (span, mut planets) = (time - self.clock().time, self.planets.clone());
        let mut moved = if tracers { self.tracers.clone() } else { Vec::new() };
        if span > 1e-9 * self.dt {
            let record = planets.advance(1, span).map_err(|error| self.planets_failed(error))?;
            tracers::advance(&mut moved, &record).map_err(|tracer| self.hit(tracer))?;
        }
        let (Pace { start, origin, drift, .. }, centre) = (self.pace, planets.centre);
        let total: f64 = centre.gm + planets.bodies.iter().map(|planet| planet.gm).sum::<f64>();
        let central = origin + drift * (time - start)
            - planets.bodies.iter().map(|planet| planet.position * planet.gm).sum::<DVec3>() / total;
        let of_planets = planets.bodies.iter().map(|&Planet { position, velocity, .. }| Tracer { position, velocity });
        let motion =
            [Tracer { position: DVec3::ZERO, velocity: -planets.reflex() }].into_iter().chain(of_planets).chain(moved);
        let observe = |(&slot, own): (&usize, Tracer)| Observation {
            id: self.id[slot],
            mass: self.mass[slot],
            position: central + own.position,
            velocity: drift + own.velocity,
            acceleration: -own.position.normalize_or_zero() * centre.gm
                / own.position.length_squared().max(f64::MIN_POSITIVE),
            ..Observation::default()
        };
        let mut seen: Vec<Observation> = self.massive.iter().chain(&self.massless).zip(motion).map(observe).collect();
        seen.sort_by_key(|body| body.id);
        if forces {
            let (mass, position): (Vec<f64>, Vec<DVec3>) = seen.iter().map(|body| (body.mass, body.position)).unzip();
            let field = DirectSum::new(&mass, &vec![false; mass.len()], &vec![0.0; mass.len()], planets.method.g)
                .field(&position);
            seen.iter_mut()
                .zip(field)
                .for_each(|(body, field)| (body.acceleration, body.potential) = (field.truncate(), field.w));
            ExtraTerms::new(&planets.method).add_to(&mut seen);
        }
        Ok(seen)
    }

    fn save(&self) -> Checkpoint {
        let (mut checkpoint, mut values) = (Checkpoint::default(), vec![0.0; 6 * self.id.len()]);
        let motion: &mut [Tracer] = cast_slice_mut(&mut values);
        for (&slot, &Planet { position, velocity, .. }) in self.massive[1..].iter().zip(&self.planets.bodies) {
            motion[slot] = Tracer { position, velocity };
        }
        self.massless.iter().zip(&self.tracers).for_each(|(&slot, &tracer)| motion[slot] = tracer);
        checkpoint.put("pace", self.pace);
        checkpoint.put_column("motion", 6, Values::F64(values));
        checkpoint
    }
}

impl Engine for WisdomHolman {
    fn submit(&mut self, request: Request) {
        self.request = request;
    }

    fn poll(&mut self, _now: Duration) -> Result<Progress> {
        if let Some(cause) = self.failure.clone() {
            return Err(self.fail(cause));
        }
        if let (Some(device), Some(record)) = (&mut self.device, &self.sent) {
            match device.poll(record)? {
                Outcome::Waiting(fence) => return Ok(Progress::Waiting(fence)),
                Outcome::Hit(tracer) => return Err(self.hit(tracer)),
                Outcome::Done => (self.pace.steps, self.sent) = (self.pace.steps + record.jumps.len() as u64, None),
            }
        }
        if let (Some(device), true, Request::Observe { .. } | Request::Checkpoint) =
            (&mut self.device, self.is_stale, self.request)
        {
            match device.read(&mut self.tracers)? {
                Some(fence) => return Ok(Progress::Waiting(fence)),
                None => self.is_stale = false,
            }
        }
        Ok(Progress::Done(match self.request {
            Request::Advance(Goal { time, steps }) => {
                match steps.min(Clock::fixed_steps(self.pace.start, time, self.dt)).checked_sub(self.pace.steps) {
                    Some(left @ 1..) => return self.start_batch(left).map(|()| Progress::Working),
                    _ => Reply::Nothing,
                }
            }
            Request::Settle => Reply::Nothing,
            Request::Observe { time, forces } => Reply::Bodies(self.observations(time, true, forces)?),
            Request::Totals { time } => Reply::Totals(totals_of(
                &self.observations(time, false, true)?,
                DVec3::ZERO,
                &mut ExtraTerms::new(&self.planets.method),
            )),
            Request::Collisions => Reply::Collisions(Vec::new()),
            Request::Checkpoint => Reply::Checkpoint(self.save()),
        }))
    }

    fn clock(&self) -> Clock {
        let (Pace { start, steps, .. }, bodies) = (self.pace, self.id.len() as u64);
        Clock { time: start + steps as f64 * self.dt, steps, dt: self.dt, bodies, evaluations: steps * bodies }
    }
}
