//! Packs and unpacks the store's positions and velocities, as `shaders/physics/packing.wgsl` does.

use crate::gpu::constants;
use glam::{DVec3, UVec3};

constants! {
    pub fn wgsl;
    /// For each axis of a position, beyond those of an f32.
    POSITION_BITS = 21;
    /// For each of three fields that share a word.
    THIRD_BITS = 10;
    /// The flag beside a position's low part.
    PINNED = 1 << 31;
    /// The flags beside a trial velocity's low part: the body has taken in another, or has been taken in.
    WOKEN = 1 << 31;
    DEPARTED = 1 << 30;
}

/// A low part is at most one in this many of its high part.
const LOW_PARTS: f64 = (1 << f32::MANTISSA_DIGITS) as f64;

/// What rounding to f32 drops, as a signed share of 2^-24 of the rounded value.
fn low_share(value: DVec3, bits: u32) -> UVec3 {
    let high = value.as_vec3().as_dvec3();
    let steps = f64::from((1u32 << (bits - 1)) - 1);
    let share = (value - high) / high * (LOW_PARTS * steps);
    // The cast cuts towards zero, and makes a zero of the NaN that a zero gives.
    (share + DVec3::splat(0.5).copysign(share)).as_ivec3().as_uvec3() & ((1 << bits) - 1)
}

/// Any bits above the lowest `bits` of the share are ignored.
fn with_low_share(high: DVec3, share: UVec3, bits: u32) -> DVec3 {
    let signed = (share << (32 - bits)).as_ivec3() >> (32 - bits);
    let steps = f64::from((1u32 << (bits - 1)) - 1);
    high + high * signed.as_dvec3() * (LOW_PARTS * steps).recip()
}

pub fn unpack_position(high: DVec3, [x, y]: [u32; 2]) -> DVec3 {
    let z = x >> POSITION_BITS | (y >> POSITION_BITS) << (32 - POSITION_BITS);
    with_low_share(high, UVec3::new(x, y, z), POSITION_BITS)
}

pub fn unpack_velocity([x, y, z, thirds]: [u32; 4]) -> DVec3 {
    let high = DVec3::from_array([x, y, z].map(|bits| f32::from_bits(bits).into()));
    with_low_share(high, UVec3::new(thirds, thirds >> THIRD_BITS, thirds >> (2 * THIRD_BITS)), THIRD_BITS)
}

pub fn position_low(position: DVec3, pinned: bool) -> [u32; 2] {
    let share = low_share(position, POSITION_BITS);
    let flags = if pinned { PINNED } else { 0 };
    [share.x | share.z << POSITION_BITS, share.y | (share.z >> (32 - POSITION_BITS)) << POSITION_BITS | flags]
}

/// A vector in f32, with three small fields in the fourth word.
pub fn with_thirds(vector: DVec3, thirds: UVec3) -> [u32; 4] {
    let high = UVec3::from_array(vector.as_vec3().to_array().map(f32::to_bits));
    high.extend(thirds.x | thirds.y << THIRD_BITS | thirds.z << (2 * THIRD_BITS)).to_array()
}

pub fn velocity(velocity: DVec3) -> [u32; 4] {
    with_thirds(velocity, low_share(velocity, THIRD_BITS))
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::Rng;

    #[test]
    fn what_is_packed_comes_back_to_its_last_bits() {
        let mut random = crate::tests::common::random(3);
        for _ in 0..10_000 {
            let value = DVec3::from_array([(); 3].map(|()| random.random_range(-1.0..1.0)))
                * random.random_range(-9.0..9.0_f64).exp();
            let position = unpack_position(value.as_vec3().as_dvec3(), position_low(value, random.random()));
            assert!(((position - value) / value).abs().max_element() < 2f64.powi(-44));
            assert!(((unpack_velocity(velocity(value)) - value) / value).abs().max_element() < 2f64.powi(-33));
        }
        assert_eq!(unpack_velocity(velocity(DVec3::ZERO)), DVec3::ZERO);
    }
}
