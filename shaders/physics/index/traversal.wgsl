// Calls `visit(cell, source)` for some root cells, and for the children of every cell for which it gives DESCEND.
// The roots are a list, and a range of cells on one level. `visit` may also give FAR, OPEN or PER_BODY, which puts the
// cell on that list through list_writer.wgsl.
const DESCEND = 0u;
const FAR = 1u;
const OPEN = 2u;
const PER_BODY = 3u;
const DONE = 4u;

// The longest chain of dependent steps so far, and the lanes' visits, for the statistics.
var<private> rounds: u32;
var<private> visits: u32;

{% if team == 1 %}
// One loop with no stack, so that the lanes of a subgroup stay together.
fn traverse(list_first: u32, list_count: u32, range_start: u32, range_end: u32, lane: u32) {
    var roots = list_from(list_first, list_count);
    var at = range_start;
    var end = range_end;
    while at != end || roots.count > 0u {
        let fresh = at == end;
        if fresh {
            at = take(&roots);
        }
        let source = cell_at(at);
        end = select(end, source.next, fresh);
        let verdict = visit(at, source);
    {% if writes_lists %}
        append(verdict, at);
    {% endif %}
        at = select(source.next, source.first, verdict == DESCEND);
        rounds++;
        visits++;
    }
}
{% else %}
// Ranges of cells still to visit: the first, and the count. The deepest are on top and are taken first, so there are
// never more than TEAM for each level. Most walks need far less, and workgroup memory is what limits them.
const STACK = TEAM * {{ stack_levels }}u;

var<workgroup> stacks: array<array<vec2u, STACK>, TEAMS>;
var<workgroup> dealt: array<array<u32, TEAM>, TEAMS>;

// One scan counts all four verdicts, in a byte each.
fn vote_for(verdict: u32) -> u32 {
    return select(1u << (8u * (verdict % 4u)), 0u, verdict == DONE);
}

fn votes_for(verdict: u32, votes: u32) -> u32 {
    return (votes >> (8u * verdict)) & 255u;
}

// Deals the top TEAM cells of the stack into `dealt`, and says how many there were.
fn deal(height: ptr<function, u32>, lane: u32) -> u32 {
    let top = *height;
    var range = vec2u(0u);
    if lane < top {
        range = stacks[team_rank][top - 1u - lane];
    }
    let before = team_scan(range.y, lane);
    let total = team_total(range.y, before, lane);
    let taken = min(range.y, TEAM - min(before, TEAM));
    for (var child = 0u; child < taken; child++) {
        dealt[team_rank][before + child] = range.x + child;
    }
    if taken > 0u && taken < range.y {
        stacks[team_rank][top - 1u - lane] = vec2u(range.x + taken, range.y - taken);
    }
    *height = top - count_emptied(taken > 0u && taken == range.y, lane);
    return min(total, TEAM);
}

{% if team <= least_subgroup %}
fn count_emptied(has_emptied: bool, lane: u32) -> u32 {
    team_barrier();
    return subgroupAdd(u32(has_emptied));
}
{% else %}
var<workgroup> emptied: atomic<u32>;

// The lanes that have emptied their ranges come first. The load is a barrier too.
fn count_emptied(has_emptied: bool, lane: u32) -> u32 {
    if has_emptied {
        atomicMax(&emptied, lane + 1u);
    }
    let count = workgroupUniformLoad(&emptied);
    atomicStore(&emptied, 0u);
    return count;
}
{% endif %}

// In each round, every lane visits one cell (as in Bédorf, Gaburov & Portegies Zwart 2012).
fn traverse(list_first: u32, list_count: u32, range_start: u32, range_end: u32, lane: u32) {
    var roots = list_from(list_first, list_count);
    // The loop keeps its own count, since a browser cannot prove that `roots` is the same in every lane.
    var passed = 0u;
    var waiting = vec3u(0u);
    var height = u32(range_end > range_start);
    if lane == 0u {
        stacks[team_rank][0] = vec2u(range_start, range_end - range_start);
        {{ "atomicStore(&emptied, 0u);" if team > least_subgroup else "" }}
    }
    while height > 0u || passed < list_count {
        team_barrier();
        var from_stack = 0u;
        if height > 0u {
            from_stack = deal(&height, lane);
        }
        let from_roots = min(TEAM - from_stack, min(list_count - passed, SEGMENT - passed % SEGMENT));
        var at = NONE;
        var verdict = DONE;
        var children = vec2u(0u);
        if lane < from_stack + from_roots {
            if lane < from_stack {
                at = dealt[team_rank][lane];
            } else {
                at = entry_of(roots, lane - from_stack);
            }
            let source = cell_at(at);
            verdict = visit(at, source);
            children = vec2u(source.first, source.count);
        }
        skip(&roots, from_roots);
        passed += from_roots;
        let before = team_scan(vote_for(verdict), lane);
        let total = team_total(vote_for(verdict), before, lane);
        height += votes_for(DESCEND, total);
        if height > STACK {
            raise(STACK_FULL);
            return;
        }
        if verdict == DESCEND {
            stacks[team_rank][height - 1u - votes_for(DESCEND, before)] = children;
        }
    {% if writes_lists %}
        append(verdict, at, before, total, &waiting, lane);
    {% endif %}
        rounds++;
        visits += from_stack + from_roots;
    }
}
{% endif %}
