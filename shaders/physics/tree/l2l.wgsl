// L2L: adds the parent's local expansion to that of each cell of a level.
{% set local_access = "write" %}
{% include "physics/common.wgsl" %}
{% include "physics/index/levels.wgsl" %}
{% include "physics/index/cell.wgsl" %}
{% include "physics/tree/expansions.wgsl" %}
{{ read(lists) }} {{ entry(64) }}

fn run(index: u32, group: u32, lane: u32) {
    if halted() || index >= level_size(args.level) {
        return;
    }
    let own = level_start(args.level) + index;
    if !is_active_cell(own) {
        return;
    }
    let above = get_lists(own).parent;
{% if rates %}
    {{ write(cell_rates) }}
    set_cell_rates(own, max(get_cell_rates(own), get_cell_rates(above)));
{% endif %}
    let cell = cell_at(own);
    let parent = cell_at(above);
    let scale = scale_of(parent);
    var sum = locals_at(own);
    l2l(&sum, locals_at(above), ds_difference(cell.centre, parent.centre) / scale, scale_of(cell) / scale, scale);
    store_locals(own, sum);
}
