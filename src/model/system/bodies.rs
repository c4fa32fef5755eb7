//! All bodies, a column for each property, dense and in id order.

use super::parallel::{self, GRAIN, first_where, lengthen, rows, sum_over, tabulate, zeros};
use crate::model::{Body, BodyId, Group, Look, Material, suggestion};
use glam::DVec3;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Slots are 32-bit on the device, with room for flags.
pub const MAX_BODIES: u64 = 1 << 30;

/// Up to this many bodies are treated as individuals, and cost less than a dispatch does.
pub const FEW: usize = 256;

/// What only a few bodies have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    /// Empty if it has none.
    pub name: String,
    /// How it is drawn.
    pub look: Look,
    /// Its own drag and restitution.
    pub material: Material,
}

/// All bodies, with a column for each property. A *slot* is an index into the columns, which are in id order.
#[derive(Clone, Debug, Default)]
pub struct Bodies {
    /// In rising order.
    pub id: Vec<BodyId>,
    /// Zero for a tracer.
    pub mass: Vec<f64>,
    /// In the state's units, as is everything here.
    pub position: Vec<DVec3>,
    /// Zero for a pinned body.
    pub velocity: Vec<DVec3>,
    /// Zero for a point.
    pub radius: Vec<f64>,
    /// Plummer lengths. [`Settings::softening`](crate::model::Settings::softening) overrides them all.
    pub softening: Vec<f64>,
    /// A pinned body attracts others and never moves.
    pub pinned: Vec<bool>,
    /// Indices into `groups`.
    pub group: Vec<u32>,
    /// The populations that bodies belong to.
    pub groups: Vec<Group>,
    /// For the bodies that have a name, a look or a material.
    pub identities: BTreeMap<BodyId, Identity>,
    group_by_name: BTreeMap<String, u32>,
    next_id: BodyId,
}

/// Does the same to every column, or to every column and its twin in `$other`.
macro_rules! each_column {
    ($bodies:expr, $column:ident => $action:expr) => {
        each_column!(@ $bodies, Bodies::default(), $column, _source, $action)
    };
    ($bodies:expr, $other:expr, ($column:ident, $source:ident) => $action:expr) => {
        each_column!(@ $bodies, $other, $column, $source, $action)
    };
    (@ $bodies:expr, $other:expr, $column:ident, $source:ident, $action:expr) => {
        each_column!(@@ $bodies, $other, $column, $source, $action, id mass position velocity radius softening pinned group)
    };
    (@@ $bodies:expr, $other:expr, $column:ident, $source:ident, $action:expr, $($name:ident)*) => {
        $({ let ($column, $source) = (&mut $bodies.$name, &$other.$name); $action; })*
    };
}

impl Bodies {
    /// Host memory for one body, in bytes.
    pub(crate) const BYTES_EACH: u64 = 85;

    /// Unnamed points, with ids from 0. Other columns may then be set in place.
    pub fn from_columns(mass: Vec<f64>, position: Vec<DVec3>, velocity: Vec<DVec3>) -> crate::model::Result<Self> {
        let count = mass.len();
        if position.len() != count || velocity.len() != count {
            return Err(crate::model::Error::input("the bodies", "each needs one mass, one position and one velocity"));
        }
        let bodies = Self { mass, position, velocity, ..Self::blank(count) };
        bodies.check().map(|()| bodies)
    }

    /// Massless points at rest at the origin, with ids from 0, in one group.
    pub(crate) fn blank(count: usize) -> Self {
        let mut bodies = Self { groups: vec![Group::named("")], next_id: count as u64, ..Self::default() };
        each_column!(bodies, column => *column = zeros(count));
        Self { id: tabulate(count, |slot| slot as u64), ..bodies }
    }

    /// Makes room for `more` bodies, so that adding them moves none.
    pub(crate) fn reserve(&mut self, more: usize) {
        each_column!(self, column => parallel::reserve(column, more));
    }

    /// As `clone`, on all cores.
    pub(crate) fn copied(&self) -> Self {
        let Self { groups, identities, group_by_name, next_id, .. } = self;
        let (groups, identities, group_by_name) = (groups.clone(), identities.clone(), group_by_name.clone());
        let mut copy = Self { groups, identities, group_by_name, next_id: *next_id, ..Self::default() };
        each_column!(copy, self, (column, source) => *column = tabulate(source.len(), |slot| source[slot]));
        copy
    }

