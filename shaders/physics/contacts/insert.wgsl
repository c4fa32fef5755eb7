// Bounds each body's path, and lists it in the grid.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/contacts/grid.wgsl" %}
{% if bounce %}
{% include "physics/contacts/swept_motion.wgsl" %}
{% include "physics/contacts/earliest_contact.wgsl" %}
{{ read(trial_velocity) }}
{% endif %}
{{ entry(64) }}

// It covers the rounding of a position, as a share of it.
const BOUND_MARGIN = 4e-7;

fn run(slot: u32, group: u32, lane: u32) {
    if idle(slot) {
        return;
    }
    let at = get_trial_position(slot).xyz;
    var traits = traits_of(slot);
    var key = NONE;
    {% if bounce %}
    // The path ends at the next bounce off an obstacle.
    let began = chord_of(slot).time;
    let left = substep_span() - began;
    take_off(slot, at, vector_in(get_trial_velocity(slot)));
    var flown = left;
    if !is_pinned(slot) {
        flown = fly(left, true);
    }
    let reach = motion.moved;
    traits.end_time = select(substep_span(), began + flown, flown < left);
    key = select(NONE, contact_key(slot, traits.end_time), flown < left);
    set_chord(slot, Chord(reach / max(flown, 1e-30), began));
    set_traits(slot, traits);
    {% else %}
    let reach = -chord_of(slot).velocity * clock.span;
    {% endif %}
    set_earliest(slot, key);
    let bound = Sphere(at + 0.5 * reach, traits.radius + 0.5 * magnitude(reach) + BOUND_MARGIN * magnitude(at));
    if traits.radius < 0.0 || !is_finite(bound.centre) || !is_finite(vec3f(bound.radius)) {
        set_bound(slot, Sphere(vec3f(0.0), -1.0));
        return;
    }
    let level = grid_of(bound);
    let hash = hash_of(cell_of(bound.centre, level), level);
    let next = atomic_exchange_buckets(bucket_of(hash), slot);
    {% if merge %}
    atomic_or_occupancy(filter_at(hash), 1u << (hash % 32u));
    {% endif %}
    set_bound(slot, bound);
    set_course(slot, acceleration_of(slot), next);
    if (signals_grid_levels() & (1u << level)) == 0u {
        atomicOr(&signals.grid_levels, 1u << level);
    }
}
