// Mixes level `args.a`, at `args.b`, with the finished coarser one at `args.c`.
{% include "render/view.wgsl" %}
{% include "render/levels.wgsl" %}
{{ array("levels", "vec4f", "write") }}
{{ entry(256) }}

fn run(index: u32, group: u32, lane: u32) {
    let size = level_size(args.a);
    if index < u32(size.x * size.y) {
        let coarse = enlarged(args.c, level_size(args.a + 1u), cell_of(index, size));
        set_levels(args.b + index, vec4f(blended(get_levels(args.b + index).rgb, coarse, args.a), 0.0));
    }
}
