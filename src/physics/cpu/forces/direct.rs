//! Every pair in f64. Each SIMD lane is a target, so the bits do not depend on the threads.

use crate::model::Bodies;
use crate::physics::Method;
use glam::{DVec3, DVec4};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;
use std::sync::Arc;

/// Targets summed together: a whole number of vectors on every instruction set.
const LANES: usize = 8;
/// Below this many pairs, waking threads costs more than it saves.
const THREADED_PAIRS: usize = 60_000;

#[derive(Clone, Copy)]
struct Source {
    position: DVec3,
    gm: f64,
    half_square: f64,
    slot: usize,
}

#[derive(Clone)]
pub struct DirectSum {
    /// Tracers exert nothing and are left out.
    sources: Vec<Source>,
    pinned: Vec<usize>,
    /// Half the square of each body's softening, so that a pair's square is a sum.
    half_squares: Arc<[f64]>,
    arch: Arch,
}

/// The acceleration and, in `w`, the potential of the bodies in `slots`.
pub fn exact_field(bodies: &Bodies, slots: &[usize], method: &Method) -> Vec<DVec4> {
    /// They stay in a core's cache while it goes through the targets.
    const SOURCES_AT_ONCE: usize = 1 << 13;
    /// Parts whose sums are held at once. They are added in order, so the threads do not matter.
    const PARTS_AT_ONCE: usize = 64;
    let half_square = |slot: usize| 0.5 * method.softening_of(bodies, slot).powi(2);
    let of_part = |start: &usize| {
        let source = |slot: usize| {
            let gm = method.g * bodies.mass[slot];
            Source { position: bodies.position[slot], gm, half_square: half_square(slot), slot }
        };
        let part = (*start..bodies.len().min(start + SOURCES_AT_ONCE)).map(source);
        let sources = part.filter(|source| source.gm > 0.0).collect();
        let sum = DirectSum { sources, pinned: Vec::new(), half_squares: Arc::default(), arch: Arch::new() };
        let mut field = vec![DVec4::ZERO; slots.len()];
        sum.evaluate::<true, _>(
            &bodies.position,
            |index| (slots[index], half_square(slots[index])),
            &mut field,
            |field| field,
        );
        field
    };
    let starts: Vec<usize> = (0..bodies.len()).step_by(SOURCES_AT_ONCE).collect();
    let mut total = vec![DVec4::ZERO; slots.len()];
    // Many targets keep the threads busy by themselves.
    for starts in starts.chunks(if slots.len() > SOURCES_AT_ONCE { 1 } else { PARTS_AT_ONCE }) {
        for part in starts.par_iter().map(of_part).collect::<Vec<_>>() {
            total.iter_mut().zip(part).for_each(|(total, part)| *total += part);
        }
    }
    total
}

impl DirectSum {
    pub fn new(mass: &[f64], pinned: &[bool], softening: &[f64], g: f64) -> Self {
        let half_squares: Arc<[f64]> = softening.iter().map(|length| 0.5 * length.powi(2)).collect();
        let slots = 0..mass.len();
        let source =
            |slot: usize| Source { position: DVec3::ZERO, gm: g * mass[slot], half_square: half_squares[slot], slot };
        Self {
            sources: slots.clone().map(source).filter(|source| source.gm > 0.0).collect(),
            pinned: slots.filter(|&slot| pinned[slot]).collect(),
            half_squares,
            arch: Arch::new(),
        }
    }

    /// The accelerations that move the bodies: zero for pinned ones.
    pub fn accelerate(&mut self, position: &[DVec3], acceleration: &mut [DVec3]) {
        self.move_sources(position);
        self.evaluate::<false, _>(position, |slot| (slot, self.half_squares[slot]), acceleration, DVec4::truncate);
        for &slot in &self.pinned {
            acceleration[slot] = DVec3::ZERO;
        }
    }

