// Fills the first level from the pixels.
{% include "render/view.wgsl" %}
{% include "render/pixels.wgsl" %}
{% include "render/levels.wgsl" %}
{{ write(levels) }}
{{ entry(256) }}

fn run(index: u32, group: u32, lane: u32) {
    let size = level_size(1u);
    if index < u32(size.x * size.y) {
        let pixel = 2 * cell_of(index, size);
        let sum = pixel_light(pixel) + pixel_light(pixel + vec2i(1, 0)) + pixel_light(pixel + vec2i(0, 1)) + pixel_light(pixel + 1);
        set_levels(index, pack_light(0.25 * sum));
    }
}
