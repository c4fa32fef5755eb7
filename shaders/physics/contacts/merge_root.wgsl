// Follows each body's claims to the survivor, and gives that survivor a row.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/contacts/merger.wgsl" %}
{{ entry(256) }}

// A body further than this down a chain waits for the next step.
const LONGEST_CHAIN = 4096u;

fn run(slot: u32, group: u32, lane: u32) {
    if idle(slot) {
        return;
    }
    var root = slot;
    for (var link = 0u; link < LONGEST_CHAIN && get_scratch(claim_at(root)) != NONE; link++) {
        root = get_scratch(claim_at(root));
    }
    let joins = root != slot && get_scratch(claim_at(root)) == NONE;
    set_scratch(root_at(slot), select(NONE, root, joins));
    if joins {
        set_scratch(atomicAdd(&signals.ghosts, 1u), slot);
    }
    // The first to arrive makes the row.
    if !joins || lower_scratch(row_at(root), NONE - 1u) != NONE {
        return;
    }
    let row = atomicAdd(&signals.mergers, 1u);
    if row >= surroundings.merger_room {
        raise(MERGERS_FULL);
        return;
    }
    lower_scratch(row_at(root), row);
    set_scratch(row_start(row) + SURVIVOR, root);
}
