// Turns the moments of each cell's far list into its local expansion. One pass serves all
// `args.a` levels; the highest cells, whose lists are longest, start first.
{% set moment_access = "read" %}
{% set local_access = "write" %}
{% include "physics/common.wgsl" %}
{% include "physics/tree/levels.wgsl" %}
{% include "physics/tree/cell.wgsl" %}
{% include "physics/tree/expansions.wgsl" %}
{% include "physics/tree/list.wgsl" %}
{{ array("notes", "vec4u", "read") }}
{{ array("pool", "u32", "read") }}
{{ entry(translate_width) }}

fn run(index: u32, group: u32, lane: u32) {
    if halted() || index >= level_start(args.a) {
        return;
    }
    let own = level_start(args.a) - 1u - index;
    var level = 0u;
    while own >= level_start(level + 1u) {
        level++;
    }
    if own >= level_start(level) + level_size(level) {
        return;
    }
    let receiver = cell_at(own);
    let lists = get_notes(2u * own + LISTS);
    var locals = Locals();
    for (var far = List(lists.x, lists.y); far.count > 0u;) {
        let at = take(&far);
        let source = cell_at(at);
        let offset = offset_to_cell(at, source.centre.high, receiver.centre, 0.02 * params.accuracy);
        let apart = separation(-offset, source.mass);
        add_translation(&locals, moments_at(at), apart, scale_of(source) * apart.inverse, scale_of(receiver) * apart.inverse);
    }
    store_locals(own, locals);
    check_loops_ran();
}
