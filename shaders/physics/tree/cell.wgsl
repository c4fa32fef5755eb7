struct Cell {
    // The centre of mass; for tracers alone, the mean place.
    centre: Wide,
    // Every body is within this distance of the centre.
    radius: f32,
    mass: f32,
    // The fourth root of the mean of distance^4, by mass: it sets the error of the moments.
    spread: f32,
    // Its children, or a leaf's bodies.
    first: u32,
    count: u32,
    next: u32,
}

{{ array("cells", "vec4u", cell_access | default("read")) }}

fn cell_at(index: u32) -> Cell {
    let sphere = bitcast<vec4f>(get_cells(3u * index));
    let contents = get_cells(3u * index + 1u);
    let rest = get_cells(3u * index + 2u);
    let weights = bitcast<vec2f>(contents.xy);
    return Cell(Wide(sphere.xyz, bitcast<vec3f>(rest.xyz)), sphere.w, weights.x, weights.y, contents.z, rest.w, contents.w);
}

// From `origin` to the centre of cell `index`, whose high part is `high`, to within a share `slack`.
// Most cells are far enough apart that their low parts need not be read.
fn offset_to_cell(index: u32, high: vec3f, origin: Wide, slack: f32) -> vec3f {
    let rough = high - origin.high;
    if slack * dot(abs(rough), vec3f(1.0)) > 1.2e-7 * dot(abs(origin.high), vec3f(1.0)) {
        return rough;
    }
    return wide_difference(Wide(high, bitcast<vec3f>(get_cells(3u * index + 2u).xyz)), origin);
}

{% if cell_access is defined %}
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

// Two notes a cell. LISTS: the head and length of its far list, and of its open list.
// FAMILY: the same for its stray list, then its parent, and the log of its typical force.
const LISTS = 0u;
const FAMILY = 1u;

struct Pulls { sum: f32, count: f32, least: f32 }

fn no_pulls() -> Pulls {
    return Pulls(0.0, 0.0, 128.0);
}

fn add_pull(pulls: ptr<function, Pulls>, logarithm: f32) {
    *pulls = Pulls(pulls.sum + logarithm, pulls.count + 1.0, min(pulls.least, logarithm));
}

// The mean, leaning towards the least. It does not go all the way: the force is zero at a centre.
fn typical_pull(pulls: Pulls) -> f32 {
    let mean = pulls.sum / pulls.count;
    return mean - min(0.5 * (mean - pulls.least), 2.0);
}