    /// Refuses the first body that no simulation can hold.
    pub(crate) fn check(&self) -> crate::model::Result<()> {
        self.first_flaw()
            .map_or(Ok(()), |(slot, flaw)| Err(crate::model::Error::input(format!("body {}", self.id[slot]), flaw)))
    }

    /// The number of bodies.
    pub fn len(&self) -> usize {
        self.id.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.id.is_empty()
    }

    /// The slot of the body with this id, if it is there.
    pub fn slot(&self, id: BodyId) -> Option<usize> {
        slot_among(&self.id, id)
    }

    /// Whether the body has neither mass nor size, and so cannot affect another.
    pub(crate) fn is_passive(&self, slot: usize) -> bool {
        self.mass[slot] == 0.0 && self.radius[slot] == 0.0
    }

    /// How many bodies can affect another. Defaults follow this count, so that a probe changes none of them.
    pub(crate) fn acting(&self) -> usize {
        self.count_where(|slot| !self.is_passive(slot))
    }

    pub(crate) fn count_where(&self, holds: impl Fn(usize) -> bool + Sync) -> usize {
        sum_over(self.len(), |slot| usize::from(holds(slot)))
    }

    pub(crate) fn are_any_pinned(&self) -> bool {
        self.pinned.par_chunks(GRAIN).any(|part| part.contains(&true))
    }

    /// Whether any has a radius.
    pub(crate) fn are_sized(&self) -> bool {
        any_above_zero(&self.radius)
    }

    /// Whether any has a softening length of its own.
    pub(crate) fn are_softened(&self) -> bool {
        any_above_zero(&self.softening)
    }

    /// A copy of the bodies in `slots`, which must be in rising order, with their ids and groups.
    pub(crate) fn select(&self, slots: &[usize]) -> Self {
        let identity = |&slot: &usize| Some((self.id[slot], self.identities.get(&self.id[slot])?.clone()));
        let identities = slots.iter().filter_map(identity).collect();
        let mut chosen = Self { groups: self.groups.clone(), identities, next_id: self.next_id, ..Self::default() };
        each_column!(chosen, self, (column, source) => *column = tabulate(slots.len(), |row| source[slots[row]]));
        chosen
    }

    /// A copy of the bodies that have mass.
    pub(crate) fn massive(&self) -> Self {
        self.select(&(0..self.len()).filter(|&slot| self.mass[slot] > 0.0).collect::<Vec<usize>>())
    }

    /// Empty if it has none.
    pub fn name(&self, slot: usize) -> &str {
        let identity = self.identities.get(&self.id[slot]);
        identity.map_or("", |identity| &identity.name)
    }

    /// The slot of the body with this name or, failing that, this id.
    pub fn find(&self, name: &str) -> Result<usize, String> {
        let named = self.identities.iter().filter(|(_, identity)| !identity.name.is_empty());
        let found = named.clone().find(|(_, identity)| identity.name == name).map(|(&id, _)| id);
        found.or(name.parse().ok()).and_then(|id| self.slot(id)).ok_or_else(|| {
            let hint = suggestion("", name, named.map(|(_, identity)| identity.name.as_str()));
            format!("no body is named {name:?}; {hint}")
        })
    }

    /// The population of the body in `slot`.
    pub fn group_of(&self, slot: usize) -> &Group {
        &self.groups[self.group[slot] as usize]
    }

    /// The id that the next body will get.
    pub fn next_id(&self) -> BodyId {
        self.next_id
    }

    /// Adds a body, and gives its id.
    pub fn push(&mut self, body: Body) -> BodyId {
        let id = self.next_id;
        self.push_as(id, body);
        id
    }

    /// Adds a body that brings its own id. Follow with [`Self::sort_by_id`].
    pub fn push_as(&mut self, id: BodyId, body: Body) {
        let group = self.group_named(&body.group);
        self.next_id = self.next_id.max(id.saturating_add(1));
        self.id.push(id);
        self.mass.push(body.mass);
        self.position.push(body.position);
        self.velocity.push(body.velocity);
        self.radius.push(body.radius);
        self.softening.push(body.softening);
        self.pinned.push(body.pinned);
        self.group.push(group);
        self.identify(id, body);
    }

