//! Force errors, measured on a sample of bodies against exact sums in f64.

use crate::model::{Bodies, BodyId, ExternalField, Result};
use crate::physics::cpu::exact_field;
use crate::physics::distributed::{Mass, exact_fields};
use crate::physics::{Engine, Method, Request, observe_into};
use crate::ranks::Ranks;
use glam::DVec4;
use rand::SeedableRng;

/// Relative errors of acceleration, and of the potential.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ForceError {
    /// Half of the bodies miss by less.
    pub median: f64,
    /// One in a hundred misses by more.
    pub p99: f64,
    /// The largest in the sample.
    pub worst: f64,
    /// The median for the potential.
    pub potential_median: f64,
}

pub struct ExactSample {
    /// In rising order.
    ids: Vec<BodyId>,
    field: Vec<DVec4>,
    /// The external potentials' share of the engine's forces. The errors are of the rest.
    external: Vec<DVec4>,
    ranks: Ranks,
}

impl ExactSample {
    fn slots(bodies: usize, size: usize) -> Vec<usize> {
        let mut random = rand_pcg::Pcg64::seed_from_u64(0);
        let mut slots: Vec<usize> = match bodies <= size {
            true => (0..bodies).collect(),
            false => (0..size).map(|_| rand::Rng::random_range(&mut random, 0..bodies)).collect(),
        };
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    /// `bodies` are this rank's share, and `size` is of all the ranks' samples together.
    pub fn among(ranks: Ranks, bodies: &Bodies, method: &Method, size: usize) -> Result<Self> {
        let slots = Self::slots(bodies.len(), size.div_ceil(ranks.count));
        let field = if ranks.are_several() {
            let mass = |slot: usize| {
                let id = bodies.id[slot];
                let softening = method.softening_of(bodies, slot);
                Mass { id, position: bodies.position[slot], mass: bodies.mass[slot], softening }
            };
            let exact =
                exact_fields(ranks, &Vec::from_iter(slots.iter().copied().map(mass)), (bodies.len(), mass), method.g)?;
            exact.iter().map(|exact| exact.acceleration.extend(exact.potential)).collect()
        } else {
            exact_field(bodies, &slots, method)
        };
        let external = |&slot: &usize| {
            let field = ExternalField::of(&method.potentials, method.g, bodies.position[slot], bodies.velocity[slot]);
            field.acceleration.extend(field.potential)
        };
        Ok(Self {
            external: slots.iter().map(external).collect(),
            ids: slots.into_iter().map(|slot| bodies.id[slot]).collect(),
            field,
            ranks,
        })
    }

    /// Those of `engine`'s forces at `time`. It waits for them.
    pub fn errors(&self, engine: &mut dyn Engine, time: f64) -> Result<ForceError> {
        // Nearly every id is not in the sample, and a bit for each remainder says so at once.
        const REMAINDERS: u64 = 1 << 16;
        let mut is_sampled = vec![false; REMAINDERS as usize];
        self.ids.iter().for_each(|id| is_sampled[(id % REMAINDERS) as usize] = true);
        let row_of = |id: BodyId| is_sampled[(id % REMAINDERS) as usize].then(|| self.ids.binary_search(&id).ok())?;
        let request = Request::Observe { time, forces: true };
        let mut found =
            observe_into(engine, request, (self.ids.len(), row_of), |body| body.acceleration.extend(body.potential))?;
        found.iter_mut().zip(&self.external).for_each(|(field, external)| *field -= *external);
        let found = self.ranks.gather(&found)?;
        let exact = self.ranks.gather(&self.field)?;
        let sorted = |size: fn(DVec4) -> f64| {
            let relative =
                |(found, exact): (&DVec4, &DVec4)| size(*found - *exact) / size(*exact).max(f64::MIN_POSITIVE);
            let mut errors: Vec<f64> = found.iter().zip(&exact).map(relative).map(f64::abs).collect();
            errors.sort_by(f64::total_cmp);
            move |share: f64| errors.get(((errors.len().max(1) - 1) as f64 * share) as usize).copied().unwrap_or(0.0)
        };
        let force = sorted(|field| field.truncate().length());
        let potential = sorted(|field| field.w.abs());
        Ok(ForceError { median: force(0.5), p99: force(0.99), worst: force(1.0), potential_median: potential(0.5) })
    }
}
