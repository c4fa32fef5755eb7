// A ribbon back through each body's samples, curved by their velocities and fading with age.
// While the camera follows a body with a trail, the others are drawn as that body saw them.
{% include "render/view.wgsl" %}
{{ read(aim) }}
{{ read(salts) }}
{{ read(samples) }}
{{ read(heads) }}

struct Knot { position: vec3f, velocity: vec3f, known: bool }

// Knot 0 is the body itself, and knot 1 its newest sample.
fn own_knot(row: u32, back: u32) -> Knot {
    if back == 0u {
        return Knot(get_heads(row).position, get_heads(row).velocity, get_heads(row).is_there != 0u);
    }
    let ring = (frame.trail_newest_index + 2u * frame.trail_samples + 1u - back) % frame.trail_samples;
    let sample = get_samples(ring * frame.trail_rows + row);
    let known = sample.mark == get_salts(row) + frame.trail_newest + 1u - back;
    return Knot(sample.position * frame.trail_length + frame.trail_origin, sample.velocity * frame.trail_speed, known);
}

fn knot(row: u32, back: u32) -> Knot {
    let own = own_knot(row, back);
    if frame.trail_follow == NONE {
        return own;
    }
    let then = own_knot(frame.trail_follow, back);
    let position = own.position - then.position + get_heads(frame.trail_follow).position;
    return Knot(position, own.velocity - then.velocity, own.known && then.known);
}

// A cubic Hermite curve between two knots, in view space. `w` is 1 where both are known.
fn along(row: u32, step: u32) -> vec4f {
    let back = step / frame.trail_pieces;
    let s = f32(step % frame.trail_pieces) / f32(frame.trail_pieces);
    let later = knot(row, back);
    let earlier = knot(row, back + 1u);
    let chord = earlier.position - later.position;
    let span = frame.trail_interval * select(1.0, min(frame.trail_age, 1.0), back == 0u);
    let bend = s * (1.0 - s) * mix(-later.velocity * span - chord, earlier.velocity * span + chord, s);
    // A passage much quicker than the sampling must not throw a loop.
    let curve = s * chord + bend * min(1.0, 0.3 * length(chord) / max(length(bend), 1e-30));
    let position = later.position - aim.high + select(vec3f(0.0), curve, earlier.known) - aim.low;
    return vec4f(to_view(position), f32(later.known && (earlier.known || s == 0.0)));
}

struct Ribbon {
    @builtin(position) at: vec4f,
    // Pixels from the middle.
    @location(0) across: f32,
    @location(1) colour: vec3f,
    // Below 1 on any piece with an end that cannot be drawn.
    @location(2) whole: f32,
}

fn half_width() -> f32 {
    return select(0.55, 0.8, frame.trail_alpha > 0.6) * frame.point + 0.5;
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) row: u32) -> Ribbon {
    let step = vertex / 2u;
    let here = along(row, step);
    if  here.w == 0.0 || here.z < 0.01 {
        return Ribbon(vec4f(0.0, 0.0, -1.0, 0.0), 0.0, vec3f(0.0), -1e9);
    }
    let pixel = to_pixel(here.xyz);
    let before = along(row, max(step, 1u) - 1u);
    let after = along(row, step + 1u);
    let start = select(pixel, to_pixel(before.xyz), before.w != 0.0 && before.z > 0.01);
    let end = select(pixel, to_pixel(after.xyz), after.w != 0.0 && after.z > 0.01);
    let heading = (end - start) / max(distance(start, end), 1e-6);
    let across = quad_corner(vertex & 1u).x * half_width();
    let age = max(f32(step) / f32(frame.trail_pieces) - 1.0 + frame.trail_age, 0.0) / f32(frame.trail_samples - 1u);
    let colour = get_heads(row).colour * frame.trail_alpha * pow(saturate(1.0 - age), 1.3);
    return Ribbon(to_clip(pixel + vec2f(-heading.y, heading.x) * across, here.z), across, colour, 1.0);
}

@fragment
fn fragment(ribbon: Ribbon) -> @location(0) vec4f {
    return vec4f(ribbon.colour * saturate(half_width() - abs(ribbon.across)) * step(0.5, ribbon.whole), 0.0);
}
