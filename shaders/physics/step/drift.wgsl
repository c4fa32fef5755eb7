// The drift: where each body is at the end of the trial. It is worked out wherever it is needed, and stored only by
// the kick. Contacts replace it with their own motion.
{% include "physics/packing.wgsl" %}

{% include "physics/step/elapsed.wgsl" %}

struct Drifted { position: DoubleSingle, mass: f32, pinned: bool }

// From a body's last step to the end of the trial.
fn span_of(slot: u32) -> f32 {
    return clock.span {% if own_steps %} + time_behind(slot) {% endif %};
}

fn drifted(slot: u32) -> Drifted {
{% if contacts %}
    {{ read(trial_position, trial_position_low) }}
    let body = get_trial_position(slot);
    let low = get_trial_position_low(slot);
    return Drifted(unpack_position(body.xyz, low), body.w, flags_in(low) == PINNED);
{% else %}
    {{ read(position, position_low, velocity, acceleration) }}
    let body = get_position(slot);
    let low = get_position_low(slot);
    let pinned = flags_in(low) == PINNED;
    let speed = unpack_velocity(get_velocity(slot));
    let span = select(span_of(slot), 0.0, pinned);
    {% if hermite %}
    {{ read(jerk, snap) }}
    let change = (get_jerk(slot).xyz + get_snap(slot).xyz * (0.25 * span)) * (span * (1.0 / 3.0));
    let gained = (vector_in(get_acceleration(slot)) + change) * (0.5 * span);
    {% else %}
    let gained = vector_in(get_acceleration(slot)) * ({{ scheme.lead }} * span);
    {% endif %}
    let moved = (speed.high + (speed.low + gained)) * span;
    return Drifted(ds_add(unpack_position(body.xyz, low), moved), body.w, pinned);
{% endif %}
}

{% if hermite %}
// What a body's velocity gains by the end of the trial, as predicted.
fn predicted_gain(slot: u32, pinned: bool) -> vec3f {
    let span = select(span_of(slot), 0.0, pinned);
    let change = (get_jerk(slot).xyz + get_snap(slot).xyz * (span * (1.0 / 3.0))) * (0.5 * span);
    return (vector_in(get_acceleration(slot)) + change) * span;
}

fn drifted_velocity(slot: u32, pinned: bool) -> vec3f {
    return vector_in(get_velocity(slot)) + predicted_gain(slot, pinned);
}
{% endif %}
