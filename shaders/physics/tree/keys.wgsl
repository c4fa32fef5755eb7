// Writes word `args.a` of each body's key into the pairs at `args.b`; `args.c` starts from id order.
{% include "physics/common.wgsl" %}
{% include "physics/tree/key.wgsl" %}
{{ array("pairs", "vec2u", "write") }}
{{ entry(256) }}

fn run(index: u32, group: u32, lane: u32) {
    if index >= params.bodies || halted() {
        return;
    }
    var slot = index;
    if args.c == 0u {
        slot = get_pairs(args.b + index).y;
    }
    set_pairs(args.b + index, vec2u(key_word(coordinates_of(slot), args.a), slot));
}
