// Counts each cell's work, and the mass that its lists hold, for the benchmark and the checks.
// Level `args.a` adds to what its parents found.
{% include "physics/common.wgsl" %}
{% include "physics/tree/levels.wgsl" %}
{% include "physics/tree/cell.wgsl" %}
{% include "physics/tree/list.wgsl" %}
{{ array("notes", "vec4u", "read") }}
{{ array("pool", "u32", "read") }}
{{ array("census", "vec4f", "write") }}
{{ entry(64) }}

// The mass and the number of parts of the cells in a list.
fn contents(head: u32, count: u32) -> vec2f {
    var sum = vec2f(0.0);
    for (var list = List(head, count); list.count > 0u;) {
        let source = cell_at(take(&list));
        sum += vec2f(source.mass, f32(source.count));
    }
    return sum;
}

fn run(index: u32, group: u32, lane: u32) {
    if index >= level_size(args.a) {
        return;
    }
    let own = level_start(args.a) + index;
    let lists = get_notes(2u * own + LISTS);
    let family = get_notes(2u * own + FAMILY);
    var found = vec4f(contents(lists.x, lists.y).x, f32(lists.y), 0.0, 0.0);
    if family.z != own {
        found.x += get_census(family.z).x;
    }
    if args.a == 0u {
        let near = contents(lists.z, lists.w);
        let bodies = f32(cell_at(own).count);
        found += vec4f(near.x + contents(family.x, family.y).x, 0.0, bodies * near.y, bodies * f32(family.y));
    }
    set_census(own, found);
}
