//! What an integrator needs of the bodies besides their motion.

use super::DirectSum;
use crate::model::{Bodies, BodyId, Checkpoint, Collision, Result};
use crate::physics::{Contacts, Method};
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
    pub softening: f64,
    pub contacts: Option<Contacts>,
    pub gravity: DirectSum,
    pub steps: u64,
}

fn retain<T>(values: &mut Vec<T>, kept: &[bool]) {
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
            softening: method.softening,
            contacts: method.contacts.clone(),
            gravity: DirectSum::new(&[], &[], 0.0, 0.0),
            steps: 0,
        }
    }

    fn weighed(mut self) -> Self {
        self.gravity = DirectSum::new(&self.mass, &self.pinned, self.g, self.softening);
        self
    }

    pub fn new(bodies: &Bodies, method: &Method) -> Self {
        let material = (0..bodies.len()).map(|slot| bodies.material(slot).or_negative()).collect();
        let (id, mass, radius, pinned) =
            (bodies.id.clone(), bodies.mass.clone(), bodies.radius.clone(), bodies.pinned.clone());
        Self { id, mass, radius, pinned, material, ..Self::empty(method) }.weighed()
    }

    pub fn uniform_gravity(&self) -> DVec3 {
        self.contacts.as_ref().map_or(DVec3::ZERO, |contacts| contacts.world.uniform_gravity)
    }

    pub fn retain(&mut self, kept: &[bool], motion: &mut Motion) {
        retain(&mut self.id, kept);
        retain(&mut self.mass, kept);
        retain(&mut self.radius, kept);
        retain(&mut self.pinned, kept);
        retain(&mut self.material, kept);
        retain(&mut motion.position, kept);
        retain(&mut motion.velocity, kept);
        self.gravity = DirectSum::new(&self.mass, &self.pinned, self.g, self.softening);
    }

    pub fn save(&self, checkpoint: &mut Checkpoint) {
        checkpoint.note("bodies", self.id.len());
        checkpoint.put("id", &self.id);
        checkpoint.put("mass", &self.mass);
        checkpoint.put("radius", &self.radius);
        checkpoint.put("pinned", &self.pinned.iter().map(|&pinned| u32::from(pinned)).collect::<Vec<u32>>());
        checkpoint.put("material", &self.material);
    }

    pub fn restore(checkpoint: &Checkpoint, method: &Method) -> Result<Self> {
        let count = checkpoint.noted("bodies")?;
        let system = Self {
            id: checkpoint.ids(count)?,
            mass: checkpoint.get("mass", count)?,
            radius: checkpoint.get("radius", count)?,
            pinned: checkpoint.words("pinned", count)?.iter().map(|&word| word != 0).collect(),
            material: checkpoint.get("material", count)?,
            ..Self::empty(method)
        };
        Ok(system.weighed())
    }
}
