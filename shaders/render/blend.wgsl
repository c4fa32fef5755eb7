// Mixes level `args.level`, at `args.start`, with the finished coarser one at `args.source`.
{% include "render/view.wgsl" %}
{% include "render/levels.wgsl" %}
{{ write(levels) }}
{{ entry(256) }}

fn run(index: u32, group: u32, lane: u32) {
    let size = level_size(args.level);
    if index < u32(size.x * size.y) {
        let coarse = enlarged(args.source, level_size(args.level + 1u), cell_of(index, size));
        set_levels(args.start + index, pack_light(blended(light_at(args.start + index), coarse, args.level)));
    }
}
