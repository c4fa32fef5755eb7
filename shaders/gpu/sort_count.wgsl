// Counts the 256 values of one byte of the keys, in each tile.
{{ read(stop, key_values) }} {{ write(counts) }} {{ entry(count_width) }}

const TILE = {{ tile }}u;

var<workgroup> histogram: array<atomic<u32>, 256>;

fn run(index: u32, tile: u32, lane: u32) {
    if stop != 0u {
        return;
    }
    for (var digit = lane; digit < 256u; digit += WIDTH) {
        atomicStore(&histogram[digit], 0u);
    }
    workgroupBarrier();
    for (var at = tile * TILE + lane; at < min((tile + 1u) * TILE, args.count); at += WIDTH) {
        atomicAdd(&histogram[(get_key_values(args.source + at).x >> args.shift) & 255u], 1u);
    }
    workgroupBarrier();
    let tiles = (args.count + TILE - 1u) / TILE;
    for (var digit = lane; digit < 256u; digit += WIDTH) {
        set_counts(digit * tiles + tile, atomicLoad(&histogram[digit]));
    }
}
