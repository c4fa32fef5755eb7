// Finds the centres and sizes of one level's cells from their children. LANES lanes share a cell's grandchildren, of
// which one thread would read hundreds in turn.
{% include "physics/common.wgsl" %}
{% include "physics/index/levels.wgsl" %}
{% include "physics/index/store_cell.wgsl" %}
{{ entry(64) }}

const LANES = {{ parent_lanes }}u;

// The bits of each cell's radius. Positive floats order like their bits.
var<workgroup> radii: array<atomic<u32>, WIDTH / LANES>;

// Sums are relative to the first child, to keep their digits.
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
    cell.centre = ds_add(anchor, mean_offset(weighted, plain, cell.count));
}

// The reach of every LANES-th grandchild, from `first`. They bound the bodies more tightly than children do.
fn enclosing_radius(cell: Cell, first: u32) -> f32 {
    var radius = 0.0;
    for (var at = cell.first; at < cell.first + cell.count; at++) {
        let child = cell_at(at);
        let offset = ds_difference(child.centre, cell.centre);
        if magnitude(offset) + child.radius <= radius {
            continue;
        }
        for (var part = child.first + first; part < child.first + child.count; part += LANES) {
            if args.level == 1u {
                radius = max(radius, magnitude(offset + sorted_body(part).xyz));
            } else {
                let grandchild = cell_at(part);
                radius = max(radius, magnitude(ds_difference(grandchild.centre, cell.centre)) + grandchild.radius);
            }
        }
    }
    return radius;
}

fn finish(own: u32, bounded: Cell) {
    var cell = bounded;
    var fourth = 0.0;
    var targets = 0u;
    for (var at = cell.first; at < cell.first + cell.count; at++) {
        let child = cell_at(at);
        let scaled = ds_difference(child.centre, cell.centre) / scale_of(cell);
        let out = dot(scaled, scaled);
        let within = (child.spread / scale_of(cell)) * (child.spread / scale_of(cell));
        // About the mean of |offset + x|^4, over a round child.
        fourth += child.mass * per_mass(cell) * (out * out + 3.0 * out * within + within * within);
        targets += u32(is_active_cell(at));
    }
    cell.spread = cell.radius * min(sqrt(sqrt(fourth)), 1.0);
    store_cell(own, cell, targets);
}

fn run(thread: u32, group: u32, lane: u32) {
    let own = level_start(args.level) + thread / LANES;
    let has_cell = !halted() && thread / LANES < level_size(args.level);
    var cell = Cell();
    if has_cell {
        cell = linked_cell(own);
        locate(&cell);
        cell.radius = enclosing_radius(cell, lane % LANES);
    }
{% if parent_lanes > 1 %}
    atomicStore(&radii[lane / LANES], 0u);
    workgroupBarrier();
    atomicMax(&radii[lane / LANES], bitcast<u32>(cell.radius));
    workgroupBarrier();
    cell.radius = bitcast<f32>(atomicLoad(&radii[lane / LANES]));
{% endif %}
    if has_cell && lane % LANES == 0u {
        finish(own, cell);
    }
}
