// P2M: sums each leaf's moments, and notes the size of the last force on its active bodies.
{% set moment_access = "write" %}
{% include "physics/common.wgsl" %}
{% include "physics/packing.wgsl" %}
{% include "physics/index/levels.wgsl" %}
{% include "physics/tree/expansions.wgsl" %}
{% include "physics/tree/store_source.wgsl" %}
{{ read(order, acceleration) }} {{ write(shard_words) }} {{ entry(64) }}

fn run(leaf: u32, group: u32, lane: u32) {
    // The walk starts with empty lists.
    if leaf < SHARDS {
        set_shard_words(SHARD_STRIDE * leaf, 0u);
    }
    if halted() || leaf >= level_size(0u) {
        return;
    }
    let cell = cell_at(leaf);
    var sum = Moments();
    var gaps = SofteningGaps(sorted_half_square(cell.first), 0.0, 0.0, 0.0);
    for (var at = cell.first; at < cell.first + cell.count; at++) {
        let body = sorted_body(at);
        let share = body.w * per_mass(cell);
        p2m(&sum, share, -body.xyz / scale_of(cell));
        add_softening(&gaps, CellSoftening(sorted_half_square(at), 0.0), share);
    }
    var accelerations = NO_TERMS;
    let end = cell.first + active_parts(leaf, cell);
    for (var at = cell.first; at < end; at++) {
        let size = magnitude(vector_in(get_acceleration(get_order(at))));
        add_term(&accelerations, select(log2(size), UNKNOWN_SCALE, size == 0.0));
    }
    store_source(leaf, sum, gaps, accelerations);
}
