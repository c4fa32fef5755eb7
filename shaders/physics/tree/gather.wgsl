// Copies the bodies of the sorted pairs at `args.b` into tree order. Within a leaf they go in id
// order, so that no result depends on how many key bits were sorted. Places are relative to the
// leaf's first body.
{% include "physics/common.wgsl" %}
{% include "physics/tree/marks.wgsl" %}
{{ array("pairs", "vec2u", "read") }}
{{ array("marks", "u32", "read") }}
{{ array("trial", "vec4f", "read") }}
{{ array("trial_low", "vec2u", "read") }}
{{ array("sorted", "vec4f", "write") }}
{{ array("order", "u32", "write") }}
{{ entry(256) }}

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
    if index >= params.bodies || halted() {
        return;
    }
    let slot = get_pairs(args.b + index).y;
    let body = get_trial(slot);
    let place = unpack_place(body.xyz, get_trial_low(slot));
    var goes_to = leaf_start(index);
    var anchor = slot;
    let end = leaf_end(index);
    for (var mate = goes_to; mate < end; mate++) {
        let other = get_pairs(args.b + mate).y;
        goes_to += u32(other < slot);
        anchor = min(anchor, other);
    }
    let offset = wide_difference(place, unpack_place(get_trial(anchor).xyz, get_trial_low(anchor)));
    set_sorted(goes_to, vec4f(offset, body.w));
    set_order(goes_to, slot);
}
