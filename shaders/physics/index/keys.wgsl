// Works out each body's key, and pairs its last word with the body, for the sort.
// An index that is only refitted keeps its order, so the pairs are put where the sort would have left them.
{% include "physics/common.wgsl" %}
{% include "physics/faults.wgsl" %}
{% include "physics/body_softening.wgsl" %}
{% include "physics/step/active.wgsl" %}
{% include "physics/step/drift.wgsl" %}
{% include "physics/index/key.wgsl" %}
{% include "physics/index/entry.wgsl" %}
{{ write(key_values) }} {{ entry(256) }}

fn class_of(slot: u32) -> u32 {
    let own = vec4f(half_square(slot));
    let edges_below = vec4u(own >= params.lower_class_edges) + vec4u(own >= params.upper_class_edges);
    return select(0u, dot(edges_below, vec4u(1u)), CLASS_BITS > 0u);
}

fn entry_for(slot: u32) -> u32 {
    return select(slot | INACTIVE, slot, is_active(slot));
}

fn run(index: u32, group: u32, lane: u32) {
    if index >= clock.bodies || clock.running == 0u {
        return;
    }
{% if own_steps %}
    if clock.rebuilds == 0u {
        {{ read(order) }}
        set_key_values(args.start + index, vec2u(0u, entry_for(get_order(index))));
        return;
    }
{% endif %}
    let point = drifted(index).position;
    let at = coordinates_of(point, class_of(index));
    set_key_values(index, vec2u(key_word(at, KEY_WORDS - 1u), entry_for(index)));
{% for word in range(key_words if key_words > 1 else 0) %}
    {{ write(slot_keys) }}
    set_slot_keys(key_index(index, {{ word }}u), key_word(at, {{ word }}u));
{% endfor %}
    if !is_finite(point.high) {
        raise_not_finite(index);
    }
}
