// Flies a trial body on within the substep, and keeps the result.
{% include "physics/contacts/events.wgsl" %}
{% include "physics/contacts/swept_motion.wgsl" %}
{{ write(trial_position, trial_position_low, trial_velocity, trial_bulk) }}

fn dissipate(slot: u32, energy_for_each_mass: f32) {
    if energy_for_each_mass != 0.0 {
        var bulk = get_trial_bulk(slot);
        bulk.dissipated += energy_for_each_mass * mass_of(slot);
        set_trial_bulk(slot, bulk);
    }
}

fn add_velocity(slot: u32, change: vec3f) {
    set_trial_velocity(slot, pack_velocity(ds_add(unpack_velocity(get_trial_velocity(slot)), change)));
}

// `support` and `push` come from the body's resting neighbours.
fn travel(slot: u32, until: f32, support: vec3f, push: vec3f) {
    if is_pinned(slot) {
        return;
    }
    let body = get_trial_position(slot);
    let began = chord_of(slot).time;
    take_off(slot, body.xyz, vector_in(get_trial_velocity(slot)));
    motion.moved = push;
    motion.dissipated = dot(motion.acceleration, push);
    motion.acceleration += support;
    {% if flights %}
    fly(max(until - began, 0.0), false);
    {% else %}
    motion.gained = motion.acceleration * until;
    motion.moved = (motion.launch + 0.5 * motion.gained) * until;
    {% endif %}
    let at = ds_add(unpack_position(body.xyz, get_trial_position_low(slot)), motion.moved);
    set_trial_position(slot, vec4f(at.high, body.w));
    set_trial_position_low(slot, pack_position(at, 0u));
    add_velocity(slot, motion.gained);
    dissipate(slot, motion.dissipated - dot(support, motion.moved - push));
    if motion.hit_speed > 0.0 {
        report(OFF_OBSTACLE, slot, motion.hit_obstacle, began + motion.hit_time, motion.hit_position, motion.hit_speed);
    }
    set_chord(slot, Chord(motion.moved / max(until - began, 1e-30), until));
}
