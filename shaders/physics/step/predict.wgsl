// A body's position at `span` after its last step, from the forces that it had then.
{% include "physics/packing.wgsl" %}
{{ read(position, position_low, velocity, acceleration) }}

// The mean velocity over the span, less the one at its start.
fn mean_gain(slot: u32, span: f32) -> vec3f {
    let pull = vector_in(get_acceleration(slot));
{% if hermite %}
    {{ read(jerk, snap) }}
    let change = (get_jerk(slot).xyz + get_snap(slot).xyz * (0.25 * span)) * (span * (1.0 / 3.0));
    return (pull + change) * (0.5 * span);
{% else %}
    return pull * ({{ scheme.lead }} * span);
{% endif %}
}

fn is_pinned_in_store(slot: u32) -> bool {
    return flags_in(get_position_low(slot)) == PINNED;
}

fn predicted_position(slot: u32, span: f32) -> DoubleSingle {
    let start = unpack_position(get_position(slot).xyz, get_position_low(slot));
    let speed = unpack_velocity(get_velocity(slot));
    return ds_add(start, (speed.high + (speed.low + mean_gain(slot, span))) * span);
}
