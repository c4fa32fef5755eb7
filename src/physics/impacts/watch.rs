//! Which bodies a review looks at, and which of their pairs. Among the heaviest that is every pair. Those with a lighter
//! body come from a sweep, so that the cost grows with the count and not with its square.

use super::debris::MASS_RANGE;
use super::{DEBRIS, ROCHE_FACTOR};
use crate::model::{Bodies, FEW};
use crate::physics::cpu::{Path, meetings};
use glam::DVec3;
use rayon::prelude::*;

/// Debris that has gathered into this many times its heaviest fragment can break again.
const REGROWN: f64 = 10.0;
/// No distance may halve between two reviews, so no pull grows more than this.
pub const PULL_GROWTH: f64 = 4.0;
/// A lighter body may move or fall by this share of its distance from the mass that pulls it hardest.
const FREE_MOVE: f64 = 0.25;

pub struct Watch<'a> {
    bodies: &'a Bodies,
    g: f64,
    /// The bodies that are not mere fragments, heaviest first. A *rank* is a place in this list.
    pub slots: Vec<usize>,
    /// By rank: the acceleration from the heaviest, and for how long it holds within [`PULL_GROWTH`].
    pub pulls: Vec<(DVec3, f64)>,
    pub fragments: usize,
}

impl<'a> Watch<'a> {
    pub fn new(bodies: &'a Bodies, g: f64) -> Self {
        // The lightest fragment of each group, or zero if it is not of debris.
        let mut lightest =
            Vec::from_iter(bodies.groups.iter().map(|group| if group.name == DEBRIS { f64::INFINITY } else { 0.0 }));
        for (&group, &mass) in bodies.group.iter().zip(&bodies.mass) {
            lightest[group as usize] = mass.min(lightest[group as usize]);
        }
        let least = |slot: usize| lightest[bodies.group[slot] as usize];
        let can_break = |&slot: &usize| bodies.mass[slot] > REGROWN * MASS_RANGE * least(slot);
        let mut slots = Vec::from_iter((0..bodies.len()).filter(can_break));
        slots.sort_by(|&a, &b| bodies.mass[b].total_cmp(&bodies.mass[a]));
        let fragments = (0..bodies.len()).filter(|&slot| least(slot) > 0.0).count();
        let mut watch = Self { bodies, g, slots, pulls: Vec::new(), fragments };
        watch.pulls = watch.slots.par_iter().with_min_len(FEW).map(|&slot| watch.pull_on(slot)).collect();
        watch
    }

    fn heaviest(&self) -> &[usize] {
        &self.slots[..self.slots.len().min(FEW)]
    }

    pub fn pull(&self, from: usize, on: usize) -> DVec3 {
        let offset = self.bodies.position[from] - self.bodies.position[on];
        let size = self.g * self.bodies.mass[from] / offset.length_squared().max(f64::MIN_POSITIVE);
        offset.normalize_or_zero() * size.min(f64::MAX)
    }

    fn pull_on(&self, on: usize) -> (DVec3, f64) {
        let bodies = self.bodies;
        let mut sum = DVec3::ZERO;
        let mut hardest = (0.0, on);
        for &from in self.heaviest() {
            let pull = self.pull(from, on);
            sum += pull;
            hardest = if pull.length_squared() > hardest.0 { (pull.length_squared(), from) } else { hardest };
        }
        let size = hardest.0.sqrt();
        let ruler = hardest.1;
        let room = FREE_MOVE * bodies.position[on].distance(bodies.position[ruler]);
        let by_moving = room / bodies.velocity[on].distance(bodies.velocity[ruler]);
        let by_falling = (2.0 * room / (PULL_GROWTH * size)).sqrt();
        (if bodies.pinned[on] { DVec3::ZERO } else { sum }, by_moving.min(by_falling))
    }

    /// By rank, the heavier first.
    pub fn heavy_pairs(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        (0..self.heaviest().len()).flat_map(|lighter| (0..lighter).map(move |heavier| [heavier, lighter]))
    }

    /// Shortens `span` to what the lighter bodies allow, and gives their pairs that may touch or tear within it.
    pub fn light_pairs(&self, span: &mut f64, touching: f64) -> Vec<[usize; 2]> {
        let Some(light) = self.pulls.get(FEW..).filter(|light| !light.is_empty()) else { return Vec::new() };
        *span = light.iter().map(|&(_, holds_for)| holds_for).fold(*span, f64::min);
        let bodies = self.bodies;
        let span = *span;
        let fluffiness = |&slot: &usize| bodies.radius[slot] / bodies.mass[slot].cbrt();
        let most_fluffy = self.slots.iter().map(fluffiness).fold(0.0, f64::max);
        let tube = |(&slot, &(acceleration, _)): (&usize, &(DVec3, f64))| {
            let mass = bodies.mass[slot];
            let tides = ROCHE_FACTOR * most_fluffy * mass.cbrt();
            let bend = 0.5 * PULL_GROWTH * acceleration.length() * span * span;
            // From beyond this, its own pull draws another in by under an eighth of the way.
            let focus = (PULL_GROWTH * self.g * mass * span * span).cbrt();
            let radius = tides.max(touching * bodies.radius[slot]) + bend + focus;
            Path { start: bodies.position[slot], velocity: bodies.velocity[slot], from: 0.0, until: span, radius }
        };
        let tubes: Vec<Path> = self.slots.iter().zip(&self.pulls).map(tube).collect();
        let mut pairs = Vec::new();
        meetings(&tubes, |heavier, lighter, _| pairs.extend((lighter >= FEW).then_some([heavier, lighter])));
        pairs.sort_unstable();
        pairs
    }
}
