// For the kernels that sum a cell's parts into all that gravity needs of it.
{% include "physics/index/cell.wgsl" %}
{% include "physics/tree/cell_softening.wgsl" %}
{% include "physics/tree/acceleration_scale.wgsl" %}
{{ write(lists) }}

// The parts' half squares, from that of the first: their mean by mass, their least and their greatest.
struct SofteningGaps { lead: f32, mean: f32, least: f32, greatest: f32 }

fn add_softening(gaps: ptr<function, SofteningGaps>, part: CellSoftening, share: f32) {
    let gap = part.half_square - gaps.lead;
    gaps.mean += gap * share;
    gaps.least = min(gaps.least, gap - part.spread);
    gaps.greatest = max(gaps.greatest, gap + part.spread);
}

fn store_source(cell: u32, sum: Moments, gaps: SofteningGaps, accelerations: LogMean) {
    store_moments(cell, sum);
    set_lists(cell, without_lists(cell, acceleration_scale(accelerations)));
{% if own_softening %}
    {{ write(cell_softening) }}
    let mean = max(gaps.lead + gaps.mean, 0.5 * {{ least_square }});
    let spread = max(gaps.mean - gaps.least, gaps.greatest - gaps.mean);
    set_cell_softening(cell, bitcast<vec4u>(vec4f(mean, spread, 0.0, 0.0)));
{% endif %}
{% if rates %}
    {{ write(cell_rates) }}
    set_cell_rates(cell, 0u);
{% endif %}
}
