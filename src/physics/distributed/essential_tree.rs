//! Finds what another rank needs of this one's bodies: its *locally essential tree* (Warren and Salmon 1992).
//!
//! A rank describes its active bodies by a few hundred boxes. A cell that is far enough from all of them goes as six
//! pseudo-particles with its mass, centre and quadrupole (after Kawai and Makino 2001). Nearer bodies go as they are.
//! All is in code units.

use super::domains::{CUBE_BIT, KEY_BITS};
use crate::physics::gpu::Point;
use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec3};
use std::ops::Range;

const LEAF: usize = 24;
const PSEUDO_PARTICLES: usize = 6;
/// A region holds at most this share of a rank's bodies.
const REGIONS: usize = 256;
/// A cell is never nearer than this many of its radii. Its pseudo-particles lie within √3 of them.
const NEAREST: f64 = 1.8;

/// Bodies in the order of their keys.
#[derive(Clone, Copy)]
pub struct Sorted<'a> {
    /// Each has the class of its softening above [`KEY_BITS`].
    pub key: &'a (dyn Fn(usize) -> u128 + Sync),
    pub points: &'a [Point],
}

/// A box of bodies that need a force.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Region {
    low: DVec3,
    high: DVec3,
    /// The error allowed to one cell's force, over G.
    tolerance: f64,
    half_square: f64,
}

pub struct Cell {
    bodies: Range<usize>,
    children: Option<Box<[Cell; 2]>>,
    moments: Moments,
}

#[derive(Clone, Copy)]
struct Moments {
    mass: f64,
    centre: DVec3,
    /// The mean of x xᵀ about the centre, by mass.
    covariance: DMat3,
    radius: f64,
    /// The mean by mass, the least and the greatest.
    half_square: f64,
    softest: [f32; 2],
}

fn outer(a: DVec3) -> DMat3 {
    DMat3::from_cols(a * a.x, a * a.y, a * a.z)
}

impl Moments {
    fn of(point: &Point) -> Self {
        let mass = point.mass.into();
        let half_square = point.half_square.into();
        let softest = [point.half_square; 2];
        Self { mass, centre: point.position, covariance: DMat3::ZERO, radius: 0.0, half_square, softest }
    }

    fn joined(parts: impl Iterator<Item = Self> + Clone) -> Self {
        let parts = parts.filter(|part| part.mass > 0.0);
        let mass: f64 = parts.clone().map(|part| part.mass).sum();
        let centre = parts.clone().map(|part| part.centre * (part.mass / mass)).sum();
        let empty =
            Self { mass, centre, covariance: DMat3::ZERO, radius: 0.0, half_square: 0.0, softest: [f32::MAX, 0.0] };
        parts.fold(empty, |sum, part| Self {
            covariance: sum.covariance + (part.covariance + outer(part.centre - centre)) * (part.mass / mass),
            radius: sum.radius.max(part.radius + part.centre.distance(centre)),
            half_square: sum.half_square + part.half_square * (part.mass / mass),
            softest: [sum.softest[0].min(part.softest[0]), sum.softest[1].max(part.softest[1])],
            ..sum
        })
    }

    fn variance(&self) -> f64 {
        self.covariance.x_axis.x + self.covariance.y_axis.y + self.covariance.z_axis.z
    }

    /// The error is the octupole's, which is bounded by the variance times the radius.
    fn is_far_from(&self, region: &Region, accuracy: f64) -> bool {
        let gap = self.centre - self.centre.clamp(region.low, region.high);
        let [least, greatest] = self.softest.map(f64::from);
        let squared = gap.length_squared() + region.half_square + least;
        squared > (NEAREST * self.radius).powi(2)
            && 0.5 * (greatest - least) <= accuracy * squared
            && self.mass * self.variance() * self.radius <= region.tolerance * squared * squared * squared.sqrt()
    }

    /// A pair along each column of the covariance's Cholesky factor.
    fn pseudo_particles(&self) -> impl Iterator<Item = Point> + use<> {
        let mut rest = self.covariance;
        let negligible = 1e-12 * self.variance();
        let centre = self.centre;
        let mass = (self.mass / PSEUDO_PARTICLES as f64) as f32;
        let half_square = (self.half_square as f32).clamp(self.softest[0], self.softest[1]);
        (0..3).flat_map(move |axis| {
            let pivot = rest.col(axis)[axis];
            let column = if pivot > negligible { rest.col(axis) / pivot.sqrt() } else { DVec3::ZERO };
            rest -= outer(column);
            [-1.0, 1.0].map(|side| Point { position: centre + column * (side * 3f64.sqrt()), mass, half_square })
        })
    }
}

