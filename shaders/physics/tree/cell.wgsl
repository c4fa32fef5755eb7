struct Cell {
    // The centre of mass; for tracers alone, the mean position.
    centre: DoubleSingle,
    // Every body is within this distance of the centre.
    radius: f32,
    mass: f32,
    // The fourth root of the mean of distance^4, by mass: it sets the error of the moments.
    spread: f32,
    // Its children, or a leaf's bodies.
    first: u32,
    count: u32,
    // The cell that a depth-first walk visits after this one and all below it.
    next: u32,
}

{{ read(cells) }}

// A cell is three vectors, and the walk seldom needs the last.
fn cell_at(index: u32) -> Cell {
    let sphere = bitcast<vec4f>(get_cells(3u * index));
    let contents = get_cells(3u * index + 1u);
    let rest = get_cells(3u * index + 2u);
    let weights = bitcast<vec2f>(contents.xy);
    return Cell(DoubleSingle(sphere.xyz, bitcast<vec3f>(rest.xyz)), sphere.w, weights.x, weights.y, contents.z, rest.w, contents.w);
}

// From `origin` to the centre of cell `index`, whose high part is `high`, to within a share `slack`.
// Most cells are far enough apart that their low parts need not be read.
fn offset_to_cell(index: u32, high: vec3f, origin: DoubleSingle, slack: f32) -> vec3f {
    let rough = high - origin.high;
    if slack * dot(abs(rough), vec3f(1.0)) > 1.2e-7 * dot(abs(origin.high), vec3f(1.0)) {
        return rough;
    }
    return ds_difference(DoubleSingle(high, bitcast<vec3f>(get_cells(3u * index + 2u).xyz)), origin);
}

{% if builds_cells is defined %}
{{ write(cells) }}

fn store_cell(index: u32, cell: Cell) {
    set_cells(3u * index, bitcast<vec4u>(vec4f(cell.centre.high, cell.radius)));
    set_cells(3u * index + 1u, vec4u(bitcast<vec2u>(vec2f(cell.mass, cell.spread)), cell.first, cell.next));
    set_cells(3u * index + 2u, vec4u(bitcast<vec3u>(cell.centre.low), cell.count));
}
{% endif %}

// Expansions are in units of this, so that no power of a length overflows.
fn scale_of(cell: Cell) -> f32 {
    return max(cell.radius, 1e-20);
}
