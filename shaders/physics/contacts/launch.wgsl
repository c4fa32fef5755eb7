// Readies each body for its swept motion, and clears what the search will fill.
{% include "physics/contacts/common.wgsl" %}
{{ read(acceleration, material, trial_bulk) }} {{ write(half_step_velocity) }} {{ entry(256) }}

fn run(slot: u32, group: u32, lane: u32) {
    if idle(slot) {
        return;
    }
    let own = get_material(slot);
    let own_drag = own.x;
    let own_restitution = own.y;
    let total = select(vector_in(get_acceleration(slot)) + surroundings.gravity, vec3f(0.0), is_pinned(slot));
    set_chord(slot, Chord());
    set_traits(slot, Traits(clock.span, get_trial_bulk(slot).radius, select(surroundings.drag, own_drag, own_drag >= 0.0), own_restitution));
    set_course(slot, total, NONE);
{% if scheme.lead != 0.5 %}
    // An Euler step is a parabola that starts with the wrong velocity.
    set_half_step_velocity(slot, pack_velocity(ds_add(unpack_velocity(get_half_step_velocity(slot)), total * ({{ scheme.lead - 0.5 }} * clock.span))));
{% endif %}
{% if merge or bounce %}
    {{ write(buckets) }}
    set_buckets(2u * slot, NONE);
    set_buckets(2u * slot + 1u, NONE);
{% endif %}
{% if merge %}
    {{ write(occupancy, merger_rows) }}
    set_occupancy(slot, 0u);
    set_merger_rows(slot, NONE);
{% elif bounce %}
    {{ write(supports) }}
    for (var word = spring_at(slot); word < spring_at(slot + 1u); word++) {
        set_supports(word, 0u);
    }
{% endif %}
}
