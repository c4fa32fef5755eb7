// Copies the drifted bodies into the index's order. In a leaf the active ones come first, and then the order is that of
// the slots, so that no result depends on how many key bits were sorted. Positions are relative to the leaf's first body.
{% include "physics/common.wgsl" %}
{% include "physics/step/drift.wgsl" %}
{% include "physics/index/entry.wgsl" %}
{{ read(key_values, marks) }} {{ write(sorted, order) }} {{ entry(256) }}

// The last mark at or before `index`.
fn leaf_start(index: u32) -> u32 {
    var word = index / 32u;
    var bits = get_marks(word) & (0xffffffffu >> (31u - index % 32u));
    while bits == 0u {
        word--;
        bits = get_marks(word);
    }
    return 32u * word + firstLeadingBit(bits);
}

// The first mark after `index`.
fn leaf_end(index: u32) -> u32 {
    var word = index / 32u;
    var bits = get_marks(word) & (0xfffffffeu << (index % 32u));
    while bits == 0u {
        word++;
        bits = get_marks(word);
    }
    return 32u * word + firstTrailingBit(bits);
}

fn run(index: u32, group: u32, lane: u32) {
    if index >= clock.bodies || halted() {
        return;
    }
    let entry = get_key_values(args.start + index).y;
    var goes_to = leaf_start(index);
    var first = entry;
    let end = leaf_end(index);
    for (var mate = goes_to; mate < end; mate++) {
        let other = get_key_values(args.start + mate).y;
        goes_to += u32(other < entry);
        first = min(first, other);
    }
    let slot = slot_in(entry);
    let body = drifted(slot);
    let offset = ds_difference(body.position, drifted(slot_in(first)).position);
    set_sorted(goes_to, bitcast<vec4u>(vec4f(select(offset, vec3f(0.0), first == entry), body.mass)));
    set_order(goes_to, slot);
{% if own_softening %}
    {{ write(sorted_softening) }} {{ read(softening) }}
    set_sorted_softening(goes_to, bitcast<u32>(get_softening(slot)));
{% endif %}
}
