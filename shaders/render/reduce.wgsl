// Fills level `args.level`, at `args.start`, from the finer one at `args.source`. A tent keeps a moving body from flickering.
{% include "render/view.wgsl" %}
{% include "render/levels.wgsl" %}
{{ write(levels) }}
{{ entry(256) }}

fn run(index: u32, group: u32, lane: u32) {
    let size = level_size(args.level);
    if index >= u32(size.x * size.y) {
        return;
    }
    let finer = level_size(args.level - 1u);
    let corner = 2 * cell_of(index, size) - 1;
    var sum = vec3f(0.0);
    {% for y in range(4) %}{% for x in range(4) %}
    sum += {{ [1, 3, 3, 1][x] * [1, 3, 3, 1][y] }}.0 * level_light(args.source, finer, corner + vec2i({{ x }}, {{ y }}));
    {% endfor %}{% endfor %}
    set_levels(args.start + index, pack_light(sum / 64.0));
}
