//! Softening on the device. The tree keeps bodies of different lengths in different cells, since one expansion can
//! have only one length. They are sorted into a few *classes* for that.

use super::CodeUnits;
use super::blocks::Params;
use crate::model::Bodies;
use crate::model::parallel::GRAIN;
use crate::physics::Method;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// Its inverse cube, times the total mass, is the largest that fits an f32.
pub const LEAST_SQUARE: f32 = 1e-25;
const CLASSES: usize = 8;
/// Out to this many softening lengths, f32 resolves a 500th of one.
const NARROW_LENGTHS: f32 = 32_768.0;
/// Half of a doubling, in the bits of an f32.
const HALF_OCTAVE: u32 = 1 << (f32::MANTISSA_DIGITS - 2);

/// `length` is in code units.
pub fn half_square(length: f64) -> f32 {
    0.5 * (length.powi(2) as f32).clamp(LEAST_SQUARE, 1e37)
}

impl Params {
    /// These, with all that follows from the softening.
    pub fn softened(self, bodies: &Bodies, method: &Method, units: &CodeUnits) -> Self {
        let own_lengths = if method.own_softening { &bodies.softening[..] } else { &[] };
        let [a, b, c, d, e, f, g] = class_edges(own_lengths, |length| half_square(length / units.length));
        let softening = (method.softening / units.length) as f32;
        Self {
            lower_class_edges: [a, b, c, d],
            upper_class_edges: [e, f, g, f32::MAX],
            softening,
            softening_squared: softening.powi(2).max(LEAST_SQUARE),
            narrow_reach: if method.own_softening { 0.0 } else { NARROW_LENGTHS * softening },
            ..self
        }
    }
}

/// The values at which the classes part. Up to 8 different half squares get a class each. More are binned by factors
/// of 2, and each bin goes with the nearest of the fullest. The tree's accuracy does not depend on the classes.
fn class_edges(lengths: &[f64], half_square: impl Fn(f64) -> f32 + Sync) -> [f32; CLASSES - 1] {
    type Tally = BTreeMap<u32, usize>;
    // `None` if all the bits are kept, and there are too many values.
    let tally = |kept_bits: u32| {
        let add = |mut counts: Tally, (bits, count): (u32, usize)| {
            *counts.entry(bits & kept_bits).or_default() += count;
            (kept_bits != u32::MAX || counts.len() <= CLASSES).then_some(counts)
        };
        let of_run = |run: &[f64]| (half_square(run[0]).to_bits(), run.len());
        let of_part = |part: &[f64]| part.chunk_by(f64::eq).map(of_run).try_fold(Tally::new(), add);
        lengths.par_chunks(GRAIN).map(of_part).try_reduce(Tally::new, |a, b| b.into_iter().try_fold(a, add))
    };
    let exponent = f32::INFINITY.to_bits();
    let mut bins: Vec<(u32, usize)> = tally(u32::MAX).or_else(|| tally(exponent)).into_iter().flatten().collect();
    bins.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    bins.truncate(CLASSES);
    bins.sort_unstable();
    // Positive floats order like their bits, and the mean of the bits is near the geometric mean.
    let edge = |pair: &[(u32, usize)]| (pair[0].0 + (pair[1].0 - pair[0].0).div_ceil(2) + HALF_OCTAVE).min(pair[1].0);
    let mut edges = bins.windows(2).map(edge).map(f32::from_bits);
    std::array::from_fn(|_| edges.next().unwrap_or(f32::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{Rng, SeedableRng};

    #[test]
    fn a_few_lengths_get_a_class_each() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        for count in (1..=8).cycle().take(400) {
            let mut values: Vec<f32> = (0..count).map(|_| half_square(random.random::<f64>().powi(9))).collect();
            values.sort_by(f32::total_cmp);
            values.dedup();
            let edges =
                class_edges(&Vec::from_iter(values.iter().map(|&value| f64::from(value))), |value| value as f32);
            for (rank, value) in values.iter().enumerate() {
                assert_eq!(edges.iter().filter(|&edge| edge <= value).count(), rank);
            }
        }
    }
}
