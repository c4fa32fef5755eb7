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
// Ranges of cells still to visit: the first, and the count. The deepest are on top and are taken first,
// so there are never more than TEAM for each level.
var<workgroup> stack: array<vec2u, TEAM * MOST_LEVELS>;
var<workgroup> stack_height: u32;
var<workgroup> dealt: array<u32, TEAM>;

// Deals the top TEAM cells of the stack into `dealt`, and says how many there were.
fn deal(height: ptr<function, u32>, lane: u32) -> u32 {
    let top = *height;
    var range = vec2u(0u);
    if lane < top {
        range = stack[top - 1u - lane];
    }
    let before = team_scan(range.y, lane);
    let total = team_total(range.y, before, lane);
    let taken = min(range.y, TEAM - min(before, TEAM));
    for (var child = 0u; child < taken; child++) {
        dealt[before + child] = range.x + child;
    }
    if taken > 0u && (before + taken == TEAM || lane + 1u == top) {
        stack[top - 1u - lane] = vec2u(range.x + taken, range.y - taken);
        stack_height = top - lane - u32(taken == range.y);
    }
    *height = workgroupUniformLoad(&stack_height);
    return min(total, TEAM);
}

// In each round, every lane visits one cell (as in Bédorf, Gaburov & Portegies Zwart 2012).
fn traverse(list_first: u32, list_count: u32, range_start: u32, range_end: u32, lane: u32) {
    var roots = list_from(list_first, list_count);
    // The loop keeps its own count, since a browser cannot prove that `roots` is the same in every lane.
    var passed = 0u;
    var waiting = vec3u(0u);
    var height = u32(range_end > range_start);
    if lane == 0u {
        stack[0] = vec2u(range_start, range_end - range_start);
    }
    while height > 0u || passed < list_count {
        workgroupBarrier();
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
                at = dealt[lane];
            } else {
                at = entry_of(roots, lane - from_stack);
            }
            let source = cell_at(at);
            verdict = visit(at, source);
            children = vec2u(source.first, source.count);
        }
        skip(&roots, from_roots);
        passed += from_roots;
        // One scan counts all four verdicts, a byte each.
        let vote = select(1u << (8u * (verdict % 4u)), 0u, verdict == DONE);
        let before = team_scan(vote, lane);
        let total = team_total(vote, before, lane);
        height += total & 255u;
        if verdict == DESCEND {
            stack[height - 1u - (before & 255u)] = children;
        }
    {% if writes_lists %}
        append(verdict, at, before, total, &waiting, lane);
    {% endif %}
        rounds++;
        visits += from_stack + from_roots;
    }
}
{% endif %}
