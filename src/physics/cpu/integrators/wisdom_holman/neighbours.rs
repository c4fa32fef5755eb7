//! The pairs of planets that are in an encounter, or may be by the end of the next step.

use super::planet::Planet;
use crate::physics::cpu::contacts::{Sphere, Spheres};
use pulp::Arch;
use rayon::prelude::*;
use std::ops::Range;

/// A pair that is near at the end of a step is within reach + 2 v dt at its start. The search's own slack makes up the rest.
const STEPS_AHEAD: f64 = 1.5;
/// Planets that one task takes.
const CHUNK: usize = 64;
/// Below this many planets, waking threads costs more than it saves.
const THREADED_COUNT: usize = 500;

#[derive(Clone, Default)]
pub struct Neighbours {
    /// In rising order.
    pub pairs: Vec<[usize; 2]>,
    spheres: Spheres,
}

impl Neighbours {
    pub fn search(&mut self, bodies: &[Planet], dt: f64) {
        self.spheres.clear();
        for &Planet { position, velocity, reach, .. } in bodies {
            self.spheres.push(Sphere { position, velocity, radius: reach });
        }
        let spheres = &self.spheres;
        let count = bodies.len();
        let arch = Arch::new();
        let search = |planets: Range<usize>, pairs: &mut Vec<[usize; 2]>| {
            arch.dispatch(
                #[inline(always)]
                || {
                    for own in planets {
                        spheres
                            .visit_near(&spheres.get(own), STEPS_AHEAD * dt, own + 1, |other| pairs.push([own, other]));
                    }
                },
            )
        };
        self.pairs.clear();
        if count < THREADED_COUNT {
            return search(0..count, &mut self.pairs);
        }
        let chunk = |first: usize| {
            let mut pairs = Vec::new();
            search(first..count.min(first + CHUNK), &mut pairs);
            pairs
        };
        self.pairs.par_extend((0..count).into_par_iter().step_by(CHUNK).flat_map_iter(chunk));
    }
}
