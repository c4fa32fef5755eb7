//! The map as the stepper sees it, and the way between its coordinates and the user's.

use super::on_gpu::{self, GpuTracers, MOST_KICKS};
use super::planet::{Centre, Planet, Record};
use super::planets::Planets;
use super::tracers::{self, Tracer};
use crate::gpu::{Fence, Gpu};
use crate::model::{Bodies, BodyId, Checkpoint, Collision, Error, Impact, Result, Values};
use crate::physics::cpu::integrators::{Integrate, Part, Taken};
use crate::physics::cpu::stepper::{PAIRS_IN_A_POLL, Pace, Stepper};
use crate::physics::cpu::system::{Outcome, System, retain};
use crate::physics::{Method, Observation};
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// Pairs in a batch on the CPU or a software adapter, and on a real GPU: some tens of milliseconds.
const BATCH_PAIRS: [usize; 2] = [20_000_000, 2_000_000_000];
/// What a drift costs, in pairs.
const DRIFT_WORK: usize = 10;
/// What a planet's step costs, in those of tracers.
const PLANET_WORK: usize = 10;
/// A part of a step that is under this share of it is rounding.
const SHORTEST_PART: f64 = 1e-9;

/// Its position at the start, and its velocity.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Barycentre {
    origin: DVec3,
    drift: DVec3,
}

impl Barycentre {
    /// Where the central body is, `age` after the start.
    fn centre(&self, centre: &Centre, planets: &[Planet], age: f64) -> DVec3 {
        let total = centre.gm + planets.iter().map(|planet| planet.gm).sum::<f64>();
        self.origin + self.drift * age - planets.iter().map(|planet| planet.position * planet.gm).sum::<DVec3>() / total
    }
}

pub struct WisdomHolman {
    barycentre: Barycentre,
    planets: Planets,
    /// In id order.
    tracers: Vec<Tracer>,
    tracer_ids: Vec<BodyId>,
    device: Option<GpuTracers>,
    batch_pairs: usize,
    /// The batch that the device is working on, and whether its tracers are ahead of the host's copy.
    sent: Option<Record>,
    is_stale: bool,
}

/// The motion of each body in the map's coordinates.
fn heliocentric(bodies: &Bodies) -> (Vec<Tracer>, Barycentre) {
    let barycentre = Barycentre { origin: bodies.centre_of_mass(), drift: bodies.mean_velocity() };
    let centre = bodies.position[super::heaviest(&bodies.mass)];
    let own = |slot: usize| Tracer {
        position: bodies.position[slot] - centre,
        velocity: bodies.velocity[slot] - barycentre.drift,
    };
    ((0..bodies.len()).map(own).collect(), barycentre)
}

/// Also gives the slots of the tracers.
fn planets_of(system: &System, motion: &[Tracer], dt: f64, method: &Method) -> (Planets, Vec<usize>) {
    let central = super::heaviest(&system.mass);
    let radius = |slot: usize| if system.merges() { system.radius[slot] } else { 0.0 };
    let centre = Centre {
        id: system.id[central],
        mass: system.mass[central],
        gm: method.g * system.mass[central],
        radius: radius(central),
        per_light_squared: method.relativity.as_ref().map_or(0.0, |relativity| relativity.light_speed.powi(-2)),
    };
    let planet = |slot: usize| Planet {
        id: system.id[slot],
        position: motion[slot].position,
        velocity: motion[slot].velocity,
        mass: system.mass[slot],
        gm: method.g * system.mass[slot],
        radius: radius(slot),
        ..Planet::default()
    };
    let others = (0..system.id.len()).filter(|&slot| slot != central);
    let (acting, passive): (Vec<usize>, _) = others.partition(|&slot| system.mass[slot] > 0.0 || radius(slot) > 0.0);
    (Planets::new(centre, acting.into_iter().map(planet).collect(), dt, method), passive)
}

/// How many of the bodies are in the largest encounter.
pub fn largest_group(bodies: &Bodies, dt: f64, method: &Method) -> usize {
    planets_of(&System::new(bodies, method), &heliocentric(bodies).0, dt, method).0.largest_group()
}

impl WisdomHolman {
    pub fn start(bodies: &Bodies, time: f64, method: &Method, gpu: Option<&Gpu>) -> Result<Stepper<Self>> {
        let (motion, barycentre) = heliocentric(bodies);
        Self::assemble(System::new(bodies, method), &motion, barycentre, Pace::new(bodies, time, method), method, gpu)
    }

