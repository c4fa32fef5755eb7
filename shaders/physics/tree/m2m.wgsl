// M2M: sums the moments of one level's cells from their children's, and makes each the parent of those.
{% set moment_access = "write" %}
{% include "physics/common.wgsl" %}
{% include "physics/index/levels.wgsl" %}
{% include "physics/tree/expansions.wgsl" %}
{% include "physics/tree/store_source.wgsl" %}
{{ entry(32) }}

fn run(index: u32, group: u32, lane: u32) {
    if halted() || index >= level_size(args.level) {
        return;
    }
    let own = level_start(args.level) + index;
    let cell = cell_at(own);
    var sum = Moments();
    var gaps = SofteningGaps(softening_of_cell(cell.first).half_square, 0.0, 0.0, 0.0);
    var accelerations = NO_TERMS;
    for (var at = cell.first; at < cell.first + cell.count; at++) {
        let child = cell_at(at);
        let share = child.mass * per_mass(cell);
        let scaled = ds_difference(child.centre, cell.centre) / scale_of(cell);
        m2m(&sum, moments_at(at), share, -scaled, scale_of(child) / scale_of(cell));
        add_softening(&gaps, softening_of_cell(at), share);
        let log_acceleration = get_lists(at).log_acceleration;
        add_term(&accelerations, log_acceleration);
        set_lists(at, without_lists(own, log_acceleration));
    }
    store_source(own, sum, gaps, accelerations);
}
