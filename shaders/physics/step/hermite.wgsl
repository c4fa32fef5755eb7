// The corrector of the fourth-order Hermite scheme (Makino & Aarseth 1992), from the forces at both ends of a step.
{% include "physics/step/end_velocity.wgsl" %}
{{ read(position, position_low, field_jerk) }}

// The acceleration's first three derivatives at the end of the step, each times that power of the step.
struct Derivatives { jerk: vec3f, snap: vec3f, crackle: vec3f }

// Those of the cubic that has the acceleration and the jerk of both ends.
fn end_derivatives(slot: u32) -> Derivatives {
    let span = span_of(slot);
    let fall = vector_in(get_acceleration(slot)) - field_at(slot).xyz;
    let before = get_jerk(slot).xyz * span;
    let after = get_field_jerk(slot).xyz * span;
    let snap = 6.0 * fall + 2.0 * before + 4.0 * after;
    let crackle = 12.0 * fall + 6.0 * (before + after);
    return Derivatives(after, snap, crackle);
}

// That cubic, integrated twice.
fn corrected_position(slot: u32, pinned: bool) -> DoubleSingle {
    let span = select(span_of(slot), 0.0, pinned);
    let start = unpack_position(get_position(slot).xyz, get_position_low(slot));
    let speed = unpack_velocity(get_velocity(slot));
    let bend = (0.05 * get_jerk(slot).xyz - (1.0 / 30.0) * get_field_jerk(slot).xyz) * span;
    let gained = (0.35 * vector_in(get_acceleration(slot)) + 0.15 * field_at(slot).xyz + bend) * span;
    return ds_add(start, (speed.high + (speed.low + gained)) * span);
}

// Aarseth's criterion (Makino & Aarseth 1992, eq. 7). Sizes are in shares of their sum, so that their products are in range.
fn aarseth_step(slot: u32) -> f32 {
    let end = end_derivatives(slot);
    let raw = vec4f(magnitude(field_at(slot).xyz), magnitude(end.jerk), magnitude(end.snap), magnitude(end.crackle));
    let size = raw / max(dot(raw, vec4f(1.0)), TINY);
    let low_orders = size.x * size.z + size.y * size.y;
    let high_orders = size.y * size.w + size.z * size.z;
    let step = {{ own_rule.aarseth }} * sqrt(low_orders / high_orders) * span_of(slot);
    return select(step, ANY_STEP, high_orders < 1e-30);
}
