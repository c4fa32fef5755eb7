// A body's velocity at the end of the trial, before the new force is known.
{% include "physics/step/drift.wgsl" %}

fn predicted_velocity(slot: u32, pinned: bool) -> vec3f {
{% if hermite %}
    return drifted_velocity(slot, pinned);
{% else %}
    {{ read(acceleration) }} {{ read(half_step_velocity if contacts else velocity) }}
    let gained = vector_in(get_acceleration(slot)) * select(span_of(slot), 0.0, pinned);
{% if contacts %}
    let velocity = vector_in(get_half_step_velocity(slot)) + {{ scheme.catch_up }} * gained;
{% else %}
    let velocity = vector_in(get_velocity(slot)) + gained;
{% endif %}
    return velocity;
{% endif %}
}
