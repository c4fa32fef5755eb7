{% include "gpu/float.wgsl" %}

// A length whose square may be out of range.
fn magnitude(value: vec3f) -> f32 {
    let largest = max(max(abs(value.x), abs(value.y)), abs(value.z));
    return select(largest * length(value / largest), 0.0, largest < TINY);
}
