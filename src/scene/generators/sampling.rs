//! Seeded sampling that gives the same bodies on any number of threads.

use crate::model::parallel::{self, GRAIN};
use crate::model::{Bodies, BodyId, Colour, Group};
use crate::ranks::Ranks;
use crate::scene::Flawed;
use glam::{DQuat, DVec3};
use rand::{Rng, SeedableRng};
use rand_distr::{StandardNormal, UnitSphere};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use std::ops::Range;

/// Bodies drawn from one stream of random numbers.
const CHUNK: usize = 4096;

/// The fractions of the golden ratio, √2 and √3 in 64 bits, whose multiples make a Kronecker sequence.
const EVEN_STEPS: [u64; 3] = [0x9e37_79b9_7f4a_7c15, 0x6a09_e667_f3bc_c909, 0xbb67_ae85_84ca_a73b];

pub struct Sampler {
    seeds: Pcg64,
    /// Each draws its share of every crowd.
    ranks: Ranks,
    /// The ids of those crowds. Until a scene is built, every rank has all the other bodies.
    drawn: Vec<Range<BodyId>>,
}

/// Where a population goes.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub position: DVec3,
    pub velocity: DVec3,
    pub turn: DQuat,
}

impl Placement {
    pub fn upright(position: DVec3, velocity: DVec3) -> Self {
        let turn = DQuat::IDENTITY;
        Self { position, velocity, turn }
    }
}

pub struct Crowd {
    pub count: usize,
    pub mass: f64,
    pub softening: f64,
    pub group: Group,
    pub placement: Placement,
    /// Takes out the net motion that chance leaves, so that it goes where it is sent.
    pub steadied: bool,
}

impl Sampler {
    pub fn new(seed: u64, ranks: Ranks) -> Self {
        Self { seeds: Pcg64::seed_from_u64(seed), ranks, drawn: Vec::new() }
    }

    /// Whether only one of several ranks has this body.
    pub fn is_shared_out(&self, id: BodyId) -> bool {
        self.ranks.are_several() && self.drawn.iter().any(|ids| ids.contains(&id))
    }

    /// Refuses `what` among several ranks.
    pub fn alone(&self, what: &str) -> Flawed<()> {
        let cause =
            format!("{what} cannot be drawn by several ranks; `holmberg convert` makes a snapshot that they can read");
        if self.ranks.are_several() { Err(cause) } else { Ok(()) }
    }

    /// Deals out the bodies that every rank has.
    pub fn keep_own(&self, bodies: &mut Bodies) {
        let is_own = |&id: &BodyId| self.is_shared_out(id) || id % self.ranks.count as u64 == self.ranks.own as u64;
        if self.ranks.are_several() {
            bodies.retain(&bodies.id.iter().map(is_own).collect::<Vec<bool>>());
        }
    }

    /// Random numbers for a generator that draws in one thread.
    pub fn stream(&mut self) -> Pcg64 {
        Pcg64::seed_from_u64(self.seeds.random())
    }

    /// `draw` gives a position and a velocity about the origin.
    pub fn add(&mut self, bodies: &mut Bodies, crowd: Crowd, draw: impl Fn(&mut Pcg64) -> (DVec3, DVec3) + Sync) {
        self.add_evenly(bodies, crowd, |random, _| draw(random));
    }

