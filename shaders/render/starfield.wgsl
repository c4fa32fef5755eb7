// Faint stars at infinity, which show how the camera turns.
{% include "render/view.wgsl" %}

struct Star {
    @builtin(position) at: vec4f,
    @location(0) corner: vec2f,
    @location(1) @interpolate(flat) colour: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) star: u32) -> Star {
    let position = unpack2x16unorm(hash(hash(star)));
    let height = 2.0 * position.x - 1.0;
    let angle = 6.2831853 * position.y;
    let view = turned(vec3f(sqrt(1.0 - height * height) * vec2f(cos(angle), sin(angle)), height));
    if view.z < 0.1 {
        return Star(vec4f(2.0, 2.0, 0.0, 1.0), vec2f(0.0), vec3f(0.0));
    }
    let chance = chances(star);
    let brightness = pow(chance.x, 9.0);
    let corner = quad_corner(vertex);
    let pixel = to_pixel(view) + corner * (1.7 + 1.1 * brightness) * max(frame.point, 0.9);
    let colour = mix(vec3f(1.0, 0.84, 0.68), vec3f(0.72, 0.83, 1.0), chance.y) * (0.1 + 0.14 * chance.z + 0.42 * brightness);
    return Star(vec4f(to_clip(pixel, 1.0).xy, 0.0, 1.0), corner, colour);
}

@fragment
fn fragment(star: Star) -> @location(0) vec4f {
    let falling = saturate(1.0 - dot(star.corner, star.corner));
    return vec4f(star.colour * falling * falling * falling, 0.0);
}
