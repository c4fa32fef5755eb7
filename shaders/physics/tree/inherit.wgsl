// Adds the parent's local expansion to that of each cell of level `args.a`.
{% set local_access = "write" %}
{% include "physics/common.wgsl" %}
{% include "physics/tree/levels.wgsl" %}
{% include "physics/tree/cell.wgsl" %}
{% include "physics/tree/expansions.wgsl" %}
{{ array("notes", "vec4u", "read") }}
{{ entry(64) }}

fn run(index: u32, group: u32, lane: u32) {
    if halted() || index >= level_size(args.a) {
        return;
    }
    let own = level_start(args.a) + index;
    let above = get_notes(2u * own + FAMILY).z;
    let cell = cell_at(own);
    let parent = cell_at(above);
    let scale = scale_of(parent);
    var locals = locals_at(own);
    add_parent_locals(&locals, locals_at(above), wide_difference(cell.centre, parent.centre) / scale, scale_of(cell) / scale, scale);
    store_locals(own, locals);
}
