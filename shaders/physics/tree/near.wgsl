// For a few bodies of one leaf: the pairs with its near leaves, plus its local expansion.
{% set local_access = "read" %}
{% include "physics/common.wgsl" %}
{% include "physics/pair.wgsl" %}
{% include "physics/tree/cell.wgsl" %}
{% include "physics/tree/expansions.wgsl" %}
{% include "physics/tree/list.wgsl" %}
{{ array("notes", "vec4u", "read") }}
{{ array("pool", "u32", "read") }}
{{ array("sorted", "vec4f", "read") }}
{{ array("order", "u32", "read") }}
{{ array("field", "vec4f", "write") }}
{{ entry(near_width) }}

const ITEMS_IN_LEAF = {{ leaf // near_targets }}u;

fn run(index: u32, group: u32, lane: u32) {
    if halted() || index >= atomicLoad(&signals.near_items) {
        return;
    }
    let item = get_order(params.bodies + index);
    let leaf = item / ITEMS_IN_LEAF;
    let receiver = cell_at(leaf);
    let first = receiver.first + item % ITEMS_IN_LEAF * {{ near_targets }}u;
    let last = receiver.first + receiver.count - 1u;
    {
        let locals = locals_at(leaf);
        let scale = scale_of(receiver);
        {% for t in range(near_targets) %}
        let place{{ t }} = get_sorted(min(first + {{ t }}u, last)).xyz;
        var sum{{ t }} = locals_field(locals, place{{ t }} / scale, scale);
        {% endfor %}

        let lists = get_notes(2u * leaf + LISTS);
        var near = List(lists.z, lists.w);
        var shift = vec3f(0.0);
        var at = 0u;
        var end = 0u;
        // One loop over all sources, so that lanes with leaves of different sizes stay busy.
        while at < end || near.count > 0u {
            if at >= end {
                let source = cell_at(take(&near));
                shift = wide_difference(source.centre, receiver.centre);
                at = source.first;
                end = at + source.count;
            }
            {% for u in range(near_sources) %} {
                let body = get_sorted(min(at + {{ u }}u, end - 1u));
                let source = body.xyz + shift;
                let mass = select(0.0, body.w, at + {{ u }}u < end);
                {% for t in range(near_targets) %}
                sum{{ t }} = add_pair(sum{{ t }}, source - place{{ t }}, mass, at + {{ u }}u == first + {{ t }}u);
                {% endfor %}
            } {% endfor %}
            at += {{ near_sources }}u;
        }
        {% for t in range(near_targets) %}
        if first + {{ t }}u <= last {
            set_field(get_order(first + {{ t }}u), as_field(sum{{ t }}));
        }
        {% endfor %}
    }
    check_loops_ran();
}
