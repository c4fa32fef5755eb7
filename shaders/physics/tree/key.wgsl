// A Morton key that floats: 3 signs, the 8-bit exponent of the largest coordinate, then 32
// interleaved bits an axis. It needs no bounding box, so an escaper costs the core no depth.
// With own softening, the body's class comes before all that. docs/gravity.md has a diagram.
{% include "physics/body_softening.wgsl" %}
{% include "physics/step/drift.wgsl" %}

fn class_of(slot: u32) -> u32 {
    let own = vec4f(half_square(slot));
    return dot(vec4u(own >= params.lower_class_edges) + vec4u(own >= params.upper_class_edges), vec4u(u32({{ class_bits }}u > 0u)));
}

struct Coordinates { shell: u32, digits: vec3u }

fn coordinates_of(slot: u32, point: DoubleSingle) -> Coordinates {
    let negative = point.high < vec3f(0.0);
    let size = abs(point.high);
    let exponent = clamp(bitcast<u32>(max(max(size.x, size.y), size.z)) >> 23u, 40u, 254u);
    // Puts the largest coordinate between 2^31 and 2^32.
    let scale = bitcast<f32>((285u - exponent) << 23u);
    let high = min(size * scale, vec3f(4294967040.0));
    let low = vec3i(floor(select(point.low, -point.low, negative) * scale));
    let digits = vec3u(high) + bitcast<vec3u>(select(low, vec3i(0), high < vec3f(16777216.0)));
    let signs = dot(vec3u(negative), vec3u(1024u, 512u, 256u));
    return Coordinates((class_of(slot) << 11u) | signs | exponent, digits);
}

fn interleave(ten_bits: vec3u) -> u32 {
    var bits = ten_bits & vec3u(0x3ffu);
    bits = (bits | (bits << vec3u(16u))) & vec3u(0x030000ffu);
    bits = (bits | (bits << vec3u(8u))) & vec3u(0x0300f00fu);
    bits = (bits | (bits << vec3u(4u))) & vec3u(0x030c30c3u);
    bits = (bits | (bits << vec3u(2u))) & vec3u(0x09249249u);
    return (bits.x << 2u) | (bits.y << 1u) | bits.z;
}

// Word 0 holds the shell and 7 bits an axis; the others hold 10, 10 and 5, from the top bit down.
// A class takes the place of one bit an axis.
fn key_word(at: Coordinates, word: u32) -> u32 {
    if word == 0u {
        return (at.shell << (21u - {{ class_bits }}u)) | interleave(at.digits >> vec3u(25u + {{ class_bits }}u / 3u));
    }
    return interleave((at.digits << vec3u(10u * word - 3u - {{ class_bits }}u / 3u)) >> vec3u(22u)) << 2u;
}
