// Gives the clock the number of survivors and the dead slots' energy, and asks for the reordering that drops those slots.
{% include "gpu/double_single.wgsl" %}
{{ read(row_totals, tile_energies) }} {{ write(clock) }} {{ entry(256) }}

var<workgroup> lane_energies: array<f32, WIDTH>;

fn run(index: u32, group: u32, lane: u32) {
    var own = 0.0;
    for (var tile = lane; tile < (args.slots + WIDTH - 1u) / WIDTH; tile += WIDTH) {
        own += get_tile_energies(tile);
    }
    lane_energies[lane] = own;
    workgroupBarrier();
    if lane == 0u {
        var sum = ds_scalar(clock.dissipated);
        for (var other = 0u; other < WIDTH; other++) {
            sum = ds_add(sum, vec3f(lane_energies[other]));
        }
        clock.dissipated = vec2f(sum.high.x, sum.low.x);
        clock.bodies = row_totals[0].x;
        clock.dead_slots = 0u;
        clock.reordering = 1u;
        clock.index_age = 0u;
    }
}
