// Readies each body for its swept motion.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/contacts/clear_search.wgsl" %}
{{ read(acceleration, material, trial_bulk) }} {{ write(trial_velocity) }} {{ entry(256) }}

fn run(slot: u32, group: u32, lane: u32) {
    if idle(slot) {
        return;
    }
    let own_drag = get_material(slot).x;
    let own_restitution = get_material(slot).y;
    let drag = select(surroundings.drag, own_drag, own_drag >= 0.0);
    let total = select(vector_in(get_acceleration(slot)) + surroundings.gravity, vec3f(0.0), is_pinned(slot));
    set_chord(slot, Chord());
    set_traits(slot, Traits(clock.span, get_trial_bulk(slot).radius, drag, own_restitution));
    set_course(slot, total, NONE);
{% if scheme.lead != 0.5 %}
    // An Euler step is a parabola that starts with the wrong velocity.
    let head_start = total * ({{ scheme.lead - 0.5 }} * clock.span);
    set_trial_velocity(slot, pack_velocity(ds_add(unpack_velocity(get_trial_velocity(slot)), head_start)));
{% endif %}
    clear_search(slot);
}
