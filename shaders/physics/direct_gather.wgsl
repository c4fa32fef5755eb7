// Adds the `args.a` partial sums of each body, always in the same order.
{% include "physics/common.wgsl" %}
{{ array("partial", "vec4f", "read") }}
{{ array("field", "vec4f", "write") }}
{{ entry(64) }}

fn run(slot: u32, group: u32, lane: u32) {
    if slot >= params.bodies || halted() {
        return;
    }
    var sum = vec4f(0.0);
    for (var share = 0u; share < args.a; share++) {
        sum += get_partial(share * params.bodies + slot);
    }
    set_field(slot, sum);
}
