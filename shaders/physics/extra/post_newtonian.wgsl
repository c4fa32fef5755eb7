// The first post-Newtonian terms of one pair: the formulas of src/physics/rules/relativity.rs.
{% include "gpu/magnitude.wgsl" %}

// The acceleration, and in `w` the pair's energy over the body's mass. Both are times c².
// `gm` has the body's own, and then that of the other mass.
fn pair_terms(offset: vec3f, motion: vec3f, gm: vec2f) -> vec4f {
    let total = gm.x + gm.y;
    let ratio = (gm.x / total) * (gm.y / total);
    let r = magnitude(offset);
    let depth = total / r;
    let radial = dot(offset, motion) / r;
    let square = dot(motion, motion);
    let along_radius = (4.0 + 2.0 * ratio) * depth - (1.0 + 3.0 * ratio) * square + 1.5 * ratio * radial * radial;
    let along_motion = (4.0 - 2.0 * ratio) * radial;
    let kinetic = 0.375 * (1.0 - 3.0 * ratio) * square * square;
    let binding = 0.5 * depth * ((3.0 + ratio) * square + ratio * radial * radial + depth);
    return vec4f(gm.y / r / r * (along_radius * offset / r + along_motion * motion), (kinetic + binding) * gm.y / total);
}
