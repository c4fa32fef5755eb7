// M2L: turns the moments of each cell's far list into its local expansion. LANES lanes share a list.
// One pass serves all levels; the highest cells, whose lists are longest, start first.
{% set local_access = "write" %}
{% set moment_access = "read" %}
{% include "physics/common.wgsl" %}
{% include "physics/tree/levels.wgsl" %}
{% include "physics/pair.wgsl" %}
{% include "physics/tree/cell.wgsl" %}
{% include "physics/tree/active_cells.wgsl" %}
{% include "physics/tree/expansions.wgsl" %}
{% include "physics/tree/list.wgsl" %}
{{ read(lists) }} {{ entry(m2l_width) }}

const LANES = {{ m2l_lanes }}u;

// NONE for an inactive cell, and where a level has room for more cells than it has.
fn cell_of_task(task: u32) -> u32 {
    if task >= level_start(args.levels) || halted() {
        return NONE;
    }
    let cell = level_start(args.levels) - 1u - task;
    var level = 0u;
    while cell >= level_start(level + 1u) {
        level++;
    }
    return select(NONE, cell, cell < level_start(level) + level_size(level) && is_active_cell(cell));
}

// The sum over every LANES-th entry, from `first`.
fn translated(cell: u32, first: u32) -> Locals {
    let receiver = cell_at(cell);
    let header = get_lists(cell);
    var far = list_from(header.far_first, header.far_count);
    var sum = Locals();
    var rate = 0.0;
    for (skip(&far, min(first, far.count)); far.count > 0u; skip(&far, min(LANES, far.count))) {
        let at = entry_of(far, 0u);
        let source = cell_at(at);
        let offset = offset_to_cell(at, source.centre.high, receiver.centre, 0.02 * params.accuracy);
        let apart = separation(-offset, source.mass, pair_square(receiver.softening.half_square, source.softening.half_square));
        rate = with_rate(rate, source.mass + receiver.mass, apart.inverse, true);
        m2l(&sum, moments_at(at), apart, scale_of(source) * apart.inverse, scale_of(receiver) * apart.inverse);
    }
    {% if rates %}
    // Two lone bodies are far from each other however close they are, and may yet be a binary.
    {{ atomic(cell_rates) }}
    atomic_max_cell_rates(cell, bitcast<u32>(rate));
{% endif %}
    check_loops_ran();
    return sum;
}

{% if m2l_lanes == 1 %}
fn run(index: u32, group: u32, lane: u32) {
    let cell = cell_of_task(index);
    if cell != NONE {
        store_locals(cell, translated(cell, 0u));
    }
}
{% else %}
const VECTORS = {{ local_vectors }}u;
// An odd length keeps the rows in different banks.
const ROW = WIDTH + 1u;

var<workgroup> lane_sums: array<vec4f, VECTORS * ROW>;

fn run(index: u32, group: u32, lane: u32) {
    let cell = cell_of_task(index / LANES);
    if cell != NONE {
        let sum = translated(cell, lane % LANES);
    {% for v in range(local_vectors) %}
        lane_sums[{{ v }}u * ROW + lane] = sum[{{ v }}];
    {% endfor %}
    }
    workgroupBarrier();
    if cell == NONE {
        return;
    }
    // Each lane adds up some of the terms, in a fixed order.
    for (var vector = lane % LANES; vector < VECTORS; vector += LANES) {
        let row = vector * ROW + lane - lane % LANES;
        set_locals(VECTORS * cell + vector, lane_sums[row] {% for other in range(1, m2l_lanes) %} + lane_sums[row + {{ other }}u] {% endfor %});
    }
}
{% endif %}
