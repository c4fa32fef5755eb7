// The corrector of the fourth-order Hermite scheme (Makino & Aarseth 1992), from the forces at both ends of a step.
{% include "physics/step/end_velocity.wgsl" %}
{{ read(field_jerk) }}

// The acceleration's first three derivatives at the end of the step, each times that power of the step.
struct Derivatives { jerk: vec3f, snap: vec3f, crackle: vec3f }

fn end_derivatives(slot: u32) -> Derivatives {
    let span = span_of(slot);
    let fall = vector_in(get_acceleration(slot)) - field_at(slot).xyz;
    let before = get_jerk(slot).xyz * span;
    let after = get_field_jerk(slot).xyz * span;
    return Derivatives(after, 6.0 * fall + 2.0 * before + 4.0 * after, 12.0 * fall + 6.0 * (before + after));
}

fn corrected_position(slot: u32, pinned: bool) -> DoubleSingle {
    let span = select(span_of(slot), 0.0, pinned);
    let speed = unpack_velocity(get_velocity(slot));
    let bend = (0.05 * get_jerk(slot).xyz - (1.0 / 30.0) * get_field_jerk(slot).xyz) * span;
    let gained = (0.35 * vector_in(get_acceleration(slot)) + 0.15 * field_at(slot).xyz + bend) * span;
    return ds_add(unpack_position(get_position(slot).xyz, get_position_low(slot)), (speed.high + (speed.low + gained)) * span);
}

// Aarseth's (1985) criterion. Sizes are in shares of their sum, so that their products are in range.
fn aarseth_step(slot: u32) -> f32 {
    let end = end_derivatives(slot);
    let raw = vec4f(magnitude(field_at(slot).xyz), magnitude(end.jerk), magnitude(end.snap), magnitude(end.crackle));
    let size = raw / max(dot(raw, vec4f(1.0)), 1e-37);
    let slowness = size.y * size.w + size.z * size.z;
    return select({{ own_rule.aarseth }} * sqrt((size.x * size.z + size.y * size.y) / slowness) * span_of(slot), ANY_STEP, slowness < 1e-30);
}
