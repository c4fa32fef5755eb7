// Lays out the sorted bits of each key in order. Later words only matter between bodies that share the first.
{% include "physics/common.wgsl" %}
{% include "physics/index/entry.wgsl" %}
{{ read(key_values) }} {{ write(sorted_keys) }} {{ entry(256) }}

fn first_word(index: u32) -> u32 {
    return get_key_values(args.start + min(index, clock.bodies - 1u)).x;
}

fn run(index: u32, group: u32, lane: u32) {
    if index >= clock.bodies || clock.rebuilds == 0u || halted() {
        return;
    }
    var key = vec4u(first_word(index), 0u, 0u, 0u);
{% if key_words > 1 %}
    if first_word(max(index, 1u) - 1u) == key.x || first_word(index + 1u) == key.x {
        {{ read(slot_keys) }}
        let slot = slot_in(get_key_values(args.start + index).y);
    {% for word in range(1, key_words) %}
        key[{{ word }}] = get_slot_keys(key_index(slot, {{ word }}u));
    {% endfor %}
        key[{{ key_words - 1 }}] &= 0xffffffffu << args.unsorted_bits;
    }
{% endif %}
    set_sorted_keys(index, key);
}
