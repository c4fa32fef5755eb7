// Calls `meet` once for each pair whose paths meet. A body looks in its own grid and all coarser
// ones, so a star never looks at its dust. The order is arbitrary, and `meet` must not depend on it.
{% include "physics/contacts/grid.wgsl" %}
{% include "physics/contacts/time_of_impact.wgsl" %}
{% include "gpu/loop_limit.wgsl" %}
{{ entry(64) }}

// Bounds the time that one dispatch can take.
const MOST_PASSES = 60000u;

struct Search {
    bound: Sphere,
    own_level: u32,
    own_cell: vec3i,
    // The levels still to search, and the cells of this one.
    levels: u32,
    level: u32,
    low: vec3i,
    high: vec3i,
    cell: vec3i,
    // The cells of this row that are still to search, as bits from `low.x`.
    waiting: u32,
    // The next body in this cell.
    other: u32,
    passes: u32,
}

// Moves to the next row of cells along x, and says whether there was one.
fn next_row(search: ptr<function, Search>) -> bool {
    var skipped = 0u;
    if any(search.cell.yz != search.high.yz) {
        let wraps = search.cell.y == search.high.y;
        search.cell = vec3i(0, select(search.cell.y + 1, search.low.y, wraps), search.cell.z + i32(wraps));
    } else if search.levels != 0u {
        search.level = firstTrailingBit(search.levels);
        search.levels &= search.levels - 1u;
        let reach = search.bound.radius + 0.5 * cell_width(search.level);
        search.low = cell_of(search.bound.centre - reach, search.level);
        search.high = clamp(cell_of(search.bound.centre + reach, search.level), search.low, search.low + 3);
        // On its own level, the bodies in earlier cells find this one.
        search.cell = select(search.low, clamp(search.own_cell, search.low, search.high), search.level == search.own_level);
        skipped = u32(search.cell.x - search.low.x);
    } else {
        return false;
    }
    let taken = may_be_taken(hash_of(vec3i(search.low.x, search.cell.yz), search.level));
    search.waiting = taken & ((2u << u32(search.high.x - search.low.x)) - (1u << skipped));
    return true;
}

fn next_cell(search: ptr<function, Search>) -> bool {
    while search.waiting == 0u {
        if !next_row(search) {
            return false;
        }
    }
    search.cell.x = search.low.x + i32(firstTrailingBit(search.waiting));
    search.waiting &= search.waiting - 1u;
    return true;
}

// The next body whose bound touches this one's. It is a loop of its own, so that lanes do the
// costly part together.
fn next_near(search: ptr<function, Search>, slot: u32) -> u32 {
    var found = NONE;
    for (; found == NONE && search.passes < MOST_PASSES; search.passes++) {
        if search.other == NONE {
            if !next_cell(search) {
                break;
            }
            search.other = get_buckets(bucket_of(hash_of(search.cell, search.level)));
        }
        if search.other != NONE {
            let theirs = bound_of(search.other);
            let apart = (theirs.centre - search.bound.centre) / (search.bound.radius + theirs.radius);
            found = select(NONE, search.other, dot(apart, apart) <= 1.0 && search.other != slot);
            search.other = next_in_bucket(search.other);
        }
    }
    return found;
}

fn run(slot: u32, group: u32, lane: u32) {
    if idle(slot) || bound_of(slot).radius < 0.0 {
        return;
    }
    var search = Search();
    search.bound = bound_of(slot);
    search.own_level = grid_of(search.bound);
    search.own_cell = cell_of(search.bound.centre, search.own_level);
    search.levels = signals_grid_levels() & (NONE << search.own_level);
    search.other = NONE;
    for (var other = next_near(&search, slot); other != NONE; other = next_near(&search, slot)) {
        let theirs = bound_of(other);
        // Cells share buckets.
        let listed_here = grid_of(theirs) == search.level && all(cell_of(theirs.centre, search.level) == search.cell);
        let shares_cell = search.level == search.own_level && all(search.cell == search.own_cell);
        let first = min(slot, other);
        let second = max(slot, other);
        if listed_here && (other > slot || !shares_cell) {
            let impact = impact_of(first, second);
            if impact.time < NEVER && !(is_pinned(first) && is_pinned(second)) {
                meet(first, second, impact);
            }
        }
    }
    if search.passes >= MOST_PASSES || loops_were_cut() {
        raise(CROWDED);
    }
}
