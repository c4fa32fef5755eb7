// A body's last tick. With own steps, that of a body on level k is the latest multiple of 2^k.
// A level changes only when its body gets a force, so this holds for one that is woken early too.
{% include "gpu/float.wgsl" %}

fn level_of(slot: u32) -> u32 {
{% if level is defined %}
    {{ read(level) }}
    return get_level(slot) & LEVEL_MASK;
{% else %}
    return 0u;
{% endif %}
}

{% if level is defined %}
// The level whose step is one code unit of time.
fn unit_level() -> u32 {
    return UNIT_LEVEL - clock.tick_doublings;
}

// The length of a step, which is a power of two and so is all exponent.
fn step_on(own_level: u32) -> f32 {
    return bitcast<f32>((EXPONENT_BIAS + own_level - unit_level()) << MANTISSA_BITS);
}

// The lowest `own_level` bits of the clock's tick, low word first.
fn ticks_behind(own_level: u32) -> vec2u {
    let low_mask = select((1u << (own_level % 32u)) - 1u, 0xffffffffu, own_level >= 32u);
    let high_mask = (1u << (max(own_level, 32u) - 32u)) - 1u;
    return clock.tick & vec2u(low_mask, high_mask);
}
{% endif %}

// The time from a body's last step to the clock's.
fn time_behind(slot: u32) -> f32 {
{% if level is defined %}
    let ticks = ticks_behind(level_of(slot));
    return f32(ticks.y) * step_on(32u) + f32(ticks.x) * step_on(0u);
{% else %}
    return 0.0;
{% endif %}
}

// From a body's last step to the end of the trial.
fn span_of(slot: u32) -> f32 {
    return clock.span {% if level is defined %} + time_behind(slot) {% endif %};
}
