// A hashed grid for each size of path. A body is listed in one cell of the finest grid that suits it.
{{ atomic(buckets, earliest) }}

// The finest cells are a little wider than a typical bound.
const CELL_RADII = 2.2;
const GRID_LEVELS = 32u;
// It keeps a cell's numbers within an i32.
const FARTHEST_CELL = 1e9;

// No bound on a level is wider than its cells.
fn cell_width(grid: u32) -> f32 {
    let typical_bound = surroundings.typical_radius + 0.5 * surroundings.typical_speed * substep_span();
    return CELL_RADII * typical_bound * f32(1u << grid);
}

// The base-2 logarithm of its width in the finest cells, rounded up.
fn grid_of(bound: Sphere) -> u32 {
    let exponent = exponent_of(2.0 * bound.radius / cell_width(0u)) + 1u;
    return clamp(exponent, EXPONENT_BIAS, EXPONENT_BIAS + GRID_LEVELS - 1u) - EXPONENT_BIAS;
}

fn cell_of(at: vec3f, level: u32) -> vec3i {
    return vec3i(clamp(floor(at * (1.0 / cell_width(level))), vec3f(-FARTHEST_CELL), vec3f(FARTHEST_CELL)));
}

// The factors are large odd numbers, which spread the rows. Neighbours along x are neighbours in memory.
fn hash_of(cell: vec3i, level: u32) -> u32 {
    let row = u32(cell.y) * 0x9e3779b1u + u32(cell.z) * 0x85ebca77u + level * 0xc2b2ae3du;
    return (row ^ (row >> 15u)) * 0x27d4eb2fu + u32(cell.x);
}

fn bucket_of(hash: u32) -> u32 {
    return hash & (NONE >> countLeadingZeros(clock.bodies));
}

{% if merge %}
// Bodies that merge are sparse, so most cells are empty, and their buckets hold only strangers.
// A filter with a bit for each hash spares reading those.
{{ atomic(occupancy) }}
fn filter_at(hash: u32) -> u32 {
    return bucket_of(hash >> 4u) >> 1u;
}
{% endif %}

// Which of the four cells from `hash` onwards along x may hold a body, as the lowest bits.
fn may_be_taken(hash: u32) -> u32 {
    {% if merge %}
    let here = get_occupancy(filter_at(hash)) >> (hash % 32u);
    if hash % 32u + 4u > 32u {
        return here | (get_occupancy(filter_at(hash + 32u)) << (32u - hash % 32u));
    }
    return here;
    {% else %}
    return 0xfu;
    {% endif %}
}

