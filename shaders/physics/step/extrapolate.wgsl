// A body's acceleration and velocity at `span` after its last step, if its acceleration goes on changing as it did.
{% include "physics/packing.wgsl" %}
{% include "physics/step/elapsed.wgsl" %}
{{ read(acceleration) }}

{% if hermite %}
{{ read(jerk, snap) }}

fn extrapolated_acceleration(slot: u32, span: f32) -> vec3f {
    return vector_in(get_acceleration(slot)) + (get_jerk(slot).xyz + get_snap(slot).xyz * (0.5 * span)) * span;
}

// What its velocity gains.
fn extrapolated_gain(slot: u32, span: f32) -> vec3f {
    let change = (get_jerk(slot).xyz + get_snap(slot).xyz * (span * (1.0 / 3.0))) * (0.5 * span);
    return (vector_in(get_acceleration(slot)) + change) * span;
}
{% else %}
// A shared step grows by at most this factor, so no trend needs to be followed further.
const LONGEST_TREND = 2.0;

fn extrapolated_acceleration(slot: u32, span: f32) -> vec3f {
    let last = get_acceleration(slot);
    let step = {{ "step_on(level_of(slot))" if own_steps else "clock.last_dt" }};
    return vector_in(last) + change_in(last) * min(span / step, LONGEST_TREND);
}

// What its velocity gains.
fn extrapolated_gain(slot: u32, span: f32) -> vec3f {
    return 0.5 * (vector_in(get_acceleration(slot)) + extrapolated_acceleration(slot, span)) * span;
}
{% endif %}