impl Sorted<'_> {
    /// The two halves of the least prefix that holds `bodies`, and the bit at which they part.
    fn halves(&self, Range { start, end }: Range<usize>) -> ([Range<usize>; 2], u32) {
        let Some(bit) = ((self.key)(start) ^ (self.key)(end - 1)).checked_ilog2() else {
            return ([start..start.midpoint(end), start.midpoint(end)..end], 0);
        };
        let mut below = start;
        let mut above = end - 1;
        while above - below > 1 {
            let middle = below.midpoint(above);
            *(if (self.key)(middle) >> bit & 1 == 0 { &mut below } else { &mut above }) = middle;
        }
        ([start..above, above..end], bit)
    }

    /// `pull` is as for the solver. `share` is the error allowed to one cell as a share of that, over G.
    pub fn regions(&self, pull: impl Fn(usize) -> Option<f32>, share: f64) -> Vec<Region> {
        let mut regions = Vec::new();
        let most = (self.points.len() / REGIONS).max(LEAF);
        // A box must not reach round another rank's bodies, as one of several cubes or at an end of the domain could.
        let mut open = Vec::from_iter((!self.points.is_empty()).then_some((0..self.points.len(), [true; 2])));
        while let Some((bodies, [is_first, is_last])) = open.pop() {
            let ([lower, upper], bit) = self.halves(bodies.clone());
            if bit >= CUBE_BIT || bodies.len() > if is_first || is_last { LEAF } else { most } {
                let parts_classes = bit >= KEY_BITS;
                open.extend([(lower, [is_first, parts_classes]), (upper, [parts_classes, is_last])]);
                continue;
            }
            let mut region = Region { low: DVec3::MAX, high: DVec3::MIN, tolerance: 0.0, half_square: f64::MAX };
            let mut active = 0;
            let mut known = 0.0;
            let mut logarithms = 0.0;
            for (point, pull) in bodies.filter_map(|at| Some((self.points[at], pull(at)?))) {
                (region.low, region.high) = (region.low.min(point.position), region.high.max(point.position));
                (region.half_square, active) = (region.half_square.min(point.half_square.into()), active + 1);
                // The bits of a float are near enough to its logarithm.
                (known, logarithms) = (known + f64::from(pull > 0.0), logarithms + f64::from(pull.to_bits()));
            }
            let typical = if known > 0.0 { f32::from_bits((logarithms / known) as u32) } else { f32::MAX };
            regions.extend((active > 0).then_some(Region { tolerance: share * f64::from(typical), ..region }));
        }
        regions
    }

    pub fn tree(&self, bodies: Range<usize>) -> Cell {
        if bodies.len() <= LEAF {
            return Cell {
                moments: Moments::joined(self.points[bodies.clone()].iter().map(Moments::of)),
                children: None,
                bodies,
            };
        }
        let [lower, upper] = self.halves(bodies.clone()).0;
        let children: [Cell; 2] = match bodies.len() > 1 << 14 {
            true => rayon::join(|| self.tree(lower), || self.tree(upper)).into(),
            false => [self.tree(lower), self.tree(upper)],
        };
        Cell {
            moments: Moments::joined(children.iter().map(|child| child.moments)),
            children: Some(Box::new(children)),
            bodies,
        }
    }

    /// Adds to `essential` what stands for `cell` in all of `regions`.
    pub fn export(&self, cell: &Cell, regions: &[&Region], accuracy: f64, essential: &mut Vec<Point>) {
        if cell.moments.mass == 0.0 {
            return;
        }
        let near: Vec<&Region> =
            regions.iter().copied().filter(|region| !cell.moments.is_far_from(region, accuracy)).collect();
        match &cell.children {
            _ if near.is_empty() && cell.bodies.len() > PSEUDO_PARTICLES => {
                essential.extend(cell.moments.pseudo_particles())
            }
            Some(children) => children.iter().for_each(|child| self.export(child, &near, accuracy, essential)),
            None => essential.extend(self.points[cell.bodies.clone()].iter().filter(|point| point.mass > 0.0)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::Rng;

    #[test]
    fn pseudo_particles_keep_the_moments_even_of_planes_and_lines() {
        let mut random = crate::tests::common::random(3);
        for dimensions in (0..4).cycle().take(400) {
            let axes: Vec<DVec3> = (0..dimensions).map(|_| DVec3::from_array(random.random()) - 0.5).collect();
            let mut point = |_| {
                let position = 7.0 + axes.iter().map(|axis| axis * random.random::<f64>()).sum::<DVec3>();
                Moments::of(&Point { position, mass: random.random::<f32>().powi(6), half_square: 0.01 })
            };
            let whole = Moments::joined((0..20).map(&mut point).collect::<Vec<_>>().into_iter());
            let points: Vec<Point> = whole.pseudo_particles().collect();
            let found = Moments::joined(points.iter().map(Moments::of));
            assert!((found.mass / whole.mass - 1.0).abs() < 1e-6 && found.centre.abs_diff_eq(whole.centre, 1e-12));
            assert!(found.covariance.abs_diff_eq(whole.covariance, 1e-6 * whole.variance() + 1e-20));
            assert!(found.radius <= NEAREST * whole.radius + 1e-12 && found.softest == [0.01; 2]);
        }
    }
}
