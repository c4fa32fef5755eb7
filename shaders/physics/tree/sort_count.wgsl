// Counts, in each tile of the pairs at `args.b`, the 256 values of the byte at bit `args.a`.
{% include "physics/common.wgsl" %}
{% include "physics/group.wgsl" %}
{{ array("pairs", "vec2u", "read") }}
{{ array("table", "u32", "write") }}
{{ entry(count_width) }}

const TILE = {{ sort_tile }}u;

var<workgroup> counts: array<atomic<u32>, 256>;

fn run(index: u32, tile: u32, lane: u32) {
    for (var digit = lane; digit < 256u; digit += WIDTH) {
        atomicStore(&counts[digit], 0u);
    }
    // Its barrier also covers the zeros above.
    if group_halted(lane) {
        return;
    }
    for (var at = tile * TILE + lane; at < min((tile + 1u) * TILE, params.bodies); at += WIDTH) {
        atomicAdd(&counts[(get_pairs(args.b + at).x >> args.a) & 255u], 1u);
    }
    workgroupBarrier();
    let tiles = (params.bodies + TILE - 1u) / TILE;
    for (var digit = lane; digit < 256u; digit += WIDTH) {
        set_table(digit * tiles + tile, atomicLoad(&counts[digit]));
    }
}
