// For the kernels that build cells.
{% include "physics/index/cell.wgsl" %}
{% include "physics/index/links.wgsl" %}
{{ write(cells) }}

// With its place in the tree, and nothing of its contents yet.
fn linked_cell(index: u32) -> Cell {
    var cell = Cell();
    cell.first = get_links(first_link(index));
    cell.count = linked_count(index);
    cell.next = get_links(next_link(index));
    return cell;
}

// The offset of a centre: by the sum of mass × (offset, 1), or where there is no mass by the plain sum of `count` offsets.
fn mean_offset(weighted: vec4f, plain: vec3f, count: u32) -> vec3f {
    return select(plain / f32(count), weighted.xyz / weighted.w, weighted.w > LEAST_MASS);
}

fn store_cell(index: u32, cell: Cell, targets: u32) {
    set_cells(3u * index, bitcast<vec4u>(vec4f(cell.centre.high, cell.radius)));
    set_cells(3u * index + 1u, vec4u(bitcast<vec2u>(vec2f(cell.mass, cell.spread)), cell.first, cell.next));
    set_cells(3u * index + 2u, vec4u(bitcast<vec3u>(cell.centre.low), cell.count));
{% if own_steps %}
    {{ write(cell_targets) }}
    set_cell_targets(index, targets);
{% endif %}
}
