//! Softening lengths for bodies that came with none, as in a table or another code's snapshot.

use super::neighbours::{KdTree, Neighbour};
use crate::model::parallel::{rows, tabulate};
use crate::model::{Bodies, Collisions, FEW, State, quantile};
use rayon::prelude::*;

/// Up to this many massive bodies are taken for real stars. More are taken for samples of a smooth mass.
pub const MOST_STARS: usize = 20_000;
/// The neighbours that measure the density about a body.
const NEIGHBOURS: usize = 8;
/// A third of the usual distance to the nearest neighbour, as a share of the distance to the last.
const SHARE_OF_REACH: f64 = 0.15;
/// Lengths differ by whole powers of this, since each further one costs the tree time.
const RATIO: f64 = 4.0;

/// Gives the bodies their lengths unless they have them, and says whether that softened any.
pub fn settle_softening(state: &mut State) -> bool {
    let is_open = !state.softening_is_settled && state.settings.softening.is_none();
    if !is_open {
        return false;
    }
    state.softening_is_settled = true;
    let bodies = &mut state.bodies;
    let g = state.settings.gravitational_constant();
    if g == 0.0 || bodies.are_softened() {
        return false;
    }
    let massive: Vec<usize> = rows(bodies.len()).filter(|&slot| bodies.mass[slot] > 0.0).collect();
    // Bodies that collide are real objects, whose size keeps them apart.
    let collide =
        state.settings.collisions != Collisions::None && massive.iter().all(|&slot| bodies.radius[slot] > 0.0);
    if massive.len() <= MOST_STARS || collide || is_dominated(bodies, &massive) {
        return false;
    }
    for (&slot, length) in massive.iter().zip(from_surroundings(bodies, &massive, g)) {
        bodies.softening[slot] = length;
    }
    bodies.are_softened()
}

/// Whether a few bodies hold nearly all the mass, as a star and its planets do.
fn is_dominated(bodies: &Bodies, massive: &[usize]) -> bool {
    let mut masses = tabulate(massive.len(), |rank| bodies.mass[massive[rank]]);
    let heaviest = masses.select_nth_unstable_by(FEW, |a, b| b.total_cmp(a)).0;
    heaviest.iter().sum::<f64>() > 0.9 * bodies.total_mass()
}

#[derive(Clone, Copy)]
struct Surroundings {
    /// The rank of the nearest neighbour among the massive bodies.
    nearest: usize,
    /// The distance of the last neighbour, and the mass of them all.
    reach: f64,
    mass: f64,
}

fn from_surroundings(bodies: &Bodies, massive: &[usize], g: f64) -> Vec<f64> {
    let tree = KdTree::new(massive.len(), |rank| bodies.position[massive[rank]]);
    let seen = tree.describe_all(|nearest: &[Neighbour; NEIGHBOURS]| Surroundings {
        nearest: nearest[0].number,
        reach: nearest[NEIGHBOURS - 1].squared_distance.sqrt(),
        mass: nearest.iter().map(|other| bodies.mass[massive[other.number]]).sum(),
    });
    // Two digits, so that the value printed is the value used.
    let median = SHARE_OF_REACH * quantile(0.5, seen.len(), |rank| seen[rank].reach);
    let median: f64 = format!("{median:.1e}").parse().ok().filter(|length: &f64| length.is_finite()).unwrap_or(0.0);
    let length = |rank: usize| {
        let slot = massive[rank];
        let own = &seen[rank];
        if bodies.mass[slot] > 10.0 * own.mass || median == 0.0 {
            return 0.0;
        }
        // A body far from a crowd is no sample of anything, and takes the length of that crowd's edge.
        let suited = SHARE_OF_REACH * own.reach.min(seen[own.nearest].reach);
        let power = (suited / median).log(RATIO).trunc().clamp(-20.0, 2.0);
        let allowed = allowed_by_partner(bodies, [slot, massive[own.nearest]], own.reach, g);
        median * RATIO.powf(power.min((allowed / median).log(RATIO).floor()))
    };
    tabulate(massive.len(), length)
}

/// The longest length that leaves a bound pair's orbit as it is, to a thousandth. Infinite for any other pair.
fn allowed_by_partner(bodies: &Bodies, [a, b]: [usize; 2], reach: f64, g: f64) -> f64 {
    let apart = bodies.position[b] - bodies.position[a];
    let motion = bodies.velocity[b] - bodies.velocity[a];
    let gm = g * (bodies.mass[a] + bodies.mass[b]);
    let axis = 1.0 / (2.0 / apart.length() - motion.length_squared() / gm);
    let eccentricity = (1.0 - apart.cross(motion).length_squared() / (gm * axis)).max(0.0).sqrt();
    // In a cold start every body falls straight at its neighbour, and the two are no binary.
    let widest = if eccentricity < 0.95 { 0.3 * reach } else { 0.01 * reach };
    match axis > 0.0 && axis < widest {
        true => 0.025 * axis * (1.0 - eccentricity).max(0.05),
        false => f64::INFINITY,
    }
}
