// P2M: finds each leaf's centre, size and moments, and makes its bodies relative to that centre.
// It also lists the target groups of the leaves that have an active body.
{% set builds_cells = true %}
{% set moment_access = "write" %}
{% include "physics/common.wgsl" %}
{% include "physics/faults.wgsl" %}
{% include "physics/step/active.wgsl" %}
{% include "physics/step/drift.wgsl" %}
{% include "physics/tree/levels.wgsl" %}
{% include "physics/tree/links.wgsl" %}
{% include "physics/tree/cell.wgsl" %}
{% include "physics/tree/expansions.wgsl" %}
{% include "physics/tree/target_group.wgsl" %}
{{ read(order) }} {{ write(sorted, target_groups) }} {{ entry(64) }}

var<workgroup> group_items: atomic<u32>;
var<workgroup> first_group_item: u32;

fn describe_leaf(leaf: u32, first: u32, end: u32) {
    var weighted = vec4f(0.0);
    var plain = vec3f(0.0);
    for (var at = first; at < end; at++) {
        let body = get_sorted(at);
        weighted += body.w * vec4f(body.xyz, 1.0);
        plain += body.xyz;
    }
    let massive = weighted.w > 1e-36;
    let per_mass = select(0.0, 1.0 / weighted.w, massive);
    let shift = select(plain / f32(end - first), weighted.xyz * per_mass, massive);
    var radius = 0.0;
    for (var at = first; at < end; at++) {
        radius = max(radius, magnitude(get_sorted(at).xyz - shift));
    }
    let centre = ds_add(drifted(get_order(first)).position, shift);
    var cell = Cell(centre, radius, weighted.w, 0.0, first, end - first, get_links(next_link(leaf)), CellSoftening());
{% if own_softening %}
    let lead = sorted_half_square(first);
    // The mean, the least and the greatest, from the first body's.
    var gaps = vec3f(0.0);
    for (var at = first; at < end; at++) {
        let gap = sorted_half_square(at) - lead;
        gaps = vec3f(gaps.x + gap * get_sorted(at).w * per_mass, min(gaps.y, gap), max(gaps.z, gap));
    }
    cell.softening = CellSoftening(max(lead + gaps.x, 0.5 * {{ least_square }}), max(gaps.x - gaps.y, gaps.z - gaps.x));
{% endif %}

    var sum = Moments();
    var fourth = 0.0;
    for (var at = first; at < end; at++) {
        let body = get_sorted(at) - vec4f(shift, 0.0);
        set_sorted(at, body);
        let scaled = body.xyz / scale_of(cell);
        p2m(&sum, body.w * per_mass, -scaled);
        fourth += body.w * per_mass * dot(scaled, scaled) * dot(scaled, scaled);
    }
    cell.spread = radius * sqrt(sqrt(fourth));
    store_cell(leaf, cell);
    store_moments(leaf, sum);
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
        let first = get_links(first_link(leaf));
        describe_leaf(leaf, first, first + linked_count(leaf));
        var has_active = false;
        for (var at = first; at < first + linked_count(leaf) && !has_active; at++) {
            has_active = is_active(get_order(at));
        }
        items = select(0u, groups_for(linked_count(leaf)), has_active);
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