    /// Each body's acceleration and, in `w`, its potential.
    pub fn field(&mut self, position: &[DVec3]) -> Vec<DVec4> {
        self.move_sources(position);
        let mut field = vec![DVec4::ZERO; position.len()];
        self.evaluate::<true, _>(position, |slot| (slot, self.half_squares[slot]), &mut field, |field| field);
        field
    }

    fn move_sources(&mut self, position: &[DVec3]) {
        for source in &mut self.sources {
            source.position = position[source.slot];
        }
    }

    /// `target` gives the slot and the half square of the body that a result is for.
    fn evaluate<const POTENTIAL: bool, T: Send>(
        &self,
        position: &[DVec3],
        target: impl Fn(usize) -> (usize, f64) + Sync,
        results: &mut [T],
        keep: impl Fn(DVec4) -> T + Sync,
    ) {
        let fill = |(block, results): (usize, &mut [T])| {
            let mut targets = [[0.0; LANES]; 5];
            for lane in 0..results.len() {
                let (slot, half_square) = target(block * LANES + lane);
                let DVec3 { x, y, z } = position[slot];
                let values = [x, y, z, slot as f64, half_square];
                targets.iter_mut().zip(values).for_each(|(row, value)| row[lane] = value);
            }
            let sums = self.arch.dispatch(Block::<POTENTIAL> { sum: self, targets });
            for (lane, result) in results.iter_mut().enumerate() {
                *result = keep(DVec4::from_array(sums.map(|row| row[lane])));
            }
        };
        match results.len().saturating_mul(self.sources.len()) < THREADED_PAIRS {
            true => results.chunks_mut(LANES).enumerate().for_each(fill),
            false => results.par_chunks_mut(LANES).enumerate().for_each(fill),
        }
    }
}

/// Rows of x, y, z, slot and softening go in; rows of ax, ay, az and potential come out.
struct Block<'a, const POTENTIAL: bool> {
    sum: &'a DirectSum,
    targets: [[f64; LANES]; 5],
}

impl<const POTENTIAL: bool> WithSimd for Block<'_, POTENTIAL> {
    type Output = [[f64; LANES]; 4];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let mut sums = [[0.0; LANES]; 4];
        let zero = simd.splat_f64s(0.0);
        for vector in 0..LANES / S::F64_LANES {
            let target = |row: usize| S::as_simd_f64s(&self.targets[row]).0[vector];
            let x = target(0);
            let y = target(1);
            let z = target(2);
            let slot = target(3);
            let half_square = target(4);
            let mut sum = [zero; 4];
            for source in &self.sum.sources {
                let dx = simd.sub_f64s(simd.splat_f64s(source.position.x), x);
                let dy = simd.sub_f64s(simd.splat_f64s(source.position.y), y);
                let dz = simd.sub_f64s(simd.splat_f64s(source.position.z), z);
                let softening_squared = simd.add_f64s(simd.splat_f64s(source.half_square), half_square);
                let squared = simd.mul_add_e_f64s(dx, dx, softening_squared);
                let squared = simd.mul_add_e_f64s(dy, dy, squared);
                let squared = simd.mul_add_e_f64s(dz, dz, squared);
                let cubed = simd.mul_f64s(squared, simd.sqrt_f64s(squared));
                let pull = simd.div_f64s(simd.splat_f64s(source.gm), cubed);
                let pull = simd.select_f64s(simd.equal_f64s(squared, zero), zero, pull);
                sum[0] = simd.mul_add_e_f64s(pull, dx, sum[0]);
                sum[1] = simd.mul_add_e_f64s(pull, dy, sum[1]);
                sum[2] = simd.mul_add_e_f64s(pull, dz, sum[2]);
                if POTENTIAL {
                    let itself = simd.equal_f64s(slot, simd.splat_f64s(source.slot as f64));
                    let depth = simd.select_f64s(itself, zero, simd.mul_f64s(pull, squared));
                    sum[3] = simd.sub_f64s(sum[3], depth);
                }
            }
            for (row, value) in sums.iter_mut().zip(sum) {
                S::as_mut_simd_f64s(row).0[vector] = value;
            }
        }
        sums
    }
}
