//! Which body another one goes round, by Hill spheres (Murray & Dermott 1999, section 3.13).

use crate::model::Bodies;
use glam::DVec3;

/// A body's primary is among this many whose tides on it are the strongest, or is the heaviest of all.
const CANDIDATES: usize = 64;

impl Bodies {
    /// The slot of the body, as heavy or heavier, with the smallest Hill sphere that holds the one in `slot`.
    /// That of a body with most of the mass has no bound. `outer_tide` gives M / r³ of any outside field at a place.
    pub(crate) fn primary(&self, slot: usize, outer_tide: impl Fn(DVec3) -> f64) -> Option<usize> {
        let tide =
            |source: usize, on: usize| self.mass[source] / self.position[source].distance(self.position[on]).powi(3);
        let others = || (0..self.len()).filter(|&other| other != slot && self.mass[other] > 0.0);
        let mut candidates: Vec<usize> = others().filter(|&other| self.mass[other] >= self.mass[slot]).collect();
        let heaviest = candidates.iter().copied().rev().max_by(|&a, &b| self.mass[a].total_cmp(&self.mass[b]))?;
        if candidates.len() > CANDIDATES {
            candidates.select_nth_unstable_by(CANDIDATES, |&a, &b| tide(b, slot).total_cmp(&tide(a, slot)));
            candidates.truncate(CANDIDATES);
            candidates.push(heaviest);
        }
        let half_of_all = 0.5 * self.total_mass();
        // The cube of the Hill radius, m / (3 × the strongest tide), if that sphere holds the body.
        let holding_sphere = |candidate: usize| {
            let mass = self.mass[candidate];
            if mass > half_of_all {
                return Some(f64::INFINITY);
            }
            // A planet's own moons do not bound its sphere.
            let rivals =
                others().filter(|&other| other != candidate && (self.mass[other] >= mass || candidate == heaviest));
            let mut tides = rivals.map(|rival| tide(rival, candidate)).chain([outer_tide(self.position[candidate])]);
            let limit = tide(candidate, slot) / 3.0;
            let strongest = tides.try_fold(0.0, |strongest: f64, tide| (tide < limit).then(|| strongest.max(tide)))?;
            Some(mass / (3.0 * strongest))
        };
        let holders = candidates.into_iter().filter_map(|candidate| Some((holding_sphere(candidate)?, candidate)));
        holders.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
    }
}