    fn identify(&mut self, id: BodyId, Body { name, look, material, .. }: Body) {
        match (Identity { name, look, material }) {
            identity if identity == Identity::default() => self.identities.remove(&id),
            identity => self.identities.insert(id, identity),
        };
    }

    /// A copy of the body in `slot`.
    pub fn body(&self, slot: usize) -> Body {
        let Identity { name, look, material } = self.identities.get(&self.id[slot]).cloned().unwrap_or_default();
        Body {
            mass: self.mass[slot],
            position: self.position[slot],
            velocity: self.velocity[slot],
            radius: self.radius[slot],
            softening: self.softening[slot],
            pinned: self.pinned[slot],
            group: self.group_of(slot).name.clone(),
            name,
            look,
            material,
        }
    }

    /// The slot keeps its id and its group.
    pub(crate) fn replace(&mut self, slot: usize, body: Body) {
        (self.mass[slot], self.radius[slot], self.pinned[slot]) = (body.mass, body.radius, body.pinned);
        (self.position[slot], self.velocity[slot]) = (body.position, body.velocity);
        self.softening[slot] = body.softening;
        self.identify(self.id[slot], body);
    }

    pub(crate) fn material(&self, slot: usize) -> Material {
        self.identities.get(&self.id[slot]).map(|identity| identity.material).unwrap_or_default()
    }

    /// Keeps the ids below `next` from being given out.
    pub(crate) fn reserve_ids(&mut self, next: BodyId) {
        self.next_id = self.next_id.max(next);
    }

    /// Adds other bodies with their groups, under new ids.
    pub fn append(&mut self, other: &Self) {
        let first_id = self.next_id;
        let first_group = self.groups.len() as u32;
        let start = self.len();
        each_column!(self, other, (column, source) => column.extend(source));
        self.id[start..].iter_mut().zip(first_id..).for_each(|(id, new)| *id = new);
        self.group[start..].iter_mut().for_each(|group| *group += first_group);
        self.groups.extend_from_slice(&other.groups);
        let moved = |(&id, identity): (&BodyId, &Identity)| Some((first_id + other.slot(id)? as u64, identity.clone()));
        self.identities.extend(other.identities.iter().filter_map(moved));
        self.next_id += other.len() as u64;
    }

    /// Adds another share of the same system, which has the same groups. Follow with [`Self::sort_by_id`].
    pub(crate) fn join(&mut self, mut other: Self) {
        each_column!(self, other, (column, source) => column.extend(source));
        self.identities.append(&mut other.identities);
        self.reserve_ids(other.next_id);
    }

    /// Adds `count` equal bodies at rest at the origin, and lends their positions and velocities.
    pub(crate) fn push_crowd(&mut self, count: usize, mass_each: f64, group: Group) -> (&mut [DVec3], &mut [DVec3]) {
        let start = self.len();
        parallel::reserve(&mut self.id, count);
        self.id.par_extend(rows(count).map(|row| self.next_id + row as u64));
        self.next_id += count as u64;
        lengthen(&mut self.mass, count, mass_each);
        lengthen(&mut self.position, count, DVec3::ZERO);
        lengthen(&mut self.velocity, count, DVec3::ZERO);
        lengthen(&mut self.radius, count, 0.0);
        lengthen(&mut self.softening, count, 0.0);
        lengthen(&mut self.pinned, count, false);
        lengthen(&mut self.group, count, self.groups.len() as u32);
        self.groups.push(group);
        (&mut self.position[start..], &mut self.velocity[start..])
    }

    /// Keeps the slots that `kept` marks.
    pub fn retain(&mut self, kept: &[bool]) {
        let ids = &self.id;
        self.identities.retain(|id, _| ids.binary_search(id).is_ok_and(|slot| kept[slot]));
        each_column!(self, column => {
            let mut flags = kept.iter();
            column.retain(|_| flags.next() == Some(&true));
        });
    }

    /// Restores the order of the ids.
    pub fn sort_by_id(&mut self) {
        if first_where(self.len().saturating_sub(1), |slot| self.id[slot] > self.id[slot + 1]).is_none() {
            return;
        }
        let mut order = tabulate(self.len(), |slot| (self.id[slot], slot));
        order.par_sort_unstable();
        each_column!(self, column => *column = tabulate(order.len(), |row| column[order[row].1]));
    }