    /// A quiet start: `draw` also gets three numbers from 0 to 1 that cover their cube evenly, not at random.
    /// Shells then hold the mass and the energy that the model gives them, and do not ring or swell to find it.
    pub fn add_evenly(
        &mut self,
        bodies: &mut Bodies,
        crowd: Crowd,
        draw: impl Fn(&mut Pcg64, [f64; 3]) -> (DVec3, DVec3) + Sync,
    ) {
        let (seed, placement): (u64, _) = (self.seeds.random(), crowd.placement);
        let offsets: [u64; 3] = Pcg64::seed_from_u64(!seed).random();
        let even = |index: u64| {
            [0, 1, 2].map(|axis| {
                (EVEN_STEPS[axis].wrapping_mul(index).wrapping_add(offsets[axis]) >> 11) as f64 / (1u64 << 53) as f64
            })
        };
        let first = bodies.len();
        let own = self.ranks.share(crowd.count);
        let ids = bodies.next_id()..bodies.next_id() + crowd.count as u64;
        bodies.reserve_ids(ids.start + own.start as u64);
        let (positions, velocities) = bodies.push_crowd(own.len(), crowd.mass / crowd.count as f64, crowd.group);
        // A share may start within a chunk, which is then drawn by two ranks and summed by the one that has its start.
        let fill = |start: usize, positions: &mut [DVec3], velocities: &mut [DVec3]| {
            let chunk = start / CHUNK;
            let mut sum = DVec3::ZERO;
            let mut random = Pcg64::seed_from_u64(seed.wrapping_add(chunk as u64));
            for index in chunk * CHUNK..crowd.count.min((chunk + 1) * CHUNK) {
                let (x, v) = draw(&mut random, even(index as u64));
                sum += placement.turn * v;
                if let Some(slot) = index.checked_sub(start).filter(|&slot| slot < positions.len()) {
                    (positions[slot], velocities[slot]) = (placement.position + placement.turn * x, placement.turn * v);
                }
            }
            sum
        };
        let head = (own.start.next_multiple_of(CHUNK) - own.start).min(own.len());
        if head > 0 {
            fill(own.start, &mut positions[..head], &mut velocities[..head]);
        }
        let chunks = positions[head..].par_chunks_mut(CHUNK).zip(velocities[head..].par_chunks_mut(CHUNK)).enumerate();
        let sums: Vec<DVec3> = chunks.map(|(chunk, (x, v))| fill(own.start + head + chunk * CHUNK, x, v)).collect();
        // If another rank has failed, the next call among them says so again.
        let drift = match crowd.steadied {
            true => self.ranks.gather(&sums).unwrap_or_default().iter().sum::<DVec3>() / crowd.count as f64,
            false => DVec3::ZERO,
        };
        velocities.par_iter_mut().with_min_len(GRAIN).for_each(|velocity| *velocity += placement.velocity - drift);
        parallel::fill(&mut bodies.softening[first..], crowd.softening);
        bodies.reserve_ids(ids.end);
        self.drawn.push(ids);
    }
}

pub fn group(name: Option<&str>, usual_name: &str, colour: Option<Colour>, trails: usize) -> Group {
    let usual = Group::named(name.unwrap_or(usual_name));
    let colour = colour.unwrap_or(usual.colour);
    Group { colour, trails, ..usual }
}

pub fn direction(random: &mut Pcg64) -> DVec3 {
    DVec3::from_array(random.sample(UnitSphere))
}

pub fn normal(random: &mut Pcg64) -> f64 {
    random.sample(StandardNormal)
}

/// Shares `total` in proportion to `weights`, giving each at least one.
pub fn apportion(total: usize, weights: &[f64]) -> Flawed<Vec<usize>> {
    if total < weights.len() {
        return Err(format!("{total} bodies are too few for {} populations", weights.len()));
    }
    let mut left = total;
    let mut weight_left = weights.iter().sum::<f64>();
    let share = |(index, weight): (usize, &f64)| {
        let fair = (left as f64 * weight / weight_left).round() as usize;
        let count = fair.clamp(1, left - (weights.len() - 1 - index));
        (left, weight_left) = (left - count, weight_left - weight);
        count
    };
    Ok(weights.iter().enumerate().map(share).collect())
}

/// `ys` at `x`, for rising `xs`, held level beyond both ends.
pub fn interpolate(xs: &[f64], ys: &[f64], x: f64) -> f64 {
    let above = xs.partition_point(|&known| known <= x).clamp(1, xs.len() - 1);
    let share = (x - xs[above - 1]) / (xs[above] - xs[above - 1]).max(f64::MIN_POSITIVE);
    ys[above - 1] + share.clamp(0.0, 1.0) * (ys[above] - ys[above - 1])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_add_up_and_none_is_empty() {
        let mut random = Pcg64::seed_from_u64(1);
        for _ in 0..1000 {
            let weights: Vec<f64> =
                (0..random.random_range(1..6)).map(|_| random.random_range(1..1000).into()).collect();
            let total = random.random_range(weights.len()..3000);
            let shares = apportion(total, &weights).unwrap();
            assert_eq!(shares.iter().sum::<usize>(), total);
            assert!(!shares.contains(&0));
            let written: Vec<usize> = weights.iter().map(|&weight| weight as usize).collect();
            assert_eq!(apportion(written.iter().sum(), &weights).unwrap(), written);
        }
    }
}
