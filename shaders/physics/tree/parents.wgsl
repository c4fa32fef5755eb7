// Builds the cells of level `args.a` from their children.
{% set cell_access = "write" %}
{% set moment_access = "write" %}
{% include "physics/common.wgsl" %}
{% include "physics/tree/levels.wgsl" %}
{% include "physics/tree/cell.wgsl" %}
{% include "physics/tree/expansions.wgsl" %}
{{ array("links", "u32", "read") }}
{{ array("sorted", "vec4f", "read") }}
{{ array("notes", "vec4u", "write") }}
{{ entry(32) }}

// The centre of mass, and the mass. Sums are relative to the first child, to keep their digits.
fn locate(cell: ptr<function, Cell>) {
    let anchor = cell_at(cell.first).centre;
    var weighted = vec4f(0.0);
    var plain = vec3f(0.0);
    for (var at = cell.first; at < cell.first + cell.count; at++) {
        let child = cell_at(at);
        let offset = wide_difference(child.centre, anchor);
        weighted += child.mass * vec4f(offset, 1.0);
        plain += offset;
    }
    cell.mass = weighted.w;
    cell.centre = wide_add(anchor, select(plain / f32(cell.count), weighted.xyz / weighted.w, weighted.w > 1e-36));
}

// Grandchildren bound the bodies more tightly than children do.
fn enclose(cell: ptr<function, Cell>) {
    for (var at = cell.first; at < cell.first + cell.count; at++) {
        let child = cell_at(at);
        let offset = wide_difference(child.centre, cell.centre);
        if magnitude(offset) + child.radius <= cell.radius {
            continue;
        }
        for (var part = child.first; part < child.first + child.count; part++) {
            if args.a == 1u {
                cell.radius = max(cell.radius, magnitude(offset + get_sorted(part).xyz));
            } else {
                let grandchild = cell_at(part);
                cell.radius = max(cell.radius, magnitude(wide_difference(grandchild.centre, cell.centre)) + grandchild.radius);
            }
        }
    }
}

fn run(index: u32, group: u32, lane: u32) {
    if halted() || index >= level_size(args.a) {
        return;
    }
    let own = level_start(args.a) + index;
    var cell = Cell();
    cell.first = get_links(2u * own);
    cell.next = get_links(2u * own + 1u);
    cell.count = get_links(2u * own + 2u) - cell.first;
    locate(&cell);
    enclose(&cell);

    var moments = Moments();
    var fourth = 0.0;
    var pulls = no_pulls();
    for (var at = cell.first; at < cell.first + cell.count; at++) {
        let child = cell_at(at);
        let share = select(0.0, child.mass / cell.mass, cell.mass > 1e-36);
        let scaled = wide_difference(child.centre, cell.centre) / scale_of(cell);
        add_child_moments(&moments, moments_at(at), share, -scaled, scale_of(child) / scale_of(cell));
        let out = dot(scaled, scaled);
        let within = (child.spread / scale_of(cell)) * (child.spread / scale_of(cell));
        fourth += share * (out * out + 3.0 * out * within + within * within);
        let pull = get_notes(2u * at + FAMILY).w;
        add_pull(&pulls, bitcast<f32>(pull));
        set_notes(2u * at + FAMILY, vec4u(0u, 0u, own, pull));
    }
    cell.spread = cell.radius * min(sqrt(sqrt(fourth)), 1.0);
    set_notes(2u * own + FAMILY, vec4u(0u, 0u, own, bitcast<u32>(typical_pull(pulls))));
    store_cell(own, cell);
    store_moments(own, moments);
}
