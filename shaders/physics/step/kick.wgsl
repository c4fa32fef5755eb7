// Makes an accepted trial the state of its active bodies, with the closing kick. No other kernel of a step moves a body.
{% set corrects = hermite and not extrapolated %}
{% set chooses_levels = own_steps and not extrapolated %}
{% include "physics/common.wgsl" %}
{% include "physics/step/end_velocity.wgsl" %}
{% if corrects %}
{% include "physics/step/orbit.wgsl" %}
{% include "physics/step/hermite.wgsl" %}
{{ write(jerk, snap) }}
{% endif %}
{% if chooses_levels %}
{% include "physics/faults.wgsl" %}
{% include "physics/step/level.wgsl" %}
{% endif %}
{{ write(position, position_low, velocity, acceleration) }} {{ entry(256) }}

fn store_position(slot: u32, body: Drifted) {
    set_position(slot, vec4f(body.position.high, body.mass));
    set_position_low(slot, pack_position(body.position, select(0u, PINNED, body.pinned)));
}

{% if corrects %}
// It only refines a prediction, and may overflow in a very close pass.
fn end_snap(slot: u32) -> vec3f {
    let span = span_of(slot);
    let found = end_derivatives(slot).snap / span / span;
    return select(vec3f(0.0), found, span > 0.0 && is_finite(found) && !is_woken(slot));
}
{% endif %}

fn kick(slot: u32) {
    var body = drifted(slot);
    let has_moved = span_of(slot) > 0.0;
    let before = get_acceleration(slot);
    let after = end_acceleration(slot);
    let motion = end_velocity(slot, body.pinned);
    let goes_on = args.purpose == STEP && !is_woken(slot);
    var change = select(change_in(before), after - vector_in(before), args.purpose == STEP);
{% if corrects %}
    if !is_woken(slot) {
        body.position = corrected_position(slot, body.pinned);
    }
    let next_snap = end_snap(slot);
{% endif %}
{% if chooses_levels %}
    if goes_on {
        change *= choose_level(slot, body.pinned);
    } else {
        change = vec3f(0.0);
        choose_first_level(slot, body.pinned);
    }
{% endif %}
{% if corrects %}
    set_jerk(slot, get_field_jerk(slot));
    set_snap(slot, vec4f(next_snap, 0.0));
{% endif %}
    set_velocity(slot, pack_velocity(motion));
    set_acceleration(slot, pack_acceleration(after, change));
    // Packing a position again could change its last bit.
    if has_moved {
        store_position(slot, body);
    }
}

fn run(slot: u32, group: u32, lane: u32) {
    if slot >= clock.bodies || clock.accepted == 0u {
        return;
    }
{% if wakes %}
    if (get_trial_velocity(slot).w & DEPARTED) != 0u {
        store_position(slot, drifted(slot));
        {{ "retire(slot);" if chooses_levels else "" }}
        return;
    }
{% endif %}
    if is_active(slot) {
        kick(slot);
    }
}
