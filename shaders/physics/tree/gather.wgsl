// Copies the drifted bodies into tree order. Within a leaf they keep the order of their slots, so that no result
// depends on how many key bits were sorted. Positions are relative to the leaf's first body.
{% include "physics/common.wgsl" %}
{% include "physics/step/drift.wgsl" %}
{{ read(key_values, marks) }} {{ write(sorted, order) }} {{ entry(256) }}

fn leaf_start(index: u32) -> u32 {
    var word = index / 32u;
    var bits = get_marks(word) & (0xffffffffu >> (31u - index % 32u));
    while bits == 0u {
        word--;
        bits = get_marks(word);
    }
    return 32u * word + firstLeadingBit(bits);
}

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
    let slot = get_key_values(args.start + index).y;
    let body = drifted(slot);
    var goes_to = leaf_start(index);
    var anchor = slot;
    let end = leaf_end(index);
    for (var mate = goes_to; mate < end; mate++) {
        let other = get_key_values(args.start + mate).y;
        goes_to += u32(other < slot);
        anchor = min(anchor, other);
    }
    let offset = select(ds_difference(body.position, drifted(anchor).position), vec3f(0.0), anchor == slot);
    set_sorted(goes_to, vec4f(offset, body.mass));
    set_order(goes_to, slot);
{% if own_softening %}
    {{ write(sorted_softening) }} {{ read(softening) }}
    set_sorted_softening(goes_to, bitcast<u32>(get_softening(slot)));
{% endif %}
}
