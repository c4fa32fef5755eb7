// M2L: turns the moments of each cell's far list into its local expansion. LANES lanes share a list.
// One pass serves all levels; the highest cells, whose lists are longest, start first.
{% set local_access = "write" %}
{% set moment_access = "read" %}
{% include "physics/common.wgsl" %}
{% include "physics/index/levels.wgsl" %}
{% include "physics/pair.wgsl" %}
{% include "physics/index/cell.wgsl" %}
{% include "physics/tree/cell_softening.wgsl" %}
{% include "physics/tree/expansions.wgsl" %}
{% include "physics/index/list.wgsl" %}
{{ read(lists) }} {{ entry(m2l_width) }}

const LANES = {{ m2l_lanes }}u;
// The error that rounding may give a distance, as a share of the accuracy.
const DISTANCE_SLACK = 0.02;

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
    let own_half_square = softening_of_cell(cell).half_square;
    var sum = Locals();
    var rate = 0.0;
    for (skip(&far, min(first, far.count)); far.count > 0u; skip(&far, min(LANES, far.count))) {
        let at = entry_of(far, 0u);
        let source = cell_at(at);
        let offset = offset_to_cell(at, source.centre.high, receiver.centre, DISTANCE_SLACK * params.accuracy);
        let apart = separation(-offset, source.mass, pair_square(own_half_square, softening_of_cell(at).half_square));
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
{% elif m2l_lanes <= least_subgroup %}
// The lanes of a cell are in one subgroup, and add up their sums with no workgroup memory.
fn over_lanes(own: vec4f) -> vec4f {
    var sum = own;
    for (var bit = 1u; bit < LANES; bit *= 2u) {
        sum += subgroupShuffleXor(sum, bit);
    }
    return sum;
}

fn run(index: u32, group: u32, lane: u32) {
    let cell = cell_of_task(index / LANES);
    if subgroupAll(cell == NONE) {
        return;
    }
    var sum = Locals();
    if cell != NONE {
        sum = translated(cell, lane % LANES);
    }
{% for v in range(local_vectors) %}
    let total{{ v }} = over_lanes(sum[{{ v }}]);
    if cell != NONE && lane % LANES == {{ v % m2l_lanes }}u {
        set_locals({{ local_vectors }}u * cell + {{ v }}u, total{{ v }});
    }
{% endfor %}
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
