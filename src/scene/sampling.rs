//! Seeded sampling that gives the same bodies on any number of threads.

use super::Flawed;
use crate::model::{Bodies, Colour, Group};
use glam::{DQuat, DVec3};
use rand::{Rng, SeedableRng};
use rand_distr::{StandardNormal, UnitSphere};
use rand_pcg::Pcg64;
use rayon::prelude::*;

/// Bodies drawn from one stream of random numbers.
const CHUNK: usize = 4096;

/// The fractions of the golden ratio, √2 and √3 in 64 bits, whose multiples make a Kronecker sequence.
const EVEN_STEPS: [u64; 3] = [0x9e37_79b9_7f4a_7c15, 0x6a09_e667_f3bc_c909, 0xbb67_ae85_84ca_a73b];

pub struct Sampler {
    seeds: Pcg64,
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
    pub fn new(seed: u64) -> Self {
        let seeds = Pcg64::seed_from_u64(seed);
        Self { seeds }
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
        let (positions, velocities) = bodies.push_crowd(crowd.count, crowd.mass / crowd.count as f64, crowd.group);
        let chunks = positions.par_chunks_mut(CHUNK).zip(velocities.par_chunks_mut(CHUNK));
        chunks.enumerate().for_each(|(chunk, (positions, velocities))| {
            let mut random = Pcg64::seed_from_u64(seed.wrapping_add(chunk as u64));
            for (index, (position, velocity)) in (chunk * CHUNK..).zip(positions.iter_mut().zip(velocities)) {
                let (x, v) = draw(&mut random, even(index as u64));
                (*position, *velocity) = (placement.position + placement.turn * x, placement.turn * v);
            }
        });
        let drift = match crowd.steadied {
            true => velocities.iter().sum::<DVec3>() / crowd.count as f64,
            false => DVec3::ZERO,
        };
        velocities.iter_mut().for_each(|velocity| *velocity += placement.velocity - drift);
        bodies.softening[first..].fill(crowd.softening);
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
    let (mut left, mut weight_left) = (total, weights.iter().sum::<f64>());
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
