// Each body's acceleration and velocity at the end of the trial. With `extrapolated`, no force is needed.
{% include "physics/step/active.wgsl" %}
{% include "physics/step/drift.wgsl" %}
{% include "physics/step/extrapolate.wgsl" %}
{{ read(velocity) }}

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
{% if extrapolated %}
    return extrapolated_acceleration(slot, span_of(slot));
{% else %}
    return field_at(slot).xyz;
{% endif %}
}

// What a body's velocity gains over its step.
fn gain_over(slot: u32, span: f32) -> vec3f {
    let before = vector_in(get_acceleration(slot));
    let after = end_acceleration(slot);
{% if hermite and extrapolated %}
    return extrapolated_gain(slot, span);
{% elif hermite %}
    {{ read(field_jerk) }}
    let bend = (get_jerk(slot).xyz - get_field_jerk(slot).xyz) * (span * (1.0 / 12.0));
    return (0.5 * (before + after) + bend) * span;
{% else %}
    return (before + {{ scheme.catch_up }} * (after - before)) * span;
{% endif %}
}

fn end_velocity(slot: u32, pinned: bool) -> DoubleSingle {
    let span = select(span_of(slot), 0.0, pinned);
{% if contacts and not wakes %}
    // The flight has left out only the closing kick.
    {{ read(trial_velocity) }}
    return ds_add(unpack_velocity(get_trial_velocity(slot)), end_acceleration(slot) * ({{ scheme.catch_up }} * span));
{% else %}
    {% if wakes %}
    if is_woken(slot) {
        return unpack_velocity(get_trial_velocity(slot));
    }
    {% endif %}
    return ds_add(unpack_velocity(get_velocity(slot)), gain_over(slot, span));
{% endif %}
}
