// The read-only view of the bodies, for the renderer and the tools. Slots come in any order, and any step may change it.
// A `time` is in double-single form. Bodies are carried on to it from their last step, by one step at most.
{% include "gpu/double_single.wgsl" %}
{% include "physics/packing.wgsl" %}
{% include "physics/id.wgsl" %}
{% include "physics/step/elapsed.wgsl" %}
{{ read(clock, position, position_low, velocity, acceleration) }}

fn slots_in_use() -> u32 {
    return clock.bodies;
}

fn body_mass(slot: u32) -> f32 {
    return get_position(slot).w;
}

// Negative for a body that has merged into another.
fn body_radius(slot: u32) -> f32 {
{% if radius is defined %}
    {{ read(radius) }}
    return get_radius(slot);
{% else %}
    return 0.0;
{% endif %}
}

// Zero for a pinned body.
fn body_acceleration(slot: u32) -> vec3f {
    return select(vector_in(get_acceleration(slot)), vec3f(0.0), flags_in(get_position_low(slot)) == PINNED);
}

fn time_since_step(slot: u32, time: vec2f) -> f32 {
    return time_behind(slot) + clamp(ds_difference(ds_scalar(time), ds_scalar(clock.time)).x, 0.0, clock.dt);
}

fn body_jerk(slot: u32) -> vec3f {
{% if jerk is defined %}
    {{ read(jerk) }}
    return select(get_jerk(slot).xyz, vec3f(0.0), flags_in(get_position_low(slot)) == PINNED);
{% else %}
    return vec3f(0.0);
{% endif %}
}

fn body_velocity(slot: u32, time: vec2f) -> vec3f {
    return vector_in(get_velocity(slot)) + body_acceleration(slot) * time_since_step(slot, time);
}

fn body_position_at_step(slot: u32) -> DoubleSingle {
    return unpack_position(get_position(slot).xyz, get_position_low(slot));
}

fn body_position(slot: u32, time: vec2f) -> DoubleSingle {
    var at = body_position_at_step(slot);
    let span = time_since_step(slot, time);
    if span > 0.0 {
        at.low += (vector_in(get_velocity(slot)) + (body_acceleration(slot) + body_jerk(slot) * (span / 3.0)) * (0.5 * span)) * span;
    }
    return at;
}
