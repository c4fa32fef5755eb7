// Lists the living slots in their present order.
{% include "physics/store/alive.wgsl" %}
{% include "gpu/group_scan.wgsl" %}
{{ read(counts) }} {{ write(order) }} {{ entry(256) }}

fn run(slot: u32, tile: u32, lane: u32) {
    let rank = get_counts(tile) + exclusive_scan(u32(is_alive(slot)), lane);
    if is_alive(slot) {
        set_order(rank, slot);
    }
}
