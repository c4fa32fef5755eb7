// The index as its users see it: cells, and the bodies in their order.
struct Cell {
    // The centre of mass; for tracers alone, the mean position.
    centre: DoubleSingle,
    // Every body is within this distance of the centre.
    radius: f32,
    mass: f32,
    // The fourth root of the mean of distance^4, by mass: the size of what matters in it.
    spread: f32,
    // Its children, or a leaf's bodies.
    first: u32,
    count: u32,
    // The cell that a depth-first walk visits after this one and all below it.
    next: u32,
}

// A cell with less mass than this counts as having none, since its inverse would overflow.
const LEAST_MASS = 1e-36;
// A cell of no size has this scale.
const LEAST_SCALE = 1e-20;
// The most that rounding to f32 can move a difference, as a share of its ends.
const ROUNDING = 1.2e-7;

{{ read(cells, sorted) }}

// A body's position about its leaf's centre, and its mass.
fn sorted_body(index: u32) -> vec4f {
    return bitcast<vec4f>(get_sorted(index));
}

// A cell is three vectors, and a walk seldom needs the last.
fn cell_at(index: u32) -> Cell {
    let sphere = bitcast<vec4f>(get_cells(3u * index));
    let contents = get_cells(3u * index + 1u);
    let rest = get_cells(3u * index + 2u);
    let centre = DoubleSingle(sphere.xyz, bitcast<vec3f>(rest.xyz));
    return Cell(centre, sphere.w, bitcast<f32>(contents.x), bitcast<f32>(contents.y), contents.z, rest.w, contents.w);
}

// From `origin` to the centre of cell `index`, whose high part is `high`, to within a share `slack`.
// Most cells are far enough apart that their low parts need not be read.
fn offset_to_cell(index: u32, high: vec3f, origin: DoubleSingle, slack: f32) -> vec3f {
    let rough = high - origin.high;
    if slack * dot(abs(rough), vec3f(1.0)) > ROUNDING * dot(abs(origin.high), vec3f(1.0)) {
        return rough;
    }
    return ds_difference(DoubleSingle(high, bitcast<vec3f>(get_cells(3u * index + 2u).xyz)), origin);
}

// Lengths within a cell are taken in units of this, so that no power of one overflows.
fn scale_of(cell: Cell) -> f32 {
    return max(cell.radius, LEAST_SCALE);
}

// What turns a mass in the cell into its share of the whole.
fn per_mass(cell: Cell) -> f32 {
    return select(0.0, 1.0 / cell.mass, cell.mass > LEAST_MASS);
}

// How many of a cell's parts have an active body: for a leaf, its first bodies.
fn active_parts(index: u32, cell: Cell) -> u32 {
{% if own_steps %}
    {{ read(cell_targets) }}
    return get_cell_targets(index);
{% else %}
    return cell.count;
{% endif %}
}

// A cell with no active body receives nothing.
fn is_active_cell(index: u32) -> bool {
    return {{ "get_cell_targets(index) != 0u" if own_steps else "true" }};
}
