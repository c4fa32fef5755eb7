//! Packs positions and velocities for the store, as `shaders/physics/packing.wgsl` unpacks them.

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

/// What rounding to f32 drops, as a signed share of 2^-24 of the rounded value.
fn low_share(value: DVec3, bits: u32) -> UVec3 {
    let high = value.as_vec3().as_dvec3();
    let steps = f64::from((1u32 << (bits - 1)) - 1);
    ((value - high) / high * f64::from(1 << f32::MANTISSA_DIGITS) * steps).round().as_ivec3().as_uvec3()
        & ((1 << bits) - 1)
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
