// Numbers wider than f32: a rounded value, and what the rounding dropped.
struct Wide { high: vec3f, low: vec3f }

// Compilers simplify (a + b) - a to b. They cannot see through a zero known only at run time.
fn opaque(value: vec3f) -> vec3f {
    return bitcast<vec3f>(bitcast<vec3u>(value) ^ vec3u(params.zero));
}

// Knuth's two-sum.
fn wide_add(value: Wide, term: vec3f) -> Wide {
    let small = opaque(value.low + term);
    let sum = opaque(value.high + small);
    let taken = opaque(sum - value.high);
    return Wide(sum, opaque(value.high - opaque(sum - taken)) + opaque(small - taken));
}

fn wide_difference(a: Wide, b: Wide) -> vec3f {
    return opaque(a.high - b.high) + opaque(a.low - b.low);
}

// A low part is at most 2^-24 of its high part, and is stored as a signed share of that.
fn low_share(value: Wide, steps: f32) -> vec3i {
    let share = select(value.low / value.high, vec3f(0.0), abs(value.high) < vec3f(1e-30));
    return vec3i(round(clamp(share * 16777216.0, vec3f(-1.0), vec3f(1.0)) * steps));
}

const PLACE_STEPS = 1048575.0;
const PINNED = 0x80000000u;

// 21 bits an axis, and the pinned flag on top.
fn pack_place(place: Wide, flag: u32) -> vec2u {
    let share = bitcast<vec3u>(low_share(place, PLACE_STEPS)) & vec3u(0x1fffffu);
    return vec2u(share.x | (share.z << 21u), share.y | ((share.z >> 11u) << 21u) | flag);
}

// If the product were fused into a later difference, a body would not be at its own place.
fn unpack_place(high: vec3f, bits: vec2u) -> Wide {
    let share = vec3u(bits.x, bits.y, (bits.x >> 21u) | ((bits.y >> 21u) << 11u));
    let signed = bitcast<vec3i>(share << vec3u(11u)) >> vec3u(11u);
    return Wide(high, opaque(high * (vec3f(signed) * (1.0 / (PLACE_STEPS * 16777216.0)))));
}

const VELOCITY_STEPS = 511.0;

// 10 bits an axis, in the fourth word.
fn pack_velocity(velocity: Wide) -> vec4u {
    let share = bitcast<vec3u>(low_share(velocity, VELOCITY_STEPS)) & vec3u(0x3ffu);
    return vec4u(bitcast<vec3u>(velocity.high), share.x | (share.y << 10u) | (share.z << 20u));
}

fn unpack_velocity(bits: vec4u) -> Wide {
    let signed = bitcast<vec3i>(vec3u(bits.w) << vec3u(22u, 12u, 2u)) >> vec3u(22u);
    let high = bitcast<vec3f>(bits.xyz);
    return Wide(high, opaque(high * (vec3f(signed) * (1.0 / (VELOCITY_STEPS * 16777216.0)))));
}
