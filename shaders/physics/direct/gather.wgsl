// Adds up each body's partial sums, always in the same order.
{% include "physics/common.wgsl" %}
{{ read(partial) }} {{ write(field) }} {{ entry(64) }}

fn run(slot: u32, group: u32, lane: u32) {
    if slot >= clock.bodies || halted() {
        return;
    }
    var sum = vec4f(0.0);
    for (var share = 0u; share < args.shares; share++) {
        sum += get_partial(share * clock.bodies + slot);
    }
    set_field(slot, sum);
}
