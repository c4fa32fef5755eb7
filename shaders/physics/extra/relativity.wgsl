// The first post-Newtonian terms of a body with each dominant mass: the formulas of src/physics/relativity.rs.
{% include "physics/id.wgsl" %}
{{ read(dominant, dominant_ids) }}

struct Relativistic { acceleration: vec3f, energy: f32, jerk: vec3f, is_dominant: bool }

// The acceleration, and in `w` the pair's energy over the body's mass. Both are times c².
fn pair_terms(offset: vec3f, motion: vec3f, gm: vec2f) -> vec4f {
    let total = gm.x + gm.y;
    let ratio = (gm.x / total) * (gm.y / total);
    let r = magnitude(offset);
    let depth = total / r;
    let radial = dot(offset, motion) / r;
    let square = dot(motion, motion);
    let along_radius = (4.0 + 2.0 * ratio) * depth - (1.0 + 3.0 * ratio) * square + 1.5 * ratio * radial * radial;
    let energy = 0.375 * (1.0 - 3.0 * ratio) * square * square + 0.5 * depth * ((3.0 + ratio) * square + ratio * radial * radial + depth);
    return vec4f(gm.y / r / r * (along_radius * offset / r + (4.0 - 2.0 * ratio) * radial * motion), energy * gm.y / total);
}

fn relativistic(slot: u32, at: DoubleSingle, velocity: vec3f, mass: f32) -> Relativistic {
    var sum = Relativistic();
    for (var index = 0u; index < {{ dominant_count }}u; index++) {
        let other = get_dominant(index);
        let offset = ds_difference(at, DoubleSingle(other.position, other.position_low));
        let r = magnitude(offset);
        let is_self = all(body_id(slot) == dominant_ids[index].xy);
        sum.is_dominant = sum.is_dominant || is_self;
        if other.mass > 0.0 && r > 0.0 && !is_self {
            let motion = velocity - other.velocity;
            let gm = params.g * vec2f(mass, other.mass);
            let terms = {{ per_light_squared }} * pair_terms(offset, motion, gm);
            let depth = (gm.x + gm.y) / r;
            let span = 0.02 * r * inverseSqrt(dot(motion, motion) + depth);
            let fall = offset * (depth / r / r * span);
            let change = pair_terms(offset + motion * span, motion - fall, gm) - pair_terms(offset - motion * span, motion + fall, gm);
            sum = Relativistic(sum.acceleration + terms.xyz, sum.energy + terms.w, sum.jerk + change.xyz * ({{ per_light_squared }} * 0.5 / span), sum.is_dominant);
        }
    }
    return sum;
}
