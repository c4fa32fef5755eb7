//! The size of a system, from which units and first steps are chosen.

use super::parallel::rows;
use crate::model::{Bodies, quantile};
use glam::DVec3;
use rayon::prelude::*;

#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    /// The position of the body nearest the median one. The median itself could lie a hair from a body,
    /// and that gap would pass for a distance within the system.
    pub centre: DVec3,
    /// The median distance from it of the bodies that are elsewhere, or zero if none is.
    pub size: f64,
    /// The distance of the farthest body in a sample of them all.
    pub reach: f64,
    /// The median speed of the bodies that move, but at least a millionth of the highest.
    pub speed: f64,
    /// The median speed relative to the median velocity, which is the same in any frame.
    pub dispersion: f64,
}

/// The median and the greatest of the values above zero.
fn median_and_greatest(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let values: Vec<f64> = values.filter(|&value| value > 0.0).collect();
    [0.5, 1.0].map(|below| quantile(below, values.len(), |rank| values[rank]))
}

/// Some tens of thousands of the numbers below `count` at most, evenly spread.
fn sample(count: usize) -> impl Iterator<Item = usize> {
    (0..count).step_by((count / 20_000) | 1)
}

fn sample_of_acting(bodies: &Bodies) -> Vec<usize> {
    if bodies.acting() == bodies.len() {
        return sample(bodies.len()).collect();
    }
    let acting: Vec<usize> = rows(bodies.len()).filter(|&slot| !bodies.is_passive(slot)).collect();
    sample(acting.len()).map(|rank| acting[rank]).collect()
}

impl Extent {
    /// Passive bodies count only where the others give no size, so that adding one changes no other's result.
    pub fn of(bodies: &Bodies) -> Self {
        let all: Vec<usize> = sample(bodies.len()).collect();
        let acting = sample_of_acting(bodies);
        let slots = if acting.is_empty() { &all } else { &acting };
        let median_of = |vectors: &[DVec3]| {
            DVec3::from_array([0, 1, 2].map(|axis| quantile(0.5, slots.len(), |rank| vectors[slots[rank]][axis])))
        };
        let median = median_of(&bodies.position);
        let drift = median_of(&bodies.velocity);
        // The largest component cannot overflow, as a length could.
        let gap = |a: DVec3, b: DVec3| (a - b).abs().max_element();
        let positions = slots.iter().map(|&slot| bodies.position[slot]);
        let centre = positions.min_by(|&a, &b| gap(a, median).total_cmp(&gap(b, median))).unwrap_or_default();
        let distances =
            |slots: &[usize]| median_and_greatest(slots.iter().map(|&slot| gap(bodies.position[slot], centre)));
        let [size, _] = distances(slots);
        let [size_of_all, reach] = distances(&all);
        let [speed, fastest] = median_and_greatest(slots.iter().map(|&slot| gap(bodies.velocity[slot], DVec3::ZERO)));
        let [dispersion, _] = median_and_greatest(slots.iter().map(|&slot| gap(bodies.velocity[slot], drift)));
        let size = if size > 0.0 { size } else { size_of_all };
        Self { centre, size, reach, speed: speed.max(1e-6 * fastest), dispersion }
    }
}
