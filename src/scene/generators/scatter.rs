//! `[[scatter]]`: balls at random places in a box, with random speeds and sizes.

use super::sampling::{direction, group};
use crate::model::{Bodies, Colour};
use crate::scene::syntax::values::{Count, NotNegative, Range, Vector};
use crate::scene::{Flawed, Setting};
use glam::{DVec2, DVec3};
use rand::Rng;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scatter {
    pub bodies: Count,
    /// Of all its bodies together, shared by volume.
    mass: Option<NotNegative>,
    min: Vector,
    max: Vector,
    speed: Range,
    radius: Range,
    softening: Option<NotNegative>,
    group: Option<String>,
    colour: Option<Colour>,
    trails: usize,
}

impl Scatter {
    /// Each ball gets a cell of a lattice to itself, so none overlap.
    pub(in crate::scene) fn add_to(&self, bodies: &mut Bodies, count: usize, setting: &mut Setting) -> Flawed<()> {
        setting.sampler.alone("a scatter")?;
        let min = self.min.0;
        let size = self.max.0 - self.min.0;
        let dimensions = size.cmpgt(DVec3::ZERO).bitmask().count_ones() as i32;
        if size.min_element() < 0.0 || (dimensions == 0 && self.bodies.0 > 1) {
            return Err("a scatter needs a min, and a max that is above it".to_owned());
        }
        // A point has room for one ball, however the scene is scaled.
        let count = if dimensions == 0 { count.min(1) } else { count };
        let cells = lattice(size, dimensions, count);
        // Other counts fill the same share of the box.
        let scale = (self.bodies.0 as f64 / count as f64).powf(1.0 / f64::from(dimensions.max(1)));
        let cell = size / cells;
        if cell.to_array().iter().any(|&side| side > 0.0 && side < 2.0 * scale * self.radius.high) {
            return Err(format!("{count} bodies of this radius do not fit between min and max"));
        }
        let first = bodies.len();
        let mut random = setting.sampler.stream();
        bodies.push_crowd(count, 1.0, group(self.group.as_deref(), "balls", self.colour, self.trails));
        let chosen = rand::seq::index::sample(&mut random, cells.element_product() as usize, count);
        for (slot, index) in (first..).zip(chosen) {
            let index = index as f64;
            let radius = scale * self.radius.draw(&mut random);
            let corner = DVec3::new(index, index / cells.x, index / (cells.x * cells.y)).floor() % cells;
            let play = (cell - 2.0 * radius).max(DVec3::ZERO) * (DVec3::from_array(random.random()) - 0.5);
            let heading = match setting.planar {
                true => DVec2::from_angle(random.random_range(0.0..std::f64::consts::TAU)).extend(0.0),
                false => direction(&mut random),
            };
            bodies.position[slot] = min + (corner + 0.5) * cell + play;
            bodies.velocity[slot] = heading * self.speed.draw(&mut random);
            bodies.radius[slot] = radius;
            bodies.mass[slot] =
                if self.radius.high > 0.0 { radius.powi(if setting.planar { 2 } else { 3 }) } else { 1.0 };
        }
        let density = self.mass.map_or(1.0, |mass| mass.0) / bodies.mass[first..].iter().sum::<f64>();
        bodies.mass[first..].iter_mut().for_each(|mass| *mass *= density);
        let is_smooth = density > 0.0 && count > 1 && !(setting.collisions && self.radius.high > 0.0);
        // A third of the distance between nearest neighbours.
        let suited = if is_smooth { 0.18 * cell.max_element() } else { 0.0 };
        bodies.softening[first..].fill(setting.softening(self.softening, suited));
        Ok(())
    }
}

/// Cells along each axis: at least `count` in all, and as near cubes as may be.
fn lattice(size: DVec3, dimensions: i32, count: usize) -> DVec3 {
    let mut side = size.max_element() / (count as f64).powf(1.0 / f64::from(dimensions.max(1)));
    loop {
        let cells = (size / side.max(f64::MIN_POSITIVE) + 1e-9).floor().max(DVec3::ONE);
        if cells.element_product() >= count as f64 {
            return cells;
        }
        side *= 0.995;
    }
}
