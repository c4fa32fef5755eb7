// Moves every body to its trial place, and samples the typical acceleration.
{% include "physics/common.wgsl" %}
{% include "physics/typical.wgsl" %}
{{ block("clock", "Clock", "uniform") }}
{{ array("place", "vec4f", "read") }}
{{ array("place_low", "vec2u", "read") }}
{{ array("velocity", "vec4u", "read") }}
{{ array("acceleration", "vec4f", "read") }}
{{ array("trial", "vec4f", "write") }}
{{ array("trial_low", "vec2u", "write") }}
{{ entry(256) }}

fn run(slot: u32, group: u32, lane: u32) {
    if slot >= params.bodies || halted() {
        return;
    }
    let body = get_place(slot);
    let low = get_place_low(slot);
    let pull = get_acceleration(slot).xyz;
    let velocity = unpack_velocity(get_velocity(slot));
    let drift = (velocity.high + (velocity.low + pull * ({{ scheme.lead }} * clock.span))) * clock.span;
    let place = wide_add(unpack_place(body.xyz, low), drift);
    set_trial(slot, vec4f(place.high, body.w));
    set_trial_low(slot, pack_place(place, low.y & PINNED));
    if !is_finite(place.high) {
        atomicMin(&signals.not_finite_slot, slot);
    }
    sample_pull(slot, pull);
}
