//! Each point's nearest neighbours, by a k-d tree (Friedman, Bentley & Finkel 1977). It is built on all cores, and the
//! points are looked up in its own order, which keeps the search within the cache.

use crate::model::parallel::{GRAIN, Scatter, rows, tabulate, zeros};
use glam::DVec3;
use rayon::prelude::*;

const LEAF: usize = 16;
/// The points whose extent chooses the axis of a split.
const SAMPLED: usize = 32;

#[derive(Clone, Copy)]
struct Point {
    position: DVec3,
    number: u32,
    /// In the middle point of a node, the axis that the node is split along. That point is in neither half.
    axis: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    pub squared_distance: f64,
    pub number: usize,
}

pub struct KdTree(Vec<Point>);

fn split(points: &mut [Point]) {
    let count = points.len();
    if count <= LEAF {
        return;
    }
    let sample = points.iter().step_by(count.div_ceil(SAMPLED)).map(|point| point.position);
    let extent = sample.clone().fold(DVec3::MIN, DVec3::max) - sample.fold(DVec3::MAX, DVec3::min);
    let axis = extent.max_position();
    let (below, middle, above) =
        points.select_nth_unstable_by(count / 2, |a, b| a.position[axis].total_cmp(&b.position[axis]));
    middle.axis = axis as u32;
    if count > GRAIN {
        rayon::join(|| split(below), || split(above));
    } else {
        split(below);
        split(above);
    }
}

/// Puts `other` among the `nearest` to `own`, if it belongs there.
fn consider<const K: usize>(own: &Point, other: &Point, nearest: &mut [Neighbour; K]) {
    let squared_distance = own.position.distance_squared(other.position);
    if squared_distance < nearest[K - 1].squared_distance && other.number != own.number {
        let mut place = K - 1;
        while place > 0 && nearest[place - 1].squared_distance > squared_distance {
            nearest[place] = nearest[place - 1];
            place -= 1;
        }
        nearest[place] = Neighbour { squared_distance, number: other.number as usize };
    }
}

fn search<const K: usize>(points: &[Point], own: &Point, nearest: &mut [Neighbour; K]) {
    if points.len() <= LEAF {
        return points.iter().for_each(|other| consider(own, other, nearest));
    }
    let (below, rest) = points.split_at(points.len() / 2);
    let (middle, above) = (&rest[0], &rest[1..]);
    let beyond = own.position[middle.axis as usize] - middle.position[middle.axis as usize];
    let (near, far) = if beyond < 0.0 { (below, above) } else { (above, below) };
    search(near, own, nearest);
    if beyond * beyond < nearest[K - 1].squared_distance {
        consider(own, middle, nearest);
        search(far, own, nearest);
    }
}

impl KdTree {
    /// Of `count` points, which are numbered from zero.
    pub fn new(count: usize, position: impl Fn(usize) -> DVec3 + Sync) -> Self {
        let mut points = tabulate(count, |number| Point { position: position(number), number: number as u32, axis: 0 });
        split(&mut points);
        Self(points)
    }

    /// What `describe` makes of each point's `K` nearest others, the nearest first, by the points' numbers.
    /// A neighbour that is infinitely far is the point itself.
    pub fn describe_all<const K: usize, T: Copy + Send + Sync>(
        &self,
        describe: impl Fn(&[Neighbour; K]) -> T + Sync,
    ) -> Vec<T> {
        let found = tabulate(self.0.len(), |place| {
            let own = &self.0[place];
            let mut nearest = [Neighbour { squared_distance: f64::INFINITY, number: own.number as usize }; K];
            search(&self.0, own, &mut nearest);
            describe(&nearest)
        });
        let mut places = zeros::<u64>(found.len());
        let by_number = Scatter::new(&mut places);
        rows(found.len()).for_each(|place| by_number.set(self.0[place].number as usize, place as u64));
        tabulate(found.len(), |number| found[places[number] as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::Rng;

    #[test]
    fn the_distances_are_those_of_brute_force() {
        let mut random = crate::tests::common::random(4);
        for (count, grid) in [(5, 1e9), (700, 1e9), (700, 6.0), (300, 0.1)] {
            let mut coordinate = || (random.random::<f64>().powi(3) * grid).floor();
            let points: Vec<DVec3> = (0..count).map(|_| DVec3::new(coordinate(), coordinate(), coordinate())).collect();
            let tree = KdTree::new(count, |number| points[number]);
            for (own, nearest) in tree.describe_all::<4, _>(|nearest| *nearest).into_iter().enumerate() {
                let distance = |other: usize| points[own].distance_squared(points[other]);
                let mut all: Vec<f64> = (0..count).filter(|&other| other != own).map(distance).collect();
                all.sort_by(f64::total_cmp);
                assert_eq!(nearest.map(|found| distance(found.number)), all[..4]);
            }
        }
    }
}
