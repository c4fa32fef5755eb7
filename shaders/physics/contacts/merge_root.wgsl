// Follows each body's chain of contacts to the survivor, and gives that survivor a row.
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
    for (var link = 0u; link < LONGEST_CHAIN && get_earliest(root) != NONE; link++) {
        root = partner_in(get_earliest(root));
    }
    let joins = root != slot && get_earliest(root) == NONE;
    set_survivors(slot, select(NONE, root, joins));
    if joins {
        set_joiners(atomicAdd(&signals.joiners, 1u), slot);
    }
    // The first to arrive makes the row.
    if !joins || atomic_min_merger_rows(root, NONE - 1u) != NONE {
        return;
    }
    let row = atomicAdd(&signals.mergers, 1u);
    if row >= surroundings.merger_room {
        raise(MERGERS_FULL);
        return;
    }
    atomic_min_merger_rows(root, row);
    set_mergers(row_start(row) + SURVIVOR, root);
}
