// Notes the size of the force on each leaf at the last step, and whether it has an active body.
{% set marks_active_cells = true %}
{% include "physics/common.wgsl" %}
{% include "physics/packing.wgsl" %}
{% include "physics/step/active.wgsl" %}
{% include "physics/tree/active_cells.wgsl" %}
{% include "physics/tree/levels.wgsl" %}
{% include "physics/tree/cell.wgsl" %}
{% include "physics/tree/acceleration_scale.wgsl" %}
{{ read(order, acceleration) }} {{ write(lists) }} {{ entry(64) }}

fn run(leaf: u32, group: u32, lane: u32) {
    if halted() || leaf >= level_size(0u) {
        return;
    }
    let cell = cell_at(leaf);
    var terms = NO_TERMS;
    var has_active = false;
    for (var at = cell.first; at < cell.first + cell.count; at++) {
        let size = magnitude(vector_in(get_acceleration(get_order(at))));
        add_term(&terms, select(log2(size), UNKNOWN_SCALE, size == 0.0));
        has_active = has_active || is_active(get_order(at));
    }
    mark_active_cell(leaf, has_active);
    set_lists(leaf, without_lists(leaf, acceleration_scale(terms)));
}
