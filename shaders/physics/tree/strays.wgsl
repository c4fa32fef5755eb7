// A wide leaf beside a dense region would be near to all of it. Each of its bodies walks that
// region alone instead, as in a Barnes-Hut code.
{% set moment_access = "read" %}
{% include "physics/common.wgsl" %}
{% include "physics/pair.wgsl" %}
{% include "physics/tree/levels.wgsl" %}
{% include "physics/tree/cell.wgsl" %}
{% include "physics/tree/expansions.wgsl" %}
{% include "physics/tree/list.wgsl" %}
{% include "physics/tree/opening.wgsl" %}
{{ block("clock", "Clock", "uniform") }}
{{ array("notes", "vec4u", "read") }}
{{ array("pool", "u32", "read") }}
{{ array("sorted", "vec4f", "read") }}
{{ array("order", "u32", "read") }}
{{ array("field", "vec4f", "write") }}
{{ entry(64) }}

const LEAF = {{ leaf }}u;

fn run(index: u32, group: u32, lane: u32) {
    let leaf = index / LEAF;
    if leaf >= level_size(0u) || halted() {
        return;
    }
    let family = get_notes(2u * leaf + FAMILY);
    if family.y == 0u {
        return;
    }
    let receiver = cell_at(leaf);
    if index % LEAF >= receiver.count {
        return;
    }
    let own = receiver.first + index % LEAF;
    let place = get_sorted(own).xyz;
    // A lone walk meets many more cells than a leaf's lists hold, so each is allowed less.
    let allowance = 0.2 * clock.tolerance * exp2(bitcast<f32>(family.w));
    var entries = List(family.x, family.y);
    var sum = vec4f(0.0);
    var at = 0u;
    var end = 0u;
    while at != end || entries.count > 0u {
        let fresh = at == end;
        if fresh {
            at = take(&entries);
        }
        let source = cell_at(at);
        end = select(end, source.next, fresh);
        let offset = wide_difference(source.centre, receiver.centre) - place;
        var next = source.next;
        if is_far(source, offset, 0.0, allowance) {
            let apart = separation(-offset, source.mass);
            sum += moments_field(moments_at(at), apart, scale_of(source) * apart.inverse);
        } else if is_leaf(at) {
            for (var body = source.first; body < source.first + source.count; body++) {
                let other = get_sorted(body);
                sum = add_pair(sum, offset + other.xyz, other.w, false);
            }
        } else {
            next = source.first;
        }
        at = next;
    }
    let slot = get_order(own);
    set_field(slot, get_field(slot) + as_field(sum));
    check_loops_ran();
}
