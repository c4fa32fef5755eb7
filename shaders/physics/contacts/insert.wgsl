// Bounds each body's path, and lists it in the grid.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/contacts/grid.wgsl" %}
{{ array("trial", "vec4f", "read") }}
{% if bounce %}
{% include "physics/contacts/flight.wgsl" %}
{% include "physics/contacts/claim.wgsl" %}
{{ array("carried", "vec4u", "read") }}
{{ array("trial_low", "vec2u", "read") }}
{% endif %}
{{ entry(64) }}

fn run(slot: u32, group: u32, lane: u32) {
    if idle(slot) {
        return;
    }
    let place = get_trial(slot).xyz;
    var traits = traits_of(slot);
    var claim = NONE;
    {% if bounce %}
    // The path ends at the next bounce off an obstacle.
    let began = chord_of(slot).w;
    let left = substep_span() - began;
    take_off(slot, place, bitcast<vec3f>(get_carried(slot).xyz));
    var flown = left;
    if (get_trial_low(slot).y & PINNED) == 0u {
        flown = fly(left, true);
    }
    let reach = flight.moved;
    traits.x = select(substep_span(), began + flown, flown < left);
    claim = select(NONE, claim_on(slot, traits.x), flown < left);
    set_paths(4u * slot + 1u, vec4f(reach / max(flown, 1e-30), began));
    set_paths(4u * slot + 2u, traits);
    {% else %}
    let reach = -chord_of(slot).xyz * clock.span;
    {% endif %}
    set_scratch(claim_at(slot), claim);
    // The last term covers the rounding of the place.
    let bound = vec4f(place + 0.5 * reach, traits.y + 0.5 * magnitude(reach) + 4e-7 * magnitude(place));
    if traits.y < 0.0 || !is_finite(bound.xyz) || !is_finite(bound.www) {
        set_paths(4u * slot, vec4f(-1.0));
        return;
    }
    let level = level_of(bound);
    let hash = hash_of(cell_of(bound.xyz, level), level);
    let next = swap_scratch(bucket_of(hash), slot);
    {% if merge %}
    mark_scratch(filter_at(hash), 1u << (hash % 32u));
    {% endif %}
    set_paths(4u * slot, bound);
    set_paths(4u * slot + 3u, vec4f(pull_of(slot).xyz, link_bits(next)));
    if (atomicLoad(&signals.levels) & (1u << level)) == 0u {
        atomicOr(&signals.levels, 1u << level);
    }
}
