// The first post-Newtonian terms of a body with each dominant mass, and with each potential that is a point.
{% include "physics/id.wgsl" %}
{% include "physics/extra/external.wgsl" %}
{% include "physics/extra/post_newtonian.wgsl" %}
{{ read(dominant, dominant_ids) }}

const PER_LIGHT_SQUARED = {{ per_light_squared }};

// `energy` is over the body's mass, and `depth` is the greatest GM / r c².
struct Relativistic { acceleration: vec3f, energy: f32, jerk: vec3f, depth: f32 }

fn with_pair(sum: Relativistic, offset: vec3f, motion: vec3f, gm: vec2f) -> Relativistic {
    let r = magnitude(offset);
    if gm.y == 0.0 || r == 0.0 {
        return sum;
    }
    let terms = PER_LIGHT_SQUARED * pair_terms(offset, motion, gm);
    // The jerk is a difference along the Newtonian orbit, over a fiftieth of a radian each way.
    let depth = (gm.x + gm.y) / r;
    let span = 0.02 * r * inverseSqrt(dot(motion, motion) + depth);
    let fall = offset * (depth / r / r * span);
    let later = pair_terms(offset + motion * span, motion - fall, gm);
    let earlier = pair_terms(offset - motion * span, motion + fall, gm);
    let jerk = (later - earlier).xyz * (PER_LIGHT_SQUARED * 0.5 / span);
    let deepest = max(sum.depth, depth * PER_LIGHT_SQUARED);
    return Relativistic(sum.acceleration + terms.xyz, sum.energy + terms.w, sum.jerk + jerk, deepest);
}

fn relativistic(slot: u32, at: DoubleSingle, velocity: vec3f, mass: f32) -> Relativistic {
    var sum = Relativistic();
    var is_dominant = false;
    for (var index = 0u; index < {{ dominant_count }}u; index++) {
        let other = get_dominant(index);
        if all(body_id(slot) == dominant_ids[index].xy) {
            is_dominant = true;
        } else {
            let offset = ds_difference(at, DoubleSingle(other.position, other.position_low));
            sum = with_pair(sum, offset, velocity - other.velocity, params.g * vec2f(mass, other.mass));
        }
    }
    // A pair of dominant masses is met twice.
    sum.energy *= select(1.0, 0.5, is_dominant);
    for (var index = 0u; index < {{ potential_count }}u; index++) {
        if is_point(profile_of(index)) {
            sum = with_pair(sum, offset_from_potential(index, at), velocity, vec2f(0.0, params.g * profile_of(index).y));
        }
    }
    return sum;
}
