// Flies a trial body on within the substep, and keeps the result.
{% include "physics/contacts/events.wgsl" %}
{% include "physics/contacts/flight.wgsl" %}
{{ array("trial", "vec4f", "write") }}
{{ array("trial_low", "vec2u", "write") }}
{{ array("carried", "vec4u", "write") }}
{{ array("trial_ledger", "vec4f", "write") }}

fn is_pinned(slot: u32) -> bool {
    return (get_trial_low(slot).y & PINNED) != 0u;
}

fn spend(slot: u32, energy_for_each_mass: f32) {
    if energy_for_each_mass != 0.0 {
        set_trial_ledger(slot, get_trial_ledger(slot) + vec4f(0.0, 0.0, energy_for_each_mass * get_trial(slot).w, 0.0));
    }
}

fn add_velocity(slot: u32, change: vec3f) {
    set_carried(slot, pack_velocity(wide_add(unpack_velocity(get_carried(slot)), change)));
}

// `support` and `push` come from the body's resting neighbours.
fn travel(slot: u32, until: f32, support: vec3f, push: vec3f) {
    if is_pinned(slot) {
        return;
    }
    let body = get_trial(slot);
    let began = chord_of(slot).w;
    take_off(slot, body.xyz, bitcast<vec3f>(get_carried(slot).xyz));
    flight.moved = push;
    flight.spent = dot(flight.acceleration, push);
    flight.acceleration += support;
    {% if flights %}
    fly(max(until - began, 0.0), false);
    {% else %}
    flight.gained = flight.acceleration * until;
    flight.moved = (flight.launch + 0.5 * flight.gained) * until;
    {% endif %}
    let place = wide_add(unpack_place(body.xyz, get_trial_low(slot)), flight.moved);
    set_trial(slot, vec4f(place.high, body.w));
    set_trial_low(slot, pack_place(place, 0u));
    add_velocity(slot, flight.gained);
    spend(slot, flight.spent - dot(support, flight.moved - push));
    if flight.hit.w > 0.0 {
        report(OFF_OBSTACLE, slot, flight.hit_obstacle, began + flight.hit_time, flight.hit.xyz, flight.hit.w);
    }
    set_paths(4u * slot + 1u, vec4f(flight.moved / max(until - began, 1e-30), until));
}