    /// The first body that no simulation can hold, and why.
    pub(crate) fn first_flaw(&self) -> Option<(usize, &'static str)> {
        let flaw_of = |slot: usize| {
            let mass = self.mass[slot];
            let radius = self.radius[slot];
            let pinned = self.pinned[slot];
            let material = self.material(slot);
            let softening = self.softening[slot];
            let position = self.position[slot];
            let velocity = self.velocity[slot];
            Body { mass, radius, pinned, material, softening, position, velocity, ..Body::default() }.flaw()
        };
        let slot = first_where(self.len(), |slot| flaw_of(slot).is_some())?;
        Some((slot, flaw_of(slot)?))
    }

    /// The sum of the masses.
    pub fn total_mass(&self) -> f64 {
        sum_over(self.len(), |slot| self.mass[slot])
    }

    /// The slot of the heaviest body, or of the first among equals.
    pub(crate) fn heaviest(&self) -> Option<usize> {
        (0..self.len()).rev().max_by(|&a, &b| self.mass[a].total_cmp(&self.mass[b]))
    }

    /// The mean position if every body is a tracer.
    pub fn centre_of_mass(&self) -> DVec3 {
        self.mean_by_mass(&self.position)
    }

    /// The velocity of the centre of mass.
    pub(crate) fn mean_velocity(&self) -> DVec3 {
        self.mean_by_mass(&self.velocity)
    }

    fn mean_by_mass(&self, vectors: &[DVec3]) -> DVec3 {
        let total = self.total_mass();
        let weight = |mass: f64| match total > 0.0 {
            true => mass / total,
            false => 1.0 / self.len() as f64,
        };
        sum_over(self.len(), |slot| vectors[slot] * weight(self.mass[slot]))
    }

    /// The median of each coordinate, which an escaper cannot drag away.
    pub fn median_position(&self) -> DVec3 {
        DVec3::from_array([0, 1, 2].map(|axis| self.quantile(0.5, |slot| self.position[slot][axis])))
    }

    /// The value that the share `below` of bodies stay under, from an even sample of them.
    pub(crate) fn quantile(&self, below: f64, value: impl Fn(usize) -> f64) -> f64 {
        quantile(below, self.len(), value)
    }

    fn group_named(&mut self, name: &str) -> u32 {
        let is_current = |index: &&u32| self.groups.get(**index as usize).is_some_and(|group| group.name == name);
        if let Some(&index) = self.group_by_name.get(name).filter(is_current) {
            return index;
        }
        let index = self.groups.len() as u32;
        self.groups.push(Group::named(name));
        self.group_by_name.insert(name.to_owned(), index);
        index
    }
}

/// The place of `id` among `ids`, which rise.
pub fn slot_among(ids: &[BodyId], id: BodyId) -> Option<usize> {
    // Ids mostly run on without gaps.
    let guess = id.wrapping_sub(*ids.first()?) as usize;
    if ids.get(guess) == Some(&id) { Some(guess) } else { ids.binary_search(&id).ok() }
}

fn any_above_zero(values: &[f64]) -> bool {
    values.par_chunks(GRAIN).any(|part| part.iter().any(|&value| value > 0.0))
}

/// The value that the share `below` of `count` values stay under, from an even sample of them. Zero if there are none.
pub fn quantile(below: f64, count: usize, value: impl Fn(usize) -> f64) -> f64 {
    const SAMPLE: usize = 20_000;
    // An odd stride does not fall in step with two interleaved populations.
    let mut values: Vec<f64> = (0..count).step_by((count / SAMPLE) | 1).map(value).collect();
    if values.is_empty() {
        return 0.0;
    }
    let rank = ((values.len() as f64 * below) as usize).min(values.len() - 1);
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

impl PartialEq for Bodies {
    fn eq(&self, other: &Self) -> bool {
        (&self.id, &self.mass, &self.radius, &self.pinned) == (&other.id, &other.mass, &other.radius, &other.pinned)
            && (&self.position, &self.velocity, &self.identities)
                == (&other.position, &other.velocity, &other.identities)
            && self.softening == other.softening
            && (0..self.len()).all(|slot| self.group_of(slot) == other.group_of(slot))
    }
}

impl FromIterator<Body> for Bodies {
    fn from_iter<I: IntoIterator<Item = Body>>(listed: I) -> Self {
        let mut bodies = Self::default();
        for body in listed {
            bodies.push(body);
        }
        bodies
    }
}