    pub fn resume(checkpoint: &Checkpoint, method: &Method, gpu: Option<&Gpu>) -> Result<Stepper<Self>> {
        let system = System::restore(checkpoint, method)?;
        let pace: Pace = checkpoint.field("pace")?;
        if system.id.is_empty() || !pace.fixed || method.dt != Some(pace.clock.dt) {
            return Err(Checkpoint::damaged("pace"));
        }
        let motion = bytemuck::cast_slice(checkpoint.column::<f64>("motion", 6 * system.id.len())?);
        Self::assemble(system, motion, checkpoint.field("barycentre")?, pace, method, gpu)
    }

    fn assemble(
        system: System,
        motion: &[Tracer],
        barycentre: Barycentre,
        pace: Pace,
        method: &Method,
        gpu: Option<&Gpu>,
    ) -> Result<Stepper<Self>> {
        let dt = pace.clock.dt;
        let (planets, passive) = planets_of(&system, motion, dt, method);
        let tracers: Vec<Tracer> = passive.iter().map(|&slot| motion[slot]).collect();
        let on_device = |gpu: &Gpu| GpuTracers::new(gpu, &tracers, planets.bodies.len(), planets.centre.gm, dt);
        let own = Self {
            device: gpu.map(on_device).transpose()?,
            batch_pairs: BATCH_PAIRS[usize::from(gpu.is_some_and(|gpu| !gpu.is_software()))],
            tracer_ids: passive.iter().map(|&slot| system.id[slot]).collect(),
            barycentre,
            planets,
            tracers,
            sent: None,
            is_stale: gpu.is_some(),
        };
        Ok(Stepper::new(system, own, pace))
    }

    fn lost(&self, tracer: usize) -> Error {
        let cause = format!(
            "body {} falls straight into another or into its horizon; give that one a radius, and `collisions = merge`",
            self.tracer_ids[tracer]
        );
        Error::Stopped { time: 0.0, cause }
    }

    /// Moves `tracers` through the batch. Gives the collisions of those that land on a body, and leaves them in the list.
    fn follow(&self, tracers: &mut [Tracer], record: &Record) -> Result<Vec<Collision>> {
        let collision = |(tracer, landing): (usize, tracers::Landing)| Collision {
            time: landing.time,
            body: self.tracer_ids[tracer],
            impact: Impact::MergedInto(landing.on),
            place: landing.place,
            speed: landing.speed,
            radius: 0.0,
        };
        let landings = tracers::advance(tracers, record).map_err(|tracer| self.lost(tracer))?;
        Ok(landings.into_iter().map(collision).collect())
    }

    /// Turns the places of a batch's collisions into the user's, and takes the bodies that are gone out of the system.
    fn settle_mergers(&mut self, system: &mut System, record: &Record, collisions: &mut [Collision]) {
        let mut kept = vec![true; system.id.len()];
        for met in collisions {
            let step = ((met.time / record.span) as usize).min(record.steps() - 1);
            let age = system.steps as f64 * record.span + met.time;
            met.place += self.barycentre.centre(&record.centre, record.at(step), age);
            system.slot(met.body).into_iter().for_each(|slot| kept[slot] = false);
        }
        let Centre { id, mass, radius, .. } = self.planets.centre;
        let bulks = self.planets.bodies.iter().map(|planet| (planet.id, planet.mass, planet.radius));
        for (id, mass, radius) in bulks.chain([(id, mass, radius)]) {
            let Some(slot) = system.slot(id) else { continue };
            (system.mass[slot], system.radius[slot]) = (mass, radius);
        }
        system.retain(&kept);
        let is_left: Vec<bool> = self.tracer_ids.iter().map(|&id| system.slot(id).is_some()).collect();
        retain(&mut self.tracers, &is_left);
        retain(&mut self.tracer_ids, &is_left);
    }
}

