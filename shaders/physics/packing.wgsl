// How the columns hold more digits than f32 has. src/physics/gpu/packing.rs has the constants, and packs on the host.

{% include "gpu/float.wgsl" %}

// A low part is at most one in this many of its high part, 2^24, and is stored as a signed share of that.
const LOW_PARTS = 16777216.0;

fn low_share(value: DoubleSingle, bits: u32) -> vec3u {
    let share = select(value.low / value.high, vec3f(0.0), abs(value.high) < vec3f(1e-30));
    return to_snorm(share * LOW_PARTS, bits);
}

// If the product were fused into a later difference, a body would not be at its own position.
fn with_low_share(high: vec3f, share: vec3u, bits: u32) -> DoubleSingle {
    return DoubleSingle(high, opaque(high * (from_snorm(share, bits) * (1.0 / LOW_PARTS))));
}

fn to_snorm(value: vec3f, bits: u32) -> vec3u {
    let steps = f32((1u << (bits - 1u)) - 1u);
    return bitcast<vec3u>(vec3i(round(clamp(value, vec3f(-1.0), vec3f(1.0)) * steps))) & vec3u((1u << bits) - 1u);
}

// Any bits above the lowest `bits` are ignored.
fn from_snorm(value: vec3u, bits: u32) -> vec3f {
    let signed = bitcast<vec3i>(value << vec3u(32u - bits)) >> vec3u(32u - bits);
    return vec3f(signed) * (1.0 / f32((1u << (bits - 1u)) - 1u));
}

// The share of z is cut in two, to fill the words of x and y. `flags` is PINNED or zero.
fn pack_position(position: DoubleSingle, flags: u32) -> vec2u {
    let share = low_share(position, POSITION_BITS);
    return share.xy | (vec2u(share.z, share.z >> (32u - POSITION_BITS)) << vec2u(POSITION_BITS)) | vec2u(0u, flags);
}

fn unpack_position(high: vec3f, low: vec2u) -> DoubleSingle {
    let z = (low.x >> POSITION_BITS) | ((low.y >> POSITION_BITS) << (32u - POSITION_BITS));
    return with_low_share(high, vec3u(low, z), POSITION_BITS);
}

fn flags_in(low: vec2u) -> u32 {
    return low.y & PINNED;
}

// A vector in f32, with three small fields in the fourth word.
fn with_thirds(vector: vec3f, thirds: vec3u) -> vec4u {
    return vec4u(bitcast<vec3u>(vector), thirds.x | (thirds.y << THIRD_BITS) | (thirds.z << (2u * THIRD_BITS)));
}

fn vector_in(bits: vec4u) -> vec3f {
    return bitcast<vec3f>(bits.xyz);
}

fn thirds_in(bits: vec4u) -> vec3u {
    return vec3u(bits.w) >> (vec3u(0u, 1u, 2u) * THIRD_BITS);
}

fn pack_velocity(velocity: DoubleSingle) -> vec4u {
    return with_thirds(velocity.high, low_share(velocity, THIRD_BITS));
}

fn unpack_velocity(bits: vec4u) -> DoubleSingle {
    return with_low_share(vector_in(bits), thirds_in(bits), THIRD_BITS);
}

// An acceleration's change over a step is kept as a share of half its largest component.
fn change_unit(acceleration: vec3f) -> f32 {
    return max(0.5 * max(max(abs(acceleration.x), abs(acceleration.y)), abs(acceleration.z)), TINY);
}

fn pack_acceleration(acceleration: vec3f, change: vec3f) -> vec4u {
    return with_thirds(acceleration, to_snorm(change / change_unit(acceleration), THIRD_BITS));
}

fn change_in(bits: vec4u) -> vec3f {
    return from_snorm(thirds_in(bits), THIRD_BITS) * change_unit(vector_in(bits));
}
