// Fills level `args.a`, at `args.b`, from the finer one at `args.c`. A tent keeps a moving body from flickering.
{% include "render/view.wgsl" %}
{% include "render/levels.wgsl" %}
{{ array("levels", "u32", "write") }}
{{ entry(256) }}

fn run(index: u32, group: u32, lane: u32) {
    let size = level_size(args.a);
    if index >= u32(size.x * size.y) {
        return;
    }
    let finer = level_size(args.a - 1u);
    let corner = 2 * cell_of(index, size) - 1;
    var sum = vec3f(0.0);
    {% for y in range(4) %}{% for x in range(4) %}
    sum += {{ [1, 3, 3, 1][x] * [1, 3, 3, 1][y] }}.0 * level_light(args.c, finer, corner + vec2i({{ x }}, {{ y }}));
    {% endfor %}{% endfor %}
    set_levels(args.b + index, pack_light(sum / 64.0));
}
