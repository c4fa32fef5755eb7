//! The force on one body from all sources, with its jerk and the rate of its tightest orbit.
//! Each SIMD lane is a source, so a single target is as efficient as many.

use glam::DVec3;
use pulp::Simd;

/// A whole number of vectors on every instruction set.
const LANES: usize = 8;
/// Where the padding lies: too far to count as anyone's neighbour, and near enough to be squared.
const FAR_AWAY: f64 = 1e150;

/// A body as the sum sees it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Particle {
    pub position: DVec3,
    pub velocity: DVec3,
    pub gm: f64,
    /// Half the square of its softening, so that a pair's square is a sum.
    pub half_square: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Force {
    pub acceleration: DVec3,
    pub jerk: DVec3,
    /// The greatest G (m + m') / r³.
    pub rate: f64,
}

/// Each block has rows of x, y, z, vx, vy, vz, `gm` and `half_square`.
pub struct Sources {
    blocks: Vec<[[f64; LANES]; 8]>,
    count: usize,
}

impl Sources {
    pub fn new(count: usize) -> Self {
        let mut padding = [[0.0; LANES]; 8];
        padding[0] = [FAR_AWAY; LANES];
        Self { blocks: vec![padding; count.div_ceil(LANES)], count }
    }

    pub fn len(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, Particle { position: x, velocity: v, gm, half_square }: Particle) {
        for (row, value) in self.blocks[index / LANES].iter_mut().zip([x.x, x.y, x.z, v.x, v.y, v.z, gm, half_square]) {
            row[index % LANES] = value;
        }
    }

    pub fn get(&self, index: usize) -> Particle {
        let [x, y, z, vx, vy, vz, gm, half_square] = self.blocks[index / LANES].map(|row| row[index % LANES]);
        Particle { position: DVec3::new(x, y, z), velocity: DVec3::new(vx, vy, vz), gm, half_square }
    }

    /// A source at the target's very position is taken to be the target itself.
    #[inline(always)]
    pub fn force_on<S: Simd, const JERK: bool>(&self, simd: S, target: &Particle) -> Force {
        let zero = simd.splat_f64s(0.0);
        let one = simd.splat_f64s(1.0);
        let minus_three = simd.splat_f64s(-3.0);
        let own_gm = simd.splat_f64s(target.gm);
        let own_half_square = simd.splat_f64s(target.half_square);
        let mut acceleration = [zero; 3];
        let mut jerk = [zero; 3];
        let mut rate = zero;
        for block in &self.blocks {
            for vector in 0..LANES / S::F64_LANES {
                let mut apart = [zero; 3];
                let mut closing = [zero; 3];
                let mut squared = zero;
                let mut radial = zero;
                for axis in 0..3 {
                    let x = S::as_simd_f64s(&block[axis]).0[vector];
                    let v = S::as_simd_f64s(&block[3 + axis]).0[vector];
                    apart[axis] = simd.sub_f64s(x, simd.splat_f64s(target.position[axis]));
                    closing[axis] = simd.sub_f64s(v, simd.splat_f64s(target.velocity[axis]));
                    squared = simd.mul_add_e_f64s(apart[axis], apart[axis], squared);
                    radial = simd.mul_add_e_f64s(apart[axis], closing[axis], radial);
                }
                let gm = S::as_simd_f64s(&block[6]).0[vector];
                let half_square = S::as_simd_f64s(&block[7]).0[vector];
                let softened = simd.add_f64s(squared, simd.add_f64s(half_square, own_half_square));
                let inverse_square =
                    simd.select_f64s(simd.equal_f64s(squared, zero), zero, simd.div_f64s(one, softened));
                let inverse_cube =
                    simd.mul_f64s(simd.mul_f64s(inverse_square, simd.sqrt_f64s(softened)), inverse_square);
                let pull = simd.mul_f64s(gm, inverse_cube);
                let turn = simd.mul_f64s(simd.mul_f64s(minus_three, radial), inverse_square);
                rate = simd.max_f64s(rate, simd.mul_add_e_f64s(own_gm, inverse_cube, pull));
                for axis in 0..3 {
                    acceleration[axis] = simd.mul_add_e_f64s(pull, apart[axis], acceleration[axis]);
                    if JERK {
                        let change = simd.mul_add_e_f64s(turn, apart[axis], closing[axis]);
                        jerk[axis] = simd.mul_add_e_f64s(pull, change, jerk[axis]);
                    }
                }
            }
        }
        let mut force = Force { rate: simd.reduce_max_f64s(rate), ..Force::default() };
        for axis in 0..3 {
            force.acceleration[axis] = simd.reduce_sum_f64s(acceleration[axis]);
            force.jerk[axis] = simd.reduce_sum_f64s(jerk[axis]);
        }
        force
    }
}
