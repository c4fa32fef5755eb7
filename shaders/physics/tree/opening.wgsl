// Whether a source's expansion is good enough for a receiver of `radius` at `offset`: it must
// converge, and its error must be within `allowance` (after Dehnen 2014, section 4).
fn is_far(source: Cell, offset: vec3f, radius: f32, allowance: f32) -> bool {
    let inverse = inverseSqrt(min(dot(offset, offset) + params.softening_squared, 1e38));
    let ratio = (radius + {{ ka }} * source.spread) * inverse;
    let error = source.mass * inverse * inverse {% for _ in range(order) %} * ratio {% endfor %};
    let reach = (radius + source.radius) * inverse;
    return reach < {{ kb }} && error <= allowance * (1.0 - {{ kd }} * reach) * (1.0 - {{ kd }} * reach);
}
