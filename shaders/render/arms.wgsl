// Shades the crowd as discs look through a telescope, at a quarter size: blue where an arm gathers their stars, and dark with
// dust along its inner edge. It runs before the levels are blended. `args.level` is the coarsest.
{% include "render/view.wgsl" %}
{% include "render/levels.wgsl" %}
{{ write(levels) }}
{{ entry(64) }}

// Dust takes out more blue than red.
const EXTINCTION = vec3f(0.72, 1.0, 1.38);

fn level_start(level: u32) -> u32 {
    var start = 0;
    for (var finer = 1u; finer < level; finer++) {
        start += level_size(finer).x * level_size(finer).y;
    }
    return u32(start);
}

// A disc's stars give nearly all of the blue light, and a bulge's little.
fn blue_at(start: u32, level: u32, pixel: vec2f) -> f32 {
    return interpolated(start, level, pixel).b + 1e-9;
}

// How far a level's light stands above that of its surroundings, in stops: here, and a little farther from the centre.
fn excess(level: u32, pixel: vec2f) -> vec2f {
    let start = level_start(level);
    let wide = level_start(level + 1u);
    let cell = f32(1u << level);
    let around = blue_at(wide, level + 1u, pixel);
    let slope = vec2f(blue_at(wide, level + 1u, pixel + vec2f(2.0 * cell, 0.0)), blue_at(wide, level + 1u, pixel + vec2f(0.0, 2.0 * cell))) - around;
    let outside = pixel - 1.2 * cell * slope / (length(slope) + 1e-12);
    let stops = log2(vec2f(blue_at(start, level, pixel) / around, blue_at(start, level, outside) / blue_at(wide, level + 1u, outside)));
    // A cell of few bodies shows only their noise.
    let bodies = around * cell * cell;
    return stops * bodies / (bodies + 30.0);
}

fn shading(pixel: vec2f) -> vec3f {
    let middle = min(4u, args.level);
    let light = interpolated(level_start(middle), middle, pixel);
    let of_disc = smoothstep(0.55, 1.1, light.b / (light.r + 1e-9)) * frame.shades_discs;
    if of_disc == 0.0 || light.b < 0.002 {
        return vec3f(1.0);
    }
    var sum = vec2f(0.0);
    for (var level = 2u; level < min(6u, args.level); level++) {
        sum += clamp(excess(level, pixel), vec2f(-0.3), vec2f(0.3));
    }
    let young = of_disc * smoothstep(-0.2, 0.45, sum.x);
    let dust = 1.25 * of_disc * (1.0 - exp(-4.5 * max(sum.y - sum.x - 0.01, 0.0) * smoothstep(-0.2, 0.16, sum.y)));
    return mix(mix(vec3f(1.0), vec3f(1.05, 0.9, 0.66), of_disc), vec3f(1.5, 1.75, 1.95), young) * exp(-dust * EXTINCTION);
}

fn run(index: u32, group: u32, lane: u32) {
    if index < args.cells {
        set_levels(args.start + index, pack_light(shading(4.0 * vec2f(cell_of(index, level_size(2u))) + 2.0)));
    }
}
