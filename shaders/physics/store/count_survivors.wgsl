// Counts the living slots in each tile, and sums the energy that the dead ones had dissipated.
{% include "physics/store/alive.wgsl" %}
{{ write(counts, tile_energies) }} {{ entry(256) }}

var<workgroup> lane_counts: array<u32, WIDTH>;
var<workgroup> lane_energies: array<f32, WIDTH>;

fn run(slot: u32, tile: u32, lane: u32) {
    lane_counts[lane] = u32(is_alive(slot));
    lane_energies[lane] = 0.0;
{% if contacts %}
    {{ read(dissipated) }}
    if slot < args.slots && !is_alive(slot) {
        lane_energies[lane] = get_dissipated(slot);
    }
{% endif %}
    for (var half = WIDTH / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if lane < half {
            lane_counts[lane] += lane_counts[lane + half];
            lane_energies[lane] += lane_energies[lane + half];
        }
    }
    if lane == 0u {
        set_counts(tile, lane_counts[0]);
        set_tile_energies(tile, lane_energies[0]);
    }
}
