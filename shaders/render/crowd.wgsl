// Shows the crowd's light with an asinh stretch that keeps its hue (Lupton et al. 2004).
{% include "render/view.wgsl" %}
{% include "render/pixels.wgsl" %}
{% include "render/levels.wgsl" %}
{{ read(levels) }}
{{ read(exposure) }}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return cover(vertex);
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(at.xy);
    var light = blended(pixel_light(pixel), enlarged(0u, level_size(1u), pixel), 0u);
    {% if has_discs %}
    light *= interpolated(frame.shading_start, 2u, at.xy);
    {% endif %}
    let level = intensity(light) * frame.brightness * exp2(-exposure.log_level) / frame.knee;
    let stretched = log2(level + sqrt(level * level + 1.0));
    let value = 1.06 * (1.0 - exp2(-stretched * (0.15 + 0.026 * stretched)));
    let hue = light / max(max(light.r, light.g), max(light.b, 1e-20));
    // Faint light keeps all its colour, and the brightest pales as it does on film.
    let colour = pow(max(hue, vec3f(1e-4)), vec3f(mix(0.72, 0.2, saturate(value * value * value))));
    let dither = fract(dot(at.xy, vec2f(0.7548777, 0.5698403))) - 0.5;
    return vec4f(min(value, 1.0) * colour + dither / 255.0, 0.0);
}
