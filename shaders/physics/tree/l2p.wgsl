// L2P: adds a leaf's local expansion to the field at each of its active bodies.
{% set local_access = "read" %}
{% include "physics/common.wgsl" %}
{% include "physics/pair.wgsl" %}
{% include "physics/index/cell.wgsl" %}
{% include "physics/tree/expansions.wgsl" %}
{% include "physics/index/target_group.wgsl" %}
{{ read(target_groups, order) }} {{ write(field) }} {{ entry(64) }}

fn run(index: u32, group: u32, lane: u32) {
    if halted() || index >= signals_target_groups() {
        return;
    }
    let number = get_target_groups(index);
    let leaf = cell_at(leaf_of_group(number));
    let expansion = locals_at(leaf_of_group(number));
    let first = first_of_group(number, leaf);
    let end = min(first + TARGETS, leaf.first + active_parts(leaf_of_group(number), leaf));
    for (var at = first; at < end; at++) {
        let slot = get_order(at);
        let far = l2p(expansion, sorted_body(at).xyz / scale_of(leaf), scale_of(leaf));
        {% if rates %}
        {{ read(cell_rates) }}
        let fourth = bitcast<f32>(get_cell_rates(leaf_of_group(number)));
{% else %}
        let fourth = {{ "far.w" if potential else "0.0" }};
{% endif %}
        set_field(slot, joined(get_field(slot), as_field(vec4f(far.xyz, fourth))));
    }
}
