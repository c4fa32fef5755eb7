// The dual tree walk, one level at a time. Each cell sorts what its parent left open into three lists: FAR for M2L,
// OPEN for its children (for a leaf, P2P), and PER_BODY for M2P. On the top level, every cell starts open.
{% set team = walk_lanes %}
{% set solo_width = walk_width %}
{% set writes_lists = true %}
{% include "physics/common.wgsl" %}
{% include "physics/faults.wgsl" %}
{% include "gpu/team.wgsl" %}
{% include "physics/tree/levels.wgsl" %}
{% include "physics/tree/cell.wgsl" %}
{% include "physics/tree/acceleration_scale.wgsl" %}
{% include "physics/tree/acceptance.wgsl" %}
{% include "physics/tree/active_cells.wgsl" %}
{% include "physics/tree/list.wgsl" %}
{% include "physics/tree/list_writer.wgsl" %}
{% include "physics/tree/traversal.wgsl" %}
{{ write(lists, wide_leaves) }}

var<private> own: u32;
var<private> parent: u32;
var<private> receiver: Cell;
var<private> tolerance: f32;

fn visit(at: u32, source: Cell) -> u32 {
    let offset = offset_to_cell(at, source.centre.high, receiver.centre, 1e-3);
    let related = at == own || at == parent;
    // Of two cells that are too close, the larger is opened. A leaf cannot be, so its bodies walk on one by one.
    let smaller = !related && source.radius <= select(1.0, 0.5, args.level == 0u) * receiver.radius;
    var verdict = select(DESCEND, select(OPEN, PER_BODY, args.level == 0u), smaller);
    verdict = select(verdict, OPEN, at == own || is_leaf(at));
    verdict = select(verdict, FAR, !related && is_accepted(source, offset, receiver.radius, receiver.softening, tolerance));
    return select(verdict, DONE, source.mass == 0.0);
}

fn run(thread: u32, group: u32, lane: u32) {
    let index = {{ "group" if team > 1 else "thread" }};
    if index >= level_size(args.level) || team_broadcast(signals_halt(), lane) != 0u {
        return;
    }
    own = level_start(args.level) + index;
    {% if own_steps %}
    if team_broadcast(u32(is_active_cell(own)), lane) == 0u {
        return;
    }
{% endif %}
    shard = own % SHARDS;
    receiver = cell_at(own);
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
    if thread % TEAM == 0u {
        set_lists(own, CellLists(list_firsts.x, list_counts.x, list_firsts.y, list_counts.y, list_firsts.z, list_counts.z, parent, scale));
        if list_counts.z > 0u {
            set_wide_leaves(atomicAdd(&signals.wide_leaves, 1u), own);
        }
{% if traversals is defined %}
        {{ write(traversals) }}
        set_traversals(own, vec2u(rounds, visits));
{% endif %}
    }
    check_loops_ran();
}
