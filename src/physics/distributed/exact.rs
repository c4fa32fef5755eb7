//! Sums in f64 over the bodies of all ranks, for a few targets.

use crate::model::{BodyId, Result};
use crate::ranks::Ranks;
use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use rayon::prelude::*;

/// They stay in the cache while each target passes over them.
const SOURCES_AT_ONCE: usize = 1 << 12;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Mass {
    pub id: BodyId,
    pub position: DVec3,
    pub mass: f64,
    pub softening: f64,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Exact {
    pub acceleration: DVec3,
    pub potential: f64,
    /// The greatest G (m + m') / r³.
    pub rate: f64,
}

impl Exact {
    fn joined(self, other: Self) -> Self {
        let acceleration = self.acceleration + other.acceleration;
        let potential = self.potential + other.potential;
        Self { acceleration, potential, rate: self.rate.max(other.rate) }
    }

    fn between(target: &Mass, source: &Mass, g: f64) -> Self {
        let offset = source.position - target.position;
        let apart = offset.length_squared();
        let squared = apart + 0.5 * (target.softening.powi(2) + source.softening.powi(2));
        if apart == 0.0 && (squared == 0.0 || source.id == target.id) {
            return Self::default();
        }
        let per_mass = g / (squared * squared.sqrt());
        let pull = source.mass * per_mass;
        let rate = if apart > 0.0 { (source.mass + target.mass) * per_mass } else { 0.0 };
        Self { acceleration: offset * pull, potential: -pull * squared, rate }
    }
}

/// The field at each of this rank's `targets`. Its own bodies are `source` of `0..count`.
pub fn exact_fields(
    ranks: Ranks,
    targets: &[Mass],
    (count, source): (usize, impl Fn(usize) -> Mass),
    g: f64,
) -> Result<Vec<Exact>> {
    let all = ranks.exchange_apart(&vec![targets; ranks.count])?;
    let mut sums: Vec<Vec<Exact>> = all.iter().map(|targets| vec![Exact::default(); targets.len()]).collect();
    for start in (0..count).step_by(SOURCES_AT_ONCE) {
        let sources: Vec<Mass> =
            (start..count.min(start + SOURCES_AT_ONCE)).map(&source).filter(|body| body.mass > 0.0).collect();
        let pairs = sums.par_iter_mut().zip(&all).flat_map(|(sums, targets)| sums.par_iter_mut().zip(targets));
        pairs.for_each(|(sum, target)| {
            *sum = sources.iter().fold(*sum, |sum, source| sum.joined(Exact::between(target, source, g)))
        });
    }
    let parts = ranks.exchange_apart(&sums)?;
    Ok((0..targets.len())
        .map(|index| parts.iter().map(|part| part[index]).fold(Exact::default(), Exact::joined))
        .collect())
}
