// The dual tree walk, one level at a time. Each cell sorts what its parent left open into three lists: FAR for M2L,
// OPEN for its children (for a leaf, P2P), and PER_BODY for M2P. On the top level, every cell starts open.
{% set team = walk_lanes %}
{% set teams = walk_teams %}
{% set solo_width = walk_width %}
{% set writes_lists = true %}
{% include "physics/common.wgsl" %}
{% include "physics/faults.wgsl" %}
{% include "gpu/team.wgsl" %}
{% include "physics/index/levels.wgsl" %}
{% include "physics/index/cell.wgsl" %}
{% include "physics/index/list.wgsl" %}
{% include "physics/index/list_writer.wgsl" %}
{% include "physics/index/traversal.wgsl" %}
{% include "physics/tree/acceleration_scale.wgsl" %}
{% include "physics/tree/acceptance.wgsl" %}
{{ write(lists, wide_leaves) }}

// A verdict needs the distance only to this share.
const DISTANCE_SLACK = 1e-3;
// A leaf is wide beside a cell of at most this share of its radius.
const SMALL_BESIDE_LEAF = 0.5;

var<private> own: u32;
var<private> parent: u32;
var<private> receiver: Cell;
var<private> own_softening: CellSoftening;
var<private> tolerance: f32;

fn visit(at: u32, source: Cell) -> u32 {
    let offset = offset_to_cell(at, source.centre.high, receiver.centre, DISTANCE_SLACK);
    let is_related = at == own || at == parent;
    // Of two cells that are too close, the larger is opened. A leaf cannot be, so its bodies walk on one by one.
    let on_leaves = args.level == 0u;
    let is_smaller = !is_related && source.radius <= select(1.0, SMALL_BESIDE_LEAF, on_leaves) * receiver.radius;
    var verdict = select(DESCEND, select(OPEN, PER_BODY, on_leaves), is_smaller);
    verdict = select(verdict, OPEN, at == own || is_leaf(at));
    let is_far = !is_related && is_accepted(at, source, offset, receiver.radius, own_softening, tolerance);
    verdict = select(verdict, FAR, is_far);
    return select(verdict, DONE, source.mass == 0.0);
}

fn store_lists(scale: f32) {
    let starts = list_firsts;
    let counts = list_counts;
    set_lists(own, CellLists(starts.x, counts.x, starts.y, counts.y, starts.z, counts.z, parent, scale));
    if counts.z > 0u {
        set_wide_leaves(atomicAdd(&signals.wide_leaves, 1u), own);
    }
{% if traversals is defined %}
    {{ write(traversals) }}
    set_traversals(own, vec2u(rounds, visits));
{% endif %}
}

fn run(thread: u32, group: u32, group_lane: u32) {
    let lane = join_team(group_lane);
    let index = task_of(thread, group);
    if index >= level_size(args.level) {
        return;
    }
    own = level_start(args.level) + index;
    if team_broadcast(u32(halted() || !is_active_cell(own)), lane) != 0u {
        return;
    }
    shard = own % SHARDS;
    receiver = cell_at(own);
    own_softening = softening_of_cell(own);
    let known = get_lists(own);
    parent = known.parent;
    var inherited = known;
    var top_cells = level_size(args.level);
    if args.is_top == 0u {
        inherited = get_lists(parent);
        top_cells = 0u;
    }
    let scale = select(known.log_acceleration, inherited.log_acceleration, known.log_acceleration == UNKNOWN_SCALE);
    // An error in a higher cell reaches more bodies, so it is allowed less.
    tolerance = clock.tolerance * exp2(scale - f32(args.level));
    let roots = team_broadcast(inherited.open_count, lane);
    traverse(inherited.open_first, roots, level_start(args.level), level_start(args.level) + top_cells, lane);
    finish_lists(lane);
    if lane == 0u {
        store_lists(scale);
    }
    check_loops_ran();
}
