// The drift: where each body is at the end of the trial. It is worked out wherever it is needed, and stored only by
// the kick. Contacts replace it with their own motion.
{% include "physics/packing.wgsl" %}

struct Drifted { position: DoubleSingle, mass: f32, pinned: bool }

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
    let gained = vector_in(get_acceleration(slot)) * select({{ scheme.lead }} * clock.span, 0.0, pinned);
    let moved = (speed.high + (speed.low + gained)) * clock.span;
    return Drifted(ds_add(unpack_position(body.xyz, low), moved), body.w, pinned);
{% endif %}
}
