//! Cuts the tree's curve into a domain for each rank.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use serde::{Deserialize, Serialize};

const DIGITS: u32 = 27;
/// Signs, exponent and digits.
pub const KEY_BITS: u32 = 3 + 8 + 3 * DIGITS;
/// Keys that agree above this bit lie in one of the seven cubes of a shell's octant.
pub const CUBE_BIT: u32 = 3 * (DIGITS - 1);
/// Runs that a rank's bodies are summed into, for choosing the cuts.
const SAMPLES: f64 = 1024.0;

/// The floating key of `shaders/physics/tree/key.wgsl`, for a position in code units.
pub fn key(position: DVec3) -> u128 {
    /// Puts two zeros above each of 14 bits.
    fn spread(bits: u64) -> u128 {
        let steps = [
            (16, 0x1f_0000_ff00_00ff),
            (8, 0x100f_00f0_0f00_f00f),
            (4, 0x10c3_0c30_c30c_30c3),
            (2, 0x1249_2492_4924_9249),
        ];
        steps.into_iter().fold(bits, |bits, (shift, mask)| (bits | bits << shift) & mask).into()
    }
    let exponent = ((position.abs().max_element().to_bits() >> 52) as i64 - 1023 + 127).clamp(40, 254);
    let scale = f64::from_bits((1023 + 126 + i64::from(DIGITS) - exponent).unsigned_abs() << 52);
    let [x, y, z] = position.abs().to_array().map(|size| {
        let digits = ((size * scale) as u64).min((1 << DIGITS) - 1);
        spread(digits >> 14) << 42 | spread(digits & 0x3fff)
    });
    let signs = position.cmplt(DVec3::ZERO).bitmask().reverse_bits() >> 29;
    u128::from(signs << 8 | exponent as u32) << (3 * DIGITS) | x << 2 | y << 1 | z
}

/// A key in two words, high first, which order as it does.
fn words(key: u128) -> [u64; 2] {
    [(key >> 64) as u64, key as u64]
}

/// A run of bodies along the curve, by its last key.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Sample {
    key: [u64; 2],
    weight: f64,
}

/// The last key of each domain but the last.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Domains(Vec<[u64; 2]>);

impl Domains {
    /// Sums bodies that are in the curve's order into runs of about equal weight.
    pub fn samples(weights: impl ExactSizeIterator<Item = f64> + Clone, key: impl Fn(usize) -> u128) -> Vec<Sample> {
        let enough = weights.clone().sum::<f64>() / SAMPLES;
        let count = weights.len();
        let mut run = 0.0;
        let sample = |(slot, weight): (usize, f64)| {
            run += weight;
            (run >= enough || slot + 1 == count)
                .then(|| Sample { key: words(key(slot)), weight: std::mem::take(&mut run) })
        };
        weights.enumerate().filter_map(sample).collect()
    }

    /// `count` domains of equal weight.
    pub fn even(mut samples: Vec<Sample>, count: usize) -> Self {
        samples.sort_by_key(|sample| sample.key);
        let each = samples.iter().map(|sample| sample.weight).sum::<f64>() / count as f64;
        let mut passed = 0.0;
        let mut ends = Vec::new();
        for sample in samples {
            passed += sample.weight;
            ends.resize(ends.len().max((passed / each + 1e-9) as usize).min(count - 1), sample.key);
        }
        ends.resize(count - 1, [u64::MAX; 2]);
        Self(ends)
    }

    pub fn count(&self) -> usize {
        self.0.len() + 1
    }

    pub fn owner(&self, key: u128) -> usize {
        self.0.partition_point(|&end| end < words(key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::Rng;

    fn place(random: &mut impl Rng) -> DVec3 {
        (DVec3::from_array(random.random()) - 0.5) * 10f64.powf(random.random_range(-6.0..6.0))
    }

    #[test]
    fn keys_share_a_prefix_as_long_as_their_places_share_a_cube() {
        let mut random = crate::tests::common::random(1);
        for _ in 0..20_000 {
            let a = place(&mut random);
            let b = a * (1.0 + DVec3::from_array(random.random()) * 10f64.powf(random.random_range(-9.0..0.0)));
            let shell = |at: DVec3| at.abs().max_element().log2().floor();
            for digits in 1..=DIGITS {
                let cube = |at: DVec3| (shell(at), (at.abs() / (shell(at) + 1.0 - f64::from(digits)).exp2()).floor());
                assert_eq!((key(a) ^ key(b)) >> (3 * (DIGITS - digits)) == 0, cube(a) == cube(b), "{a} {b} {digits}");
            }
            assert!(key(a) >> KEY_BITS == 0 && key(a) != key(a * DVec3::new(1.0, -1.0, 1.0)));
        }
    }

    #[test]
    fn domains_weigh_the_same_wherever_the_bodies_were() {
        let mut random = crate::tests::common::random(2);
        for count in [1, 2, 3, 7] {
            let mut shares: Vec<Vec<(u128, f64)>> = (0..count)
                .map(|rank| (0..3000 * rank + 2000).map(|_| (key(place(&mut random)), random.random())).collect())
                .collect();
            shares.iter_mut().for_each(|share| share.sort_by_key(|body| body.0));
            let samples =
                shares.iter().flat_map(|share| Domains::samples(share.iter().map(|body| body.1), |slot| share[slot].0));
            let (domains, mut weights) = (Domains::even(samples.collect(), count), vec![0.0; count]);
            shares.concat().into_iter().for_each(|(key, weight)| weights[domains.owner(key)] += weight);
            let mean = weights.iter().sum::<f64>() / count as f64;
            assert!(weights.iter().all(|weight| (weight / mean - 1.0).abs() < 0.01), "{weights:?}");
        }
    }
}
