// Sets the exposure from the `args.cells` cells at `args.start`: the log of the brightness at which most light is seen.
{% include "render/view.wgsl" %}
{% include "render/levels.wgsl" %}
{{ read(levels) }}
{{ write(exposure) }}
{{ entry(64) }}

// In bodies for each pixel. Any fainter, and a lone body would be a white blot.
const FAINTEST = 0.12;

var<workgroup> sums: array<vec2f, WIDTH>;

fn run(index: u32, group: u32, lane: u32) {
    var sum = vec2f(0.0);
    for (var cell = lane; cell < args.cells; cell += WIDTH) {
        let level = log2(max(intensity(light_at(args.start + cell)), 1e-20));
        // A power below one keeps a small bright core from dimming everything else.
        sum += exp2(0.85 * level) * vec2f(level, 1.0);
    }
    sums[lane] = sum;
    workgroupBarrier();
    if lane == 0u {
        for (var other = 1u; other < WIDTH; other++) {
            sum += sums[other];
        }
        let wanted = log2(exp2(sum.x / sum.y) + FAINTEST / (frame.point * frame.point));
        exposure = Exposure(select(wanted, mix(exposure.log_level, wanted, frame.adapt), exposure.is_set != 0u), 1u);
    }
}
