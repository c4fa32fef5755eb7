// Once the store has been put in the index's order, each body's place in that order is its slot.
{{ read(clock) }} {{ write(order) }} {{ entry(256) }}

fn run(index: u32, group: u32, lane: u32) {
    if clock.reordering != 0u && index < clock.bodies {
        set_order(index, index);
    }
}
