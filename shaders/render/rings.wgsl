// Saturn's rings, as part of a sphere's look. Distances are in the planet's radii.
{% include "render/impostor.wgsl" %}
{% include "render/skins.wgsl" %}
{{ read(aim) }}

struct Shaded {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Impostor {
    return impostor(vertex, index, select(0.0, 2.4, skin_of(index) == RINGED));
}

fn band(radius: f32, inner: f32, outer: f32, blur: f32) -> f32 {
    return smoothstep(-blur, blur, radius - inner) * smoothstep(-blur, blur, outer - radius);
}

@fragment
fn fragment(body: Impostor) -> Shaded {
    let pole = turned(RING_POLE);
    let at = vec3f(body.offset, -dot(body.offset, pole.xy) / select(pole.z, 1e-3, abs(pole.z) < 1e-3));
    let radius = length(at);
    let blur = clamp(0.7 * fwidth(radius), 0.002, 0.3);
    // The C, B and A rings, with the Cassini division and the Encke gap.
    let outer = band(radius, 2.1, 2.35, blur) - band(radius, 2.29, 2.298, blur);
    let cover = 0.22 * band(radius, 1.28, 1.58, blur) + 0.92 * band(radius, 1.58, 2.02, blur) + 0.08 * band(radius, 2.02, 2.1, blur) + 0.62 * outer;
    let grooves = 0.78 + 0.25 * noise(vec3f(16.0 * radius)) + 0.22 * (noise(vec3f(70.0 * radius)) - 0.5) * saturate(1.0 - 50.0 * blur);
    let sunward = normalize(aim.sun - body.sphere.xyz * aim.sun_is_body);
    let shadow = select(1.0, mix(0.01, 1.0, smoothstep(0.97, 1.02, length(cross(at, sunward)))), dot(at, sunward) < 0.0);
    let lit_side = select(0.35, 1.0, dot(pole, sunward) * pole.z < 0.0);
    let light = vec3f(0.74, 0.63, 0.47) * (grooves * grooves * shadow * lit_side);
    return Shaded(vec4f(displayed(light), 1.0) * cover, NEAR / max(body.sphere.z * (1.0 + at.z * body.sphere.w / frame.focal), NEAR));
}
