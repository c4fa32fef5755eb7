//! What an integrator needs of the bodies besides their motion.

use super::forces::Particle;
use super::{DirectSum, ExtraTerms};
use crate::model::{Bodies, BodyId, Checkpoint, Collision, Result, Values};
use crate::physics::{ContactLimit, Contacts, Method, Observation};
use glam::DVec3;

#[derive(Clone, Debug, Default)]
pub struct Motion {
    pub position: Vec<DVec3>,
    pub velocity: Vec<DVec3>,
}

/// What contacts did in a step. Times count from its start.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub spent: f64,
    pub collisions: Vec<Collision>,
    /// One that the step went beyond.
    pub limit: Option<ContactLimit>,
}

#[derive(Clone)]
pub struct System {
    pub id: Vec<BodyId>,
    pub mass: Vec<f64>,
    pub radius: Vec<f64>,
    pub pinned: Vec<bool>,
    /// Each body's own drag and restitution. Negative where it has none.
    pub material: Vec<[f64; 2]>,
    pub g: f64,
    pub softening: Vec<f64>,
    /// Among the massive bodies.
    pub least_softening: f64,
    pub contacts: Option<Contacts>,
    pub gravity: DirectSum,
    pub extra: ExtraTerms,
    /// The whole steps that have been taken.
    pub steps: u64,
}

pub fn retain<T>(values: &mut Vec<T>, kept: &[bool]) {
    let mut flags = kept.iter();
    values.retain(|_| flags.next() == Some(&true));
}

impl System {
    fn empty(method: &Method) -> Self {
        Self {
            id: Vec::new(),
            mass: Vec::new(),
            radius: Vec::new(),
            pinned: Vec::new(),
            material: Vec::new(),
            g: method.g,
            softening: Vec::new(),
            least_softening: method.softening,
            contacts: method.contacts.clone(),
            gravity: DirectSum::new(&[], &[], &[], 0.0),
            extra: ExtraTerms::new(method),
            steps: 0,
        }
    }

    fn weighed(mut self) -> Self {
        self.gravity = DirectSum::new(&self.mass, &self.pinned, &self.softening, self.g);
        self
    }

    pub fn new(bodies: &Bodies, method: &Method) -> Self {
        let material = (0..bodies.len()).map(|slot| bodies.material(slot).or_negative()).collect();
        let id = bodies.id.clone();
        let mass = bodies.mass.clone();
        let radius = bodies.radius.clone();
        let pinned = bodies.pinned.clone();
        let softening = (0..bodies.len()).map(|slot| method.softening_of(bodies, slot)).collect();
        Self { id, mass, radius, softening, pinned, material, ..Self::empty(method) }.weighed()
    }

    /// The sum of the force terms: zero for pinned bodies. `velocity` may be stale unless the extra terms need it.
    pub fn accelerate(&mut self, position: &[DVec3], velocity: &[DVec3], acceleration: &mut [DVec3]) {
        self.gravity.accelerate(position, acceleration);
        if !self.extra.is_empty() {
            let particle = |slot: usize| Particle {
                position: position[slot],
                velocity: velocity[slot],
                gm: self.g * self.mass[slot],
                half_square: 0.0,
            };
            self.extra.locate(|id| self.id.binary_search(&id).ok().map(particle));
            for slot in (0..position.len()).filter(|&slot| !self.pinned[slot]) {
                acceleration[slot] += self.extra.force_on(&particle(slot), false).acceleration;
            }
        }
    }

    /// The first body that is too deep in another's potential for relativity's first order.
    pub fn first_to_plunge(&mut self, motion: &Motion) -> Option<usize> {
        let particle = |slot: usize| Particle {
            position: motion.position[slot],
            gm: self.g * self.mass[slot],
            ..Particle::default()
        };
        self.extra.locate(|id| self.id.binary_search(&id).ok().map(particle));
        (0..self.id.len()).find(|&slot| !self.pinned[slot] && self.extra.has_plunged(&particle(slot)))
    }

    /// The slots are in id order.
    pub fn slot(&self, id: BodyId) -> Option<usize> {
        self.id.binary_search(&id).ok()
    }

    pub fn merges(&self) -> bool {
        self.contacts.as_ref().is_some_and(Contacts::merges)
    }

    /// A body with all but its motion.
    pub fn observation(&self, slot: usize) -> Observation {
        Observation { id: self.id[slot], mass: self.mass[slot], radius: self.radius[slot], ..Observation::default() }
    }

    pub fn observations(&self, motion: &Motion, acceleration: impl Fn(usize) -> DVec3) -> Vec<Observation> {
        let observe = |slot: usize| Observation {
            position: motion.position[slot],
            velocity: motion.velocity[slot],
            acceleration: acceleration(slot),
            ..self.observation(slot)
        };
        (0..self.id.len()).map(observe).collect()
    }

    /// G times the mass that draws a pair together. A pinned body does not answer its partner's pull.
    pub fn pair_gm(&self, a: usize, b: usize) -> f64 {
        let pull = |source: usize, on: usize| if self.pinned[on] { 0.0 } else { self.mass[source] };
        self.g * (pull(a, b) + pull(b, a))
    }

    pub fn pair_softening(&self, a: usize, b: usize) -> f64 {
        crate::model::pair_softening(self.softening[a], self.softening[b])
    }

    pub fn uniform_gravity(&self) -> DVec3 {
        self.contacts.as_ref().map_or(DVec3::ZERO, |contacts| contacts.world.uniform_gravity)
    }

    /// It also takes in any new masses.
    pub fn retain(&mut self, kept: &[bool]) {
        retain(&mut self.id, kept);
        retain(&mut self.mass, kept);
        retain(&mut self.radius, kept);
        retain(&mut self.pinned, kept);
        retain(&mut self.material, kept);
        retain(&mut self.softening, kept);
        self.gravity = DirectSum::new(&self.mass, &self.pinned, &self.softening, self.g);
    }

    pub fn save(&self, checkpoint: &mut Checkpoint) {
        checkpoint.put("bodies", self.id.len());
        checkpoint.put_column("id", 1, Values::U64(self.id.clone()));
        checkpoint.put_column("mass", 1, Values::F64(self.mass.clone()));
        checkpoint.put_column("radius", 1, Values::F64(self.radius.clone()));
        checkpoint.put_column("softening", 1, Values::F64(self.softening.clone()));
        checkpoint.put_column("pinned", 1, Values::U32(self.pinned.iter().map(|&pinned| pinned.into()).collect()));
        checkpoint.put_column("material", 2, Values::F64(self.material.concat()));
    }

    pub fn restore(checkpoint: &Checkpoint, method: &Method) -> Result<Self> {
        let count: usize = checkpoint.field("bodies")?;
        let system = Self {
            id: checkpoint.column("id", count)?.to_vec(),
            mass: checkpoint.column("mass", count)?.to_vec(),
            radius: checkpoint.column("radius", count)?.to_vec(),
            softening: checkpoint.column("softening", count)?.to_vec(),
            pinned: checkpoint.column::<u32>("pinned", count)?.iter().map(|&word| word != 0).collect(),
            material: checkpoint.column("material", 2 * count)?.as_chunks().0.to_vec(),
            ..Self::empty(method)
        };
        Ok(system.weighed())
    }
}