impl Integrate for WisdomHolman {
    fn commit(&mut self, system: &mut System, dt: f64, most_steps: u64) -> Result<Taken> {
        let sources = self.planets.bodies.len() + 1;
        let pairs_each = (self.tracers.len() + PLANET_WORK * sources) * (sources + DRIFT_WORK);
        let most_steps = (MOST_KICKS / sources)
            .min(self.batch_pairs / pairs_each)
            .clamp(1, most_steps.min(u32::MAX.into()) as usize);
        let (record, mut outcome) = self.planets.advance(most_steps, dt)?;
        let steps = record.steps();
        let evaluations = record.steps() * system.id.len();
        if let Some(device) = &mut self.device {
            device.start(&record)?;
            (self.sent, self.is_stale) = (Some(record), true);
        } else {
            let mut tracers = std::mem::take(&mut self.tracers);
            outcome.collisions.extend(self.follow(&mut tracers, &record)?);
            self.tracers = tracers;
            if !outcome.collisions.is_empty() {
                self.settle_mergers(system, &record, &mut outcome.collisions);
            }
        }
        Ok(Taken {
            steps: steps as u64,
            evaluations: evaluations as u64,
            // A batch is a whole poll, and one on the device must end before the next starts.
            pairs: PAIRS_IN_A_POLL,
            bodies_left: system.id.len(),
            next_step: None,
            outcome,
        })
    }

    fn observe(&self, system: &System, part: Part) -> Result<(Vec<Observation>, Outcome)> {
        let mut planets = self.planets.clone();
        let mut tracers = if part.tracers { self.tracers.clone() } else { Vec::new() };
        let mut outcome = Outcome::default();
        if part.span > SHORTEST_PART * part.dt {
            let record;
            (record, outcome) = planets.advance(1, part.span)?;
            outcome.collisions.extend(self.follow(&mut tracers, &record)?);
        }
        let centre = planets.centre;
        let origin = self.barycentre.centre(&centre, &planets.bodies, system.steps as f64 * part.dt + part.span);
        let observe = |id: BodyId, mass: f64, radius: f64, Tracer { position, velocity }: Tracer| Observation {
            id,
            mass,
            radius,
            position: origin + position,
            velocity: self.barycentre.drift + velocity,
            acceleration: -position.normalize_or_zero() * centre.gm / position.length_squared().max(f64::MIN_POSITIVE),
            potential: 0.0,
        };
        let at_centre = Tracer { position: DVec3::ZERO, velocity: -planets.reflex() };
        let mut seen = vec![observe(centre.id, centre.mass, centre.radius, at_centre)];
        for &Planet { id, mass, radius, position, velocity, .. } in &planets.bodies {
            seen.push(observe(id, mass, radius, Tracer { position, velocity }));
        }
        let gone: std::collections::BTreeSet<BodyId> = outcome.collisions.iter().map(|met| met.body).collect();
        let left = self.tracer_ids.iter().zip(tracers).filter(|(id, _)| !gone.contains(id));
        seen.extend(left.map(|(&id, tracer)| observe(id, 0.0, 0.0, tracer)));
        seen.sort_by_key(|body| body.id);
        Ok((seen, outcome))
    }

    fn wait(&mut self, reads_tracers: bool) -> Result<Option<Fence>> {
        let Some(device) = &mut self.device else { return Ok(None) };
        if let Some(record) = &self.sent {
            match device.poll(record)? {
                on_gpu::Outcome::Waiting(fence) => return Ok(Some(fence)),
                on_gpu::Outcome::Hit(tracer) => return Err(self.lost(tracer)),
                on_gpu::Outcome::Done => self.sent = None,
            }
        }
        if !(reads_tracers && self.is_stale) {
            return Ok(None);
        }
        let fence = device.read(&mut self.tracers)?;
        self.is_stale = fence.is_some();
        Ok(fence)
    }

    fn save(&mut self, system: &mut System, checkpoint: &mut Checkpoint) {
        let mut values = vec![0.0; 6 * system.id.len()];
        let motion: &mut [Tracer] = bytemuck::cast_slice_mut(&mut values);
        let planets = self
            .planets
            .bodies
            .iter()
            .map(|&Planet { id, position, velocity, .. }| (id, Tracer { position, velocity }));
        for (id, own) in planets.chain(self.tracer_ids.iter().copied().zip(self.tracers.iter().copied())) {
            system.slot(id).into_iter().for_each(|slot| motion[slot] = own);
        }
        checkpoint.put("barycentre", self.barycentre);
        checkpoint.put_column("motion", 6, Values::F64(values));
    }
}
