// A lit sphere on each impostor. Spheres come in any order, so the pixels that one covers in part
// are drawn after all whole ones, as the `rim`.
{% include "render/impostor.wgsl" %}
{% include "render/skins.wgsl" %}
{{ read(aim) }}

struct Shaded {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Impostor {
    return impostor(vertex, index, 1.0);
}

fn lit(body: Impostor, albedo: vec3f, normal: vec3f) -> vec3f {
    let sunward = normalize(aim.sun - body.sphere.xyz * aim.sun_is_body);
    let day = smoothstep(-0.12, 1.0, dot(normal, sunward));
    // A dot stays easy to see from its night side.
    let night = mix(0.45, select(0.012, 0.14, body.skin > OCEAN || frame.planar != 0u), smoothstep(3.0, 24.0, body.sphere.w / frame.point));
    let gloss = pow(saturate(dot(normal, normalize(sunward - vec3f(0.0, 0.0, 1.0)))), 50.0);
    let air = pow(max(1.0 + normal.z, 1e-6), 3.0) * select(0.0, 0.5, body.skin == OCEAN || body.skin == BANDED);
    return (albedo + air * body.colour) * mix(night, 1.05, pow(day, 0.8)) + gloss * select(0.0, 0.35, body.skin > OCEAN);
}

@fragment
fn fragment(body: Impostor) -> Shaded {
    let out = length(body.offset);
    let coverage = saturate((1.0 - out) * body.sphere.w + 0.5);
    if {{ "coverage <= 0.0 || coverage >= 1.0" if rim else "coverage < 1.0" }} {
        discard;
    }
    let height = sqrt(saturate(1.0 - out * out));
    let normal = vec3f(body.offset, -height);
    let detail = smoothstep(4.0, 10.0, body.sphere.w);
    var albedo = body.colour * select(1.0, 1.0 - 0.25 * detail, body.skin <= OCEAN && {{ rim | lower }});
    if {{ (not rim) | lower }} && detail > 0.0 && body.skin <= OCEAN {
        // A planar scene is seen from above, but a planet looks best from its side.
        let facing = select(unturned(normal), vec3f(dot(normal.xy, vec2f(0.96, 0.28)), normal.z, dot(normal.xy, vec2f(-0.28, 0.96))), frame.planar != 0u);
        albedo = mix(albedo, surface(body.skin, body.colour, facing, f32(body.seed % 97u)), detail);
    }
    var light = lit(body, albedo, normal);
    if body.skin == STAR {
        light = 1.0 - exp(-(albedo + 0.12) * (1.6 + 3.6 * height));
    } else if body.skin == BLACK_HOLE {
        light = vec3f(0.0);
    }
    let depth = body.sphere.z * (1.0 - height * body.sphere.w / frame.focal);
    return Shaded(vec4f(displayed(light), 1.0) * coverage, NEAR / max(depth, NEAR));
}
