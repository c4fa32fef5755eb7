// M2M: builds the cells of one level from their children.
{% set builds_cells = true %}
{% set marks_active_cells = true %}
{% set moment_access = "write" %}
{% include "physics/common.wgsl" %}
{% include "physics/tree/levels.wgsl" %}
{% include "physics/tree/links.wgsl" %}
{% include "physics/tree/cell.wgsl" %}
{% include "physics/tree/active_cells.wgsl" %}
{% include "physics/tree/acceleration_scale.wgsl" %}
{% include "physics/tree/expansions.wgsl" %}
{{ read(sorted) }} {{ write(lists) }} {{ entry(32) }}

// The centre of mass, and the mass. Sums are relative to the first child, to keep their digits.
fn locate(cell: ptr<function, Cell>) {
    let anchor = cell_at(cell.first).centre;
    var weighted = vec4f(0.0);
    var plain = vec3f(0.0);
    for (var at = cell.first; at < cell.first + cell.count; at++) {
        let child = cell_at(at);
        let offset = ds_difference(child.centre, anchor);
        weighted += child.mass * vec4f(offset, 1.0);
        plain += offset;
    }
    cell.mass = weighted.w;
    cell.centre = ds_add(anchor, select(plain / f32(cell.count), weighted.xyz / weighted.w, weighted.w > 1e-36));
}

// Grandchildren bound the bodies more tightly than children do.
fn enclose(cell: ptr<function, Cell>) {
    for (var at = cell.first; at < cell.first + cell.count; at++) {
        let child = cell_at(at);
        let offset = ds_difference(child.centre, cell.centre);
        if magnitude(offset) + child.radius <= cell.radius {
            continue;
        }
        for (var part = child.first; part < child.first + child.count; part++) {
            if args.level == 1u {
                cell.radius = max(cell.radius, magnitude(offset + get_sorted(part).xyz));
            } else {
                let grandchild = cell_at(part);
                cell.radius = max(cell.radius, magnitude(ds_difference(grandchild.centre, cell.centre)) + grandchild.radius);
            }
        }
    }
}

{% if own_softening %}
fn soften(cell: ptr<function, Cell>) {
    let lead = softening_of_cell(cell.first).half_square;
    // The mean, the least and the greatest, from the first child's mean.
    var gaps = vec3f(0.0);
    for (var at = cell.first; at < cell.first + cell.count; at++) {
        let child = cell_at(at);
        let gap = child.softening.half_square - lead;
        let share = select(0.0, child.mass / cell.mass, cell.mass > 1e-36);
        gaps = vec3f(gaps.x + gap * share, min(gaps.y, gap - child.softening.spread), max(gaps.z, gap + child.softening.spread));
    }
    cell.softening = CellSoftening(max(lead + gaps.x, 0.5 * {{ least_square }}), max(gaps.x - gaps.y, gaps.z - gaps.x));
}
{% endif %}

fn run(index: u32, group: u32, lane: u32) {
    if halted() || index >= level_size(args.level) {
        return;
    }
    let own = level_start(args.level) + index;
    var cell = Cell();
    cell.first = get_links(first_link(own));
    cell.next = get_links(next_link(own));
    cell.count = linked_count(own);
    locate(&cell);
    enclose(&cell);
    {{ "soften(&cell);" if own_softening else "" }}

    var sum = Moments();
    var fourth = 0.0;
    var terms = NO_TERMS;
    var has_active = false;
    for (var at = cell.first; at < cell.first + cell.count; at++) {
        let child = cell_at(at);
        let share = select(0.0, child.mass / cell.mass, cell.mass > 1e-36);
        let scaled = ds_difference(child.centre, cell.centre) / scale_of(cell);
        m2m(&sum, moments_at(at), share, -scaled, scale_of(child) / scale_of(cell));
        let out = dot(scaled, scaled);
        let within = (child.spread / scale_of(cell)) * (child.spread / scale_of(cell));
        fourth += share * (out * out + 3.0 * out * within + within * within);
        let log_acceleration = get_lists(at).log_acceleration;
        add_term(&terms, log_acceleration);
        has_active = has_active || is_active_cell(at);
        set_lists(at, without_lists(own, log_acceleration));
    }
    cell.spread = cell.radius * min(sqrt(sqrt(fourth)), 1.0);
    set_lists(own, without_lists(own, acceleration_scale(terms)));
    mark_active_cell(own, has_active);
    store_cell(own, cell);
    store_moments(own, sum);
}
