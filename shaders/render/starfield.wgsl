// Faint stars at infinity, which show how the camera turns.
{% include "render/view.wgsl" %}

{% if has_lens %} {% include "render/lens.wgsl" %} {% endif %}

struct Star {
    @builtin(position) at: vec4f,
    @location(0) corner: vec2f,
    @location(1) @interpolate(flat) colour: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Star {
    // Behind a lens, each star has two images.
    let star = index{{ " / 2u" if has_lens else "" }};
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
    var gain = 1.0;
    var pixel = to_pixel(view) + corner * (1.7 + 1.1 * brightness) * max(frame.point, 0.9);
    {% if has_lens %}
    let side = 1.0 - 2.0 * f32(index % 2u);
    pixel = lensed(pixel, 1e30, side).pixel;
    // Four corners cannot follow the long arc of a star that is nearly behind the lens.
    gain = 1.0 + smoothstep(1.0, 2.5, lensed(to_pixel(view), 1e30, side).magnification);
    gain *= 1.0 - smoothstep(9.0, 14.0, lensed(to_pixel(view), 1e30, side).magnification);
    {% endif %}
    let colour = mix(vec3f(1.0, 0.84, 0.68), vec3f(0.72, 0.83, 1.0), chance.y) * (0.1 + 0.14 * chance.z + 0.42 * brightness);
    return Star(vec4f(to_clip(pixel, 1.0).xy, 0.0, 1.0), corner, colour * gain);
}

@fragment
fn fragment(star: Star) -> @location(0) vec4f {
    let falling = saturate(1.0 - dot(star.corner, star.corner));
    return vec4f(star.colour * falling * falling * falling, 0.0);
}
