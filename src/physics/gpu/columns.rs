//! The table of what the device holds for each body. Allocation, the accessors in WGSL, reordering, compaction,
//! edits and the restart block all follow from it, so a new column needs only a line here.

use super::blocks::id_words;
use super::softening::half_square;
use super::{CodeUnits, packing};
use crate::gpu::{Element, Layout, split};
use crate::model::Bodies;
use crate::physics::Method;
use glam::{DVec3, UVec3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// What a run has, and so which of the optional columns exist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Features {
    /// Some id needs more than 32 bits.
    pub wide_ids: bool,
    /// Some body has a radius.
    pub radii: bool,
    pub contacts: bool,
    pub own_softening: bool,
    pub own_steps: bool,
    pub jerk: bool,
}

impl Features {
    pub fn of(method: &Method) -> Self {
        let contacts = method.contacts.is_some();
        let &Method { own_softening, own_steps, .. } = method;
        Self { contacts, radii: contacts, own_softening, own_steps, jerk: method.uses_jerk(), wide_ids: false }
    }
    /// These, and whatever the bodies in `slots` need.
    pub fn with(self, bodies: &Bodies, mut slots: impl Iterator<Item = usize> + Clone) -> Self {
        Self {
            wide_ids: self.wide_ids || slots.clone().any(|slot| bodies.id[slot] > u64::from(u32::MAX)),
            radii: self.radii || self.contacts || slots.any(|slot| bodies.radius[slot] > 0.0),
            ..self
        }
    }
}

pub fn columns(has: Features) -> Vec<Column> {
    let table = [
        (true, column("position", |body| body.position().extend(body.mass()).as_vec4().to_array())),
        (true, column("position_low", |body| packing::position_low(body.position(), body.all.pinned[body.slot]))),
        (true, column("velocity", |body| packing::velocity(body.velocity()))),
        // With its change over the last step. Zero stands for one that is not yet known.
        (true, column("acceleration", |body| packing::with_thirds(body.acceleration(), UVec3::ZERO))),
        (true, column("id", |body| id_words(body.all.id[body.slot])[0])),
        (has.wide_ids, column("id_high", |body| id_words(body.all.id[body.slot])[1])),
        // Half the square of the length, so that a pair's square is a sum.
        (has.own_softening, column("softening", |body| half_square(body.softening()))),
        // With the logarithm of the step that the body last asked for.
        (has.own_steps, column("level", |_| 0u32)),
        (has.jerk, column("jerk", |_| [0f32; 4])),
        (has.jerk, column("snap", |_| [0f32; 4])),
        // Negative in a dead slot.
        (has.radii, column("radius", |body| body.radius() as f32)),
        // What rounding dropped, so that a star can gain many grains.
        (has.contacts, column("mass_low", |body| split(body.mass())[1])),
        (has.contacts, column("radius_low", |body| split(body.radius())[1])),
        (has.contacts, column("dissipated", |_| 0f32)),
        // The body's own drag and restitution, or negative numbers.
        (has.contacts, column("material", |body| body.material())),
    ];
    table.into_iter().filter_map(|(used, column)| used.then_some(column)).collect()
}

/// Bodies on the host, on their way to the device.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub bodies: &'a Bodies,
    /// Empty if they are not known.
    pub accelerations: &'a [DVec3],
    pub units: &'a CodeUnits,
}

/// One body of a [`Source`], in code units.
pub struct Row<'a> {
    all: &'a Bodies,
    source: &'a Source<'a>,
    slot: usize,
}

impl<'a> Row<'a> {
    pub fn new(source: &'a Source<'a>, slot: usize) -> Self {
        Self { all: source.bodies, source, slot }
    }

    pub fn position(&self) -> DVec3 {
        self.source.units.position(self.all.position[self.slot])
    }

    pub fn velocity(&self) -> DVec3 {
        self.all.velocity[self.slot] / self.source.units.speed()
    }

    fn acceleration(&self) -> DVec3 {
        self.source.accelerations.get(self.slot).map_or(DVec3::ZERO, |own| own / self.source.units.acceleration())
    }

    pub fn mass(&self) -> f64 {
        self.all.mass[self.slot] / self.source.units.mass
    }

    fn softening(&self) -> f64 {
        self.all.softening[self.slot] / self.source.units.length
    }

    fn radius(&self) -> f64 {
        self.all.radius[self.slot] / self.source.units.length
    }

    fn material(&self) -> [f32; 2] {
        let [drag, restitution] = self.all.material(self.slot).or_negative();
        [(drag * self.source.units.time) as f32, restitution as f32]
    }
}

type Encode = dyn Fn(&Source, &[usize]) -> Vec<u32> + Send + Sync;

pub struct Column {
    pub name: &'static str,
    pub layout: Layout,
    /// Gives the words of the source's bodies in some slots.
    pub encode: Box<Encode>,
}

fn column<T: Element + Send>(name: &'static str, value: fn(&Row) -> T) -> Column {
    let encode = move |source: &Source, slots: &[usize]| {
        let values: Vec<T> = slots.par_iter().with_min_len(4096).map(|&slot| value(&Row::new(source, slot))).collect();
        bytemuck::cast_slice(&values).to_vec()
    };
    Column { name, layout: T::layout(), encode: Box::new(encode) }
}

impl Column {
    pub fn words(&self) -> usize {
        self.layout.bytes / 4
    }

    pub fn holds_floats(&self) -> bool {
        self.layout.name.contains('f')
    }
}
