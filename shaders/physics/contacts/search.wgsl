// Calls `meet` once for each pair whose paths meet. A body looks in its own grid and all coarser
// ones, so a star never looks at its dust. The order is arbitrary, and `meet` must not depend on it.
{% include "physics/contacts/grid.wgsl" %}
{{ array("trial", "vec4f", "read") }}
{{ array("trial_low", "vec2u", "read") }}
{% include "physics/contacts/meeting.wgsl" %}
{{ entry(64) }}

// Under the 65,535 loop passes that some drivers allow.
const MOST_PASSES = 60000u;

fn is_pinned(slot: u32) -> bool {
    return (get_trial_low(slot).y & PINNED) != 0u;
}

// One flat loop, in which each pass takes the next body, cell or level.
fn run(slot: u32, group: u32, lane: u32) {
    if idle(slot) || bound_of(slot).w < 0.0 {
        return;
    }
    let bound = bound_of(slot);
    let own_level = level_of(bound);
    var levels = atomicLoad(&signals.levels) & (NONE << own_level);
    var level = 0u;
    var low = vec3i(0);
    var high = vec3i(0);
    var cell = vec3i(0);
    var other = NONE;
    for (var passes = 0u; passes < MOST_PASSES; passes++) {
        if other == NONE {
            if any(cell != high) {
                let wraps = vec3(cell.x == high.x, cell.x == high.x && cell.y == high.y, false);
                cell = select(cell + vec3i(1, i32(wraps.x), i32(wraps.y)), low, wraps);
            } else if levels != 0u {
                level = firstTrailingBit(levels);
                levels &= levels - 1u;
                let reach = bound.w + 0.5 * cell_width(level);
                low = cell_of(bound.xyz - reach, level);
                high = clamp(cell_of(bound.xyz + reach, level), low, low + 3);
                cell = low;
            } else {
                return;
            }
            other = get_scratch(bucket_of(cell, level));
        }
        if other != NONE {
            let theirs = bound_of(other);
            let near = (level > own_level || other > slot) && magnitude(theirs.xyz - bound.xyz) <= bound.w + theirs.w;
            // Cells share buckets.
            if near && level_of(theirs) == level && all(cell_of(theirs.xyz, level) == cell) {
                let first = min(slot, other);
                let second = max(slot, other);
                let meeting = meeting_of(first, second);
                if meeting.time < NEVER && !(is_pinned(first) && is_pinned(second)) {
                    meet(first, second, meeting);
                }
            }
            other = next_in_cell(other);
        }
    }
    raise(CROWDED);
}
