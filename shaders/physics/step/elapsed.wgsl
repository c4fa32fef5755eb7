// With own steps, a body on level k last had a force at the latest tick that is a multiple of 2^k.

fn level_of(slot: u32) -> u32 {
{% if level is defined %}
    {{ read(level) }}
    return get_level(slot) & LEVEL_MASK;
{% else %}
    return 0u;
{% endif %}
}

// The time from a body's last step to the clock's.
fn time_behind(slot: u32) -> f32 {
{% if level is defined %}
    let own = level_of(slot);
    let low = clock.tick.x & select((1u << (own % 32u)) - 1u, 0xffffffffu, own >= 32u);
    let high = clock.tick.y & ((1u << (max(own, 32u) - 32u)) - 1u);
    return f32(high) * step_on(32u) + f32(low) * step_on(0u);
{% else %}
    return 0.0;
{% endif %}
}

{% if level is defined %}
fn step_on(own: u32) -> f32 {
    return bitcast<f32>((127u + own - UNIT_LEVEL) << 23u);
}
{% endif %}
