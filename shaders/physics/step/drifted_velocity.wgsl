// A body's velocity at the end of the trial, before the new force is known.
{% include "physics/step/drift.wgsl" %}

{% if wakes %}
{{ read(trial_velocity) }}

fn drifted_velocity(slot: u32, pinned: bool) -> vec3f {
    return vector_in(get_trial_velocity(slot));
}
{% elif hermite %}
{% include "physics/step/extrapolate.wgsl" %}

fn drifted_velocity(slot: u32, pinned: bool) -> vec3f {
    return vector_in(get_velocity(slot)) + extrapolated_gain(slot, select(span_of(slot), 0.0, pinned));
}
{% else %}
{{ read(acceleration) }}

fn drifted_velocity(slot: u32, pinned: bool) -> vec3f {
    let gained = vector_in(get_acceleration(slot)) * select(span_of(slot), 0.0, pinned);
{% if contacts %}
    {{ read(trial_velocity) }}
    return vector_in(get_trial_velocity(slot)) + {{ scheme.catch_up }} * gained;
{% else %}
    return vector_in(get_velocity(slot)) + gained;
{% endif %}
}
{% endif %}
