// A sum holds an acceleration without G. Its `w` is minus the potential or, with `rates`, the greatest (m + m') / r³.
{% include "physics/softening.wgsl" %}

// What a pair needs of its target besides the position.
struct Receiver { mass: f32, half_square: f32 }

fn with_rate(rate: f32, masses: f32, inverse: f32, counts: bool) -> f32 {
    return max(rate, select(0.0, masses * inverse * (inverse * inverse), counts));
}

// Adds the field of `mass` at `offset` to `sum`.
fn add_pair(sum: vec4f, receiver: Receiver, offset: vec3f, mass: f32, source_half_square: f32, is_self: bool) -> vec4f {
    let softening_squared = pair_square(receiver.half_square, source_half_square);
    let squared = fma(offset.z, offset.z, fma(offset.y, offset.y, fma(offset.x, offset.x, softening_squared)));
    let inverse = inverseSqrt(squared);
    let potential = mass * inverse;
    let total = fma(offset, vec3f(potential * (inverse * inverse)), sum.xyz);
{% if potential %}
    let counts = !is_self && (is_softened(softening_squared) || squared > softening_squared);
    return vec4f(total, sum.w + select(0.0, potential, counts));
{% elif rates %}
    // With `&&`, each pair is a branch, and SwiftShader never finishes compiling the near field.
    return vec4f(total, with_rate(sum.w, mass + receiver.mass, inverse, (mass > 0.0) & (squared > softening_squared)));
{% else %}
    return vec4f(total, 0.0);
{% endif %}
}

// Joins two sums, or two fields.
fn joined(a: vec4f, b: vec4f) -> vec4f {
    return {{ "vec4f(a.xyz + b.xyz, max(a.w, b.w))" if rates else "a + b" }};
}

fn as_field(sum: vec4f) -> vec4f {
    return params.g * vec4f(sum.xyz, {{ "sum.w" if rates else "-sum.w" }});
}
