// Finds the slots of some bodies: each slot looks for its id in a hash table with linear probing.
{% include "physics/view.wgsl" %}
{{ read(wanted) }} {{ write(located) }} {{ entry(256) }}

fn run(slot: u32, group: u32, lane: u32) {
    if slot >= min(args.slots, slots_in_use()) {
        return;
    }
    let own = body_id(slot);
    // An id may be wanted twice, so the search goes on to the next empty entry.
    for (var at = (own.x * ID_MULTIPLIER) >> args.shift; get_wanted(at).rank != NONE; at++) {
        if all(get_wanted(at).id == own) && body_radius(slot) >= 0.0 {
            set_located(get_wanted(at).rank, slot);
        }
    }
}
