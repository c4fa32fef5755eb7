// Makes an accepted trial the state of its active bodies, with the closing kick. No other kernel of a step moves a body.
{% include "physics/common.wgsl" %}
{% include "physics/step/active.wgsl" %}
{% include "physics/step/end_velocity.wgsl" %}
{% if hermite and not extrapolated %}
{% include "physics/step/orbit.wgsl" %}
{% include "physics/step/hermite.wgsl" %}
{{ write(jerk, snap) }}
{% endif %}
{% if own_steps and not extrapolated %}
{% include "physics/faults.wgsl" %}
{% include "physics/step/level.wgsl" %}
{% endif %}
{{ write(position, position_low, velocity, acceleration) }} {{ entry(256) }}

fn run(slot: u32, group: u32, lane: u32) {
    if slot >= clock.bodies || clock.accepted == 0u || !is_active(slot) {
        return;
    }
    var body = drifted(slot);
    let span = span_of(slot);
    let before = get_acceleration(slot);
    let after = end_acceleration(slot);
    let motion = end_velocity(slot, body.pinned);
    var change = select(change_in(before), after - vector_in(before), args.purpose == STEP);
{% if hermite and not extrapolated %}
    body.position = corrected_position(slot, body.pinned);
    let end_snap = select(vec3f(0.0), end_derivatives(slot).snap / span / span, span > 0.0);
{% endif %}
{% if own_steps and not extrapolated %}
    if args.purpose == STEP {
        change *= choose_level(slot, body.pinned);
    } else {
        change = vec3f(0.0);
        choose_first_level(slot, body.pinned);
    }
{% endif %}
{% if hermite and not extrapolated %}
    set_jerk(slot, get_field_jerk(slot));
    // It only refines a prediction, and may overflow in a very close pass.
    set_snap(slot, vec4f(select(vec3f(0.0), end_snap, is_finite(end_snap)), 0.0));
{% endif %}
    set_velocity(slot, pack_velocity(motion));
    set_acceleration(slot, pack_acceleration(after, change));
    // Packing a position again could change its last bit.
    if span > 0.0 {
        set_position(slot, vec4f(body.position.high, body.mass));
        set_position_low(slot, pack_position(body.position, select(0u, PINNED, body.pinned)));
    }
}
