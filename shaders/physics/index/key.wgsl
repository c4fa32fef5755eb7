// A Morton key that floats: 3 signs, the 8-bit exponent of the largest coordinate, then 32 interleaved bits an axis.
// It needs no bounding box, so an escaper costs the core no depth. With own softening, the body's class comes before
// all that. docs/gravity.md has a diagram.
{% include "gpu/float.wgsl" %}

const CLASS_BITS = {{ class_bits }}u;
const SIGN_BITS = 3u;
const EXPONENT_BITS = 8u;
// These name a *shell*: the space between two nested cubes, in one octant.
const SHELL_BITS = CLASS_BITS + SIGN_BITS + EXPONENT_BITS;
// The bits of each axis that the first word has room for, and each later one.
const FIRST_DIGITS = (32u - SHELL_BITS) / 3u;
const WORD_DIGITS = 10u;
// The words that hold any of the bits to be sorted.
const KEY_WORDS = {{ key_words }}u;

// Beyond these, the scale of a shell would not fit an f32.
const LEAST_EXPONENT = 40u;
const GREATEST_EXPONENT = 254u;
// The largest f32 below 2^32, and the first with no digits below the point.
const GREATEST_DIGITS = 4294967040.0;
const WHOLE_DIGITS = 16777216.0;

struct Coordinates { shell: u32, digits: vec3u }

fn coordinates_of(point: DoubleSingle, kind: u32) -> Coordinates {
    let negative = point.high < vec3f(0.0);
    let size = abs(point.high);
    let exponent = clamp(exponent_of(max(max(size.x, size.y), size.z)), LEAST_EXPONENT, GREATEST_EXPONENT);
    // Puts the largest coordinate between 2^31 and 2^32.
    let scale = bitcast<f32>((2u * EXPONENT_BIAS + 31u - exponent) << MANTISSA_BITS);
    let high = min(size * scale, vec3f(GREATEST_DIGITS));
    let low = vec3i(floor(select(point.low, -point.low, negative) * scale));
    let digits = vec3u(high) + bitcast<vec3u>(select(low, vec3i(0), high < vec3f(WHOLE_DIGITS)));
    let signs = dot(vec3u(negative), vec3u(4u, 2u, 1u));
    let octant = (kind << SIGN_BITS) | signs;
    return Coordinates((octant << EXPONENT_BITS) | exponent, digits);
}

// Moves each of ten bits to every third place, by halving the groups, and weaves the three axes together.
fn interleave(ten_bits: vec3u) -> u32 {
    var bits = ten_bits & vec3u(0x3ffu);
    bits = (bits | (bits << vec3u(16u))) & vec3u(0x030000ffu);
    bits = (bits | (bits << vec3u(8u))) & vec3u(0x0300f00fu);
    bits = (bits | (bits << vec3u(4u))) & vec3u(0x030c30c3u);
    bits = (bits | (bits << vec3u(2u))) & vec3u(0x09249249u);
    return (bits.x << 2u) | (bits.y << 1u) | bits.z;
}

// Each word is filled from its top bit down.
fn key_word(at: Coordinates, word: u32) -> u32 {
    if word == 0u {
        return (at.shell << (32u - SHELL_BITS)) | interleave(at.digits >> vec3u(32u - FIRST_DIGITS));
    }
    let earlier = FIRST_DIGITS + WORD_DIGITS * (word - 1u);
    return interleave((at.digits << vec3u(earlier)) >> vec3u(32u - WORD_DIGITS)) << (32u - 3u * WORD_DIGITS);
}
