// The multipole acceptance criterion, after Dehnen (2014), section 4.
{% include "physics/softening.wgsl" %}
{% include "physics/tree/cell_softening.wgsl" %}

// The series converges while the two radii together are less than the distance.
const CONVERGES = 0.9;
// They may be larger by this many softening lengths. A close pair's force is bounded there, so the estimate of the error
// holds without convergence. At 10, the rare large errors double.
const SOFTENED_OVERLAP = 3.0;
// A tolerance above this comes from UNKNOWN_SCALE, and bounds no error. The series must then converge.
const NO_TOLERANCE = 1e18;
// How much more a source's spread counts than a receiver's radius, as measured on galaxies.
const SOURCE_WEIGHT = 1.2;
// The same for the spread of its softening, most of which its mean by mass cancels.
const SOURCE_SOFTENING_WEIGHT = 0.3;

// Whether the expansion of cell `at` is good enough for a receiver of `radius` at `offset`:
// the two must lie apart, and the estimated error of the acceleration must be within `tolerance`.
fn is_accepted(at: u32, source: Cell, offset: vec3f, radius: f32, softening: CellSoftening, tolerance: f32) -> bool {
    let theirs = softening_of_cell(at);
    let softening_squared = pair_square(softening.half_square, theirs.half_square);
    let inverse = inverseSqrt(min(dot(offset, offset) + softening_squared, 1e38));
{% if own_softening %}
    // An expansion takes one length for each side. The error of that has the same sign for every source, so it is
    // held to the accuracy itself.
    if (softening.spread + SOURCE_SOFTENING_WEIGHT * theirs.spread) * inverse * inverse > params.accuracy {
        return false;
    }
{% endif %}
    let ratio = (radius + SOURCE_WEIGHT * source.spread) * inverse;
    let error = source.mass * inverse * inverse {% for _ in range(expansion_order) %} * ratio {% endfor %};
    let may_overlap = is_softened(softening_squared) && tolerance < NO_TOLERANCE;
    let overlap = select(0.0, SOFTENED_OVERLAP * sqrt(softening_squared), may_overlap);
    return (radius + source.radius - overlap) * inverse < CONVERGES && error <= tolerance;
}
