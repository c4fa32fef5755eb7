//! Force errors, measured on a sample of bodies against exact sums in f64.

use crate::model::Bodies;
use crate::physics::Method;
use crate::physics::cpu::exact_field;
use glam::DVec4;
use rand::SeedableRng;

/// Relative errors of acceleration, and of the potential.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ForceError {
    pub median: f64,
    pub p99: f64,
    pub worst: f64,
    pub potential_median: f64,
}

pub struct ExactSample {
    /// In rising order.
    pub slots: Vec<usize>,
    field: Vec<DVec4>,
}

impl ExactSample {
    pub fn slots(bodies: usize, size: usize) -> Vec<usize> {
        let mut random = rand_pcg::Pcg64::seed_from_u64(0);
        let mut slots: Vec<usize> = match bodies <= size {
            true => (0..bodies).collect(),
            false => (0..size).map(|_| rand::Rng::random_range(&mut random, 0..bodies)).collect(),
        };
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    pub fn new(bodies: &Bodies, method: &Method, slots: Vec<usize>) -> Self {
        let field = exact_field(bodies, &slots, method.g, method.softening);
        Self { slots, field }
    }

    /// `found` holds the acceleration and potential of each of the sample's slots.
    pub fn errors(&self, found: &[DVec4]) -> ForceError {
        let sorted = |size: fn(DVec4) -> f64| {
            let relative =
                |(found, exact): (&DVec4, &DVec4)| size(*found - *exact) / size(*exact).max(f64::MIN_POSITIVE);
            let mut errors: Vec<f64> = found.iter().zip(&self.field).map(relative).map(f64::abs).collect();
            errors.sort_by(f64::total_cmp);
            move |share: f64| errors.get(((errors.len().max(1) - 1) as f64 * share) as usize).copied().unwrap_or(0.0)
        };
        let (force, potential) = (sorted(|field| field.truncate().length()), sorted(|field| field.w.abs()));
        ForceError { median: force(0.5), p99: force(0.99), worst: force(1.0), potential_median: potential(0.5) }
    }
}
