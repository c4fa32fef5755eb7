// Notes the size of the force on each leaf at the last step, which its errors are held against.
// Before the first step none is known, and only convergence limits an expansion.
{% include "physics/common.wgsl" %}
{% include "physics/tree/levels.wgsl" %}
{% include "physics/tree/cell.wgsl" %}
{{ array("order", "u32", "read") }}
{{ array("acceleration", "vec4f", "read") }}
{{ array("notes", "vec4u", "write") }}
{{ entry(64) }}

fn run(leaf: u32, group: u32, lane: u32) {
    if halted() || leaf >= level_size(0u) {
        return;
    }
    let cell = cell_at(leaf);
    var pulls = no_pulls();
    for (var at = cell.first; at < cell.first + cell.count; at++) {
        let pull = get_acceleration(get_order(at)).w;
        add_pull(&pulls, select(log2(pull), 100.0, pull == 0.0));
    }
    set_notes(2u * leaf + FAMILY, vec4u(0u, 0u, leaf, bitcast<u32>(typical_pull(pulls))));
}
