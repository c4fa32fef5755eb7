//! The table of what the device holds for each body, with each column's way there and back. Allocation, the accessors
//! in WGSL, reordering, compaction, edits, reading and the restart block all follow from it.

use super::blocks::id_words;
use super::softening::half_square;
use super::{CodeUnits, packing, vector};
use crate::gpu::{Element, Layout, split};
use crate::model::Bodies;
use crate::physics::{Method, Observation};
use glam::{DVec3, UVec3};
use minijinja::{Value, context};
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
    /// These, and whatever the `bodies` need.
    pub fn with(self, bodies: &Bodies) -> Self {
        Self {
            wide_ids: self.wide_ids || bodies.id.last() > Some(&u64::from(u32::MAX)),
            radii: self.radii || self.contacts || bodies.are_sized(),
            ..self
        }
    }
}

/// A column that comes back adds to what those before it have given, in code units.
pub fn columns(has: Features) -> Vec<Column> {
    let id = column("id", |body| id_words(body.all.id[body.slot])[0]);
    let id_high = column("id_high", |body| id_words(body.all.id[body.slot])[1]);
    let position = column("position", |body| body.position().extend(body.mass()).as_vec4().to_array());
    let position_low =
        column("position_low", |body| packing::position_low(body.position(), body.all.pinned[body.slot]));
    let velocity = column("velocity", |body| packing::velocity(body.velocity()));
    // With its change over the last step. Zero stands for one that is not yet known.
    let acceleration = column("acceleration", |body| packing::with_thirds(body.acceleration(), UVec3::ZERO));
    // Negative in a dead slot. Only contacts change it.
    let radius = column("radius", |body| body.radius() as f32);
    // What rounding dropped, so that a star can gain many grains.
    let mass_low = column("mass_low", |body| split(body.mass())[1]);
    let radius_low = column("radius_low", |body| split(body.radius())[1]);
    let table = [
        (
            true,
            position.back(With::Motion, |seen, [x, y, z, mass]| {
                (seen.position, seen.mass) = (vector([x, y, z]), mass.into())
            }),
        ),
        (
            true,
            position_low.back(With::Motion, |seen, low| seen.position = packing::unpack_position(seen.position, low)),
        ),
        (true, velocity.back(With::Motion, |seen, words| seen.velocity = packing::unpack_velocity(words))),
        (true, acceleration.one_way()),
        (true, id.back(With::Any, |seen, low| seen.id = low.into())),
        (has.wide_ids, id_high.back(With::Any, |seen, high| seen.id |= u64::from(high) << 32)),
        // Half the square of the length, so that a pair's square is a sum.
        (has.own_softening, column("softening", |body| half_square(body.softening())).one_way()),
        // With the logarithm of the step that the body last asked for.
        (has.own_steps, column("level", |_| 0u32).one_way()),
        (has.jerk, column("jerk", |_| [0f32; 4]).one_way()),
        (has.jerk, column("snap", |_| [0f32; 4]).one_way()),
        (
            has.radii,
            if has.contacts {
                radius.back(With::Any, |seen, high| seen.radius = high.into())
            } else {
                radius.one_way()
            },
        ),
        (has.contacts, mass_low.back(With::Motion, |seen, low| seen.mass += f64::from(low))),
        (has.contacts, radius_low.back(With::Motion, |seen, low| seen.radius += f64::from(low))),
        (has.contacts, column("dissipated", |_| 0f32).one_way()),
        // The body's own drag and restitution, or negative numbers.
        (has.contacts, column("material", |body| body.material()).one_way()),
    ];
    table.into_iter().filter_map(|(used, column)| used.then_some(column)).collect()
}

/// The columns that come back when the motion is read or, with `forces`, the field. That is in no store.
pub fn exported_columns(has: Features, forces: bool) -> Vec<Column> {
    let field = column("field", |_| [0f32; 4]).back(With::Forces, |seen, [x, y, z, potential]| {
        (seen.acceleration, seen.potential) = (vector([x, y, z]), potential.into())
    });
    let wanted = [With::Any, if forces { With::Forces } else { With::Motion }];
    let is_wanted = |column: &Column| column.back.as_ref().is_some_and(|(with, _)| wanted.contains(with));
    columns(has).into_iter().chain([field]).filter(is_wanted).collect()
}

/// Bodies on the host, on their way to the device.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub bodies: &'a Bodies,
    /// Empty if they are not known.
    pub accelerations: &'a [DVec3],
    pub units: &'a CodeUnits,
    /// What their velocities are multiplied by: −1 turns them round.
    pub direction: f64,
}

impl<'a> Source<'a> {
    pub fn new(bodies: &'a Bodies, units: &'a CodeUnits) -> Self {
        Self { bodies, accelerations: &[], units, direction: 1.0 }
    }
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
        self.all.velocity[self.slot] * (self.source.direction / self.source.units.speed())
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
type Decode = dyn Fn(&[u32], &mut [Observation]) + Send + Sync;

/// What a column comes back with.
#[derive(Clone, Copy, PartialEq)]
enum With {
    Motion,
    Forces,
    Any,
}

pub struct Column {
    pub name: &'static str,
    pub layout: Layout,
    /// Gives the words of the source's bodies in some slots.
    pub encode: Box<Encode>,
    back: Option<(With, Box<Decode>)>,
}

/// A column that has its way to the device, and has yet to say whether it comes back.
struct Outward<T>(Column, std::marker::PhantomData<T>);

fn column<T: Element>(name: &'static str, value: impl Fn(&Row) -> T + Send + Sync + 'static) -> Outward<T> {
    let encode = move |source: &Source, slots: &[usize]| {
        let mut words = vec![0u32; slots.len() * size_of::<T>() / 4];
        for (row, &slot) in bytemuck::cast_slice_mut::<u32, T>(&mut words).iter_mut().zip(slots) {
            *row = value(&Row::new(source, slot));
        }
        words
    };
    Outward(Column { name, layout: T::layout(), encode: Box::new(encode), back: None }, std::marker::PhantomData)
}

impl<T: Element> Outward<T> {
    fn one_way(self) -> Column {
        self.0
    }

    /// `shaders/physics/export.wgsl` must have a function for it.
    fn back(self, with: With, take: impl Fn(&mut Observation, T) + Send + Sync + 'static) -> Column {
        let decode = move |words: &[u32], seen: &mut [Observation]| {
            seen.iter_mut().zip(bytemuck::cast_slice(words)).for_each(|(seen, &value)| take(seen, value));
        };
        Column { back: Some((with, Box::new(decode))), ..self.0 }
    }
}

impl Column {
    /// Adds what `words` say of some bodies to what is `seen` of them.
    pub fn decode(&self, words: &[u32], seen: &mut [Observation]) {
        self.back.iter().for_each(|(_, decode)| decode(words, seen));
    }

    /// For a template that moves it word by word, to or from a row in which it starts at `first_word`.
    pub fn described(&self, first_word: usize) -> Value {
        let words = self.words();
        let word_type = if words == 1 { "u32".to_owned() } else { format!("vec{words}u") };
        context! { name => self.name, type => self.layout.name, words, word_type, first_word }
    }

    pub fn words(&self) -> usize {
        self.layout.bytes / 4
    }

    pub fn holds_floats(&self) -> bool {
        self.layout.name.contains('f')
    }
}
