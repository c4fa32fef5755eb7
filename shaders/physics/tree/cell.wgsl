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
    softening: CellSoftening,
}

// The mean of the bodies' half squares, by mass, and the farthest that any is from it. Both are zero with one length for all.
struct CellSoftening { half_square: f32, spread: f32 }

fn softening_of_cell(index: u32) -> CellSoftening {
{% if own_softening %}
    {{ read(cell_softening) }}
    let both = bitcast<vec2f>(get_cell_softening(index).xy);
    return CellSoftening(both.x, both.y);
{% else %}
    return CellSoftening();
{% endif %}
}

// Of a body in tree order.
fn sorted_half_square(index: u32) -> f32 {
{% if own_softening %}
    {{ read(sorted_softening) }}
    return bitcast<f32>(get_sorted_softening(index));
{% else %}
    return 0.0;
{% endif %}
}

{{ read(cells) }}

// A cell is three vectors, and the walk seldom needs the last.
fn cell_at(index: u32) -> Cell {
    let sphere = bitcast<vec4f>(get_cells(3u * index));
    let contents = get_cells(3u * index + 1u);
    let rest = get_cells(3u * index + 2u);
    let weights = bitcast<vec2f>(contents.xy);
    return Cell(DoubleSingle(sphere.xyz, bitcast<vec3f>(rest.xyz)), sphere.w, weights.x, weights.y, contents.z, rest.w, contents.w, softening_of_cell(index));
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
{% if own_softening %}
    {{ write(cell_softening) }}
    set_cell_softening(index, bitcast<vec4u>(vec4f(cell.softening.half_square, cell.softening.spread, 0.0, 0.0)));
{% endif %}
}
{% endif %}

// Expansions are in units of this, so that no power of a length overflows.
fn scale_of(cell: Cell) -> f32 {
    return max(cell.radius, 1e-20);
}
