// Finds each leaf's centre and size, and makes its bodies relative to that centre. It also lists the active bodies, in
// target groups.
{% include "physics/common.wgsl" %}
{% include "physics/faults.wgsl" %}
{% include "physics/step/active.wgsl" %}
{% include "physics/step/drift.wgsl" %}
{% include "physics/index/levels.wgsl" %}
{% include "physics/index/store_cell.wgsl" %}
{% include "physics/index/target_group.wgsl" %}
{{ read(order) }} {{ write(sorted, target_groups) }} {{ entry(64) }}

var<workgroup> group_items: atomic<u32>;
var<workgroup> first_group_item: u32;

fn described(leaf: u32) -> Cell {
    var cell = linked_cell(leaf);
    let end = cell.first + cell.count;
    var weighted = vec4f(0.0);
    var plain = vec3f(0.0);
    for (var at = cell.first; at < end; at++) {
        let body = sorted_body(at);
        weighted += body.w * vec4f(body.xyz, 1.0);
        plain += body.xyz;
    }
    let shift = mean_offset(weighted, plain, cell.count);
    cell.mass = weighted.w;
    cell.centre = ds_add(drifted(get_order(cell.first)).position, shift);
    // The sum of share × (distance / radius)^4 is scaled down whenever the radius grows.
    var fourth = 0.0;
    for (var at = cell.first; at < end; at++) {
        let body = sorted_body(at) - vec4f(shift, 0.0);
        set_sorted(at, bitcast<vec4u>(body));
        let distance = magnitude(body.xyz);
        let before = cell.radius;
        cell.radius = max(before, distance);
        let ratios = vec2f(before, distance) / scale_of(cell);
        fourth = dot(vec2f(fourth, body.w * per_mass(cell)), (ratios * ratios) * (ratios * ratios));
    }
    cell.spread = cell.radius * sqrt(sqrt(fourth));
    return cell;
}

fn count_active(cell: Cell) -> u32 {
{% if own_steps %}
    var count = 0u;
    while count < cell.count && is_active(get_order(cell.first + count)) {
        count++;
    }
    return count;
{% else %}
    return cell.count;
{% endif %}
}

fn run(leaf: u32, group: u32, lane: u32) {
    if lane == 0u {
        atomicStore(&group_items, 0u);
    }
    if group_halted(lane) {
        return;
    }
    var items = 0u;
    if leaf < level_size(0u) {
        let cell = described(leaf);
        let targets = count_active(cell);
        store_cell(leaf, cell, targets);
        items = groups_for(targets);
    }
    // The order of items varies from run to run, but no item's result depends on it.
    let own_item = atomicAdd(&group_items, items);
    workgroupBarrier();
    if lane == 0u {
        first_group_item = atomicAdd(&signals.target_groups, atomicLoad(&group_items));
    }
    let start = workgroupUniformLoad(&first_group_item) + own_item;
    for (var item = 0u; item < items; item++) {
        set_target_groups(start + item, group_number(leaf, item));
    }
}
