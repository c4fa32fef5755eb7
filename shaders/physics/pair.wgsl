// Adds the field of `mass` at `offset` to `sum`: the acceleration, and in `w` minus the potential, both without G.
// The softening has a floor, so that coincident bodies give zero and not NaN.
fn add_pair(sum: vec4f, offset: vec3f, mass: f32, is_self: bool) -> vec4f {
    let squared = fma(offset.z, offset.z, fma(offset.y, offset.y, fma(offset.x, offset.x, params.softening_squared)));
    let inverse = inverseSqrt(squared);
    let potential = mass * inverse;
    let total = fma(offset, vec3f(potential * (inverse * inverse)), sum.xyz);
{% if potential %}
    let counts = !is_self && (params.softening > 0.0 || squared > params.softening_squared);
    return vec4f(total, sum.w + select(0.0, potential, counts));
{% else %}
    return vec4f(total, 0.0);
{% endif %}
}

fn as_field(sum: vec4f) -> vec4f {
    return params.g * vec4f(sum.xyz, -sum.w);
}
