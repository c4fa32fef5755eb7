// Mixes level `args.a`, at `args.b`, with the finished coarser one at `args.c`.
{% include "render/view.wgsl" %}
{% include "render/levels.wgsl" %}
{{ array("levels", "u32", "write") }}
{{ entry(256) }}

fn run(index: u32, group: u32, lane: u32) {
    let size = level_size(args.a);
    if index < u32(size.x * size.y) {
        let coarse = enlarged(args.c, level_size(args.a + 1u), cell_of(index, size));
        set_levels(args.b + index, pack_light(blended(light_at(args.b + index), coarse, args.a)));
    }
}
