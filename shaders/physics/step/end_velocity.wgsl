// Each body's acceleration and velocity at the end of the trial.
// With `extrapolated`, the acceleration goes on changing as it did over the last step, and no force is needed.
{% include "physics/step/drift.wgsl" %}
{{ read(acceleration) }}

// The sum of the force terms: the acceleration, and in `w` the potential if it was asked for.
fn field_at(slot: u32) -> vec4f {
{% if has_forces %}
    {{ read(field) }}
    return get_field(slot);
{% else %}
    return vec4f(0.0);
{% endif %}
}

fn end_acceleration(slot: u32) -> vec3f {
{% if extrapolated %}
    let before = get_acceleration(slot);
    return vector_in(before) + change_in(before) * min(clock.span / clock.last_dt, 2.0);
{% else %}
    return field_at(slot).xyz;
{% endif %}
}

fn end_velocity(slot: u32, pinned: bool) -> DoubleSingle {
    let after = end_acceleration(slot);
    let span = select(clock.span, 0.0, pinned);
{% if contacts %}
    {{ read(half_step_velocity) }}
    return ds_add(unpack_velocity(get_half_step_velocity(slot)), after * ({{ scheme.catch_up }} * span));
{% else %}
    {{ read(velocity) }}
    let before = vector_in(get_acceleration(slot));
    return ds_add(unpack_velocity(get_velocity(slot)), (before + {{ scheme.catch_up }} * (after - before)) * span);
{% endif %}
}
