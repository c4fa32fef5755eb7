// The multipole acceptance criterion, after Dehnen (2014), section 4.

{% include "physics/softening.wgsl" %}

// The series converges while the two radii together are less than the distance.
const CONVERGES = 0.9;
// How much more a source's spread counts than a receiver's radius, as measured on galaxies.
const SOURCE_WEIGHT = 1.2;

// Whether a source's expansion is good enough for a receiver of `radius` at `offset`:
// it must converge, and the estimated error of the acceleration must be within `tolerance`.
fn is_accepted(source: Cell, offset: vec3f, radius: f32, softening: CellSoftening, tolerance: f32) -> bool {
    let inverse = inverseSqrt(min(dot(offset, offset) + pair_square(softening.half_square, source.softening.half_square), 1e38));
{% if own_softening %}
    // An expansion takes one length for each side. The error of that has the same sign for every source, so it is
    // held to the accuracy itself. A source's mean by mass cancels most of its own.
    if 1.5 * (softening.spread + 0.3 * source.softening.spread) * inverse * inverse > 1.5 * params.accuracy {
        return false;
    }
{% endif %}
    let ratio = (radius + SOURCE_WEIGHT * source.spread) * inverse;
    let error = source.mass * inverse * inverse {% for _ in range(expansion_order) %} * ratio {% endfor %};
    let reach = (radius + source.radius) * inverse;
    return reach < CONVERGES && error <= tolerance;
}
