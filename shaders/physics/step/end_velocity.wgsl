// Each body's acceleration and velocity at the end of the trial.
// With `extrapolated`, the acceleration goes on changing as it did over the last step, and no force is needed.
{% include "physics/step/drift.wgsl" %}
{{ read(acceleration) }}

// The sum of the force terms: the acceleration, and in `w` the potential or the rate if one was asked for.
fn field_at(slot: u32) -> vec4f {
{% if has_forces %}
    {{ read(field) }}
    return get_field(slot);
{% else %}
    return vec4f(0.0);
{% endif %}
}

fn end_acceleration(slot: u32) -> vec3f {
let before = get_acceleration(slot);
    let span = span_of(slot);
{% if extrapolated and hermite %}
    return vector_in(before) + (get_jerk(slot).xyz + get_snap(slot).xyz * (0.5 * span)) * span;
{% elif extrapolated %}
    return vector_in(before) + change_in(before) * min(span / {{ "step_on(level_of(slot))" if own_steps else "clock.last_dt" }}, 2.0);
{% else %}
    return field_at(slot).xyz;
{% endif %}
}

fn end_velocity(slot: u32, pinned: bool) -> DoubleSingle {
    let after = end_acceleration(slot);
    let span = select(span_of(slot), 0.0, pinned);
{% if contacts %}
    {{ read(half_step_velocity) }}
    return ds_add(unpack_velocity(get_half_step_velocity(slot)), after * ({{ scheme.catch_up }} * span));
{% elif hermite and extrapolated %}
    return ds_add(unpack_velocity(get_velocity(slot)), predicted_gain(slot, pinned));
{% elif hermite %}
    {{ read(field_jerk) }}
    let bend = (get_jerk(slot).xyz - get_field_jerk(slot).xyz) * (span * (1.0 / 12.0));
    return ds_add(unpack_velocity(get_velocity(slot)), (0.5 * (vector_in(get_acceleration(slot)) + after) + bend) * span);
{% else %}
    {{ read(velocity) }}
    let before = vector_in(get_acceleration(slot));
    return ds_add(unpack_velocity(get_velocity(slot)), (before + {{ scheme.catch_up }} * (after - before)) * span);
{% endif %}
}
