// A lit sphere on each impostor. Spheres come in any order, so the pixels that one covers in part
// are drawn after all whole ones, as the `rim`.
{% include "render/impostor.wgsl" %}
{% include "render/skins.wgsl" %}
{% include "render/heat.wgsl" %}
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
    let night = mix(0.45, select(0.012, 0.14, body.skin == PLAIN || frame.planar != 0u), smoothstep(3.0, 24.0, body.sphere.w / frame.point));
    let gloss = pow(saturate(dot(normal, normalize(sunward - vec3f(0.0, 0.0, 1.0)))), 50.0);
    let air = pow(max(1.0 + normal.z, 1e-6), 3.0) * select(0.0, 0.5, has_air(body.skin) && body.glow < 0.1);
    return (albedo + air * body.colour) * mix(night, 1.05, pow(day, 0.8)) + gloss * select(0.0, 0.35, body.skin == PLAIN);
}

// The direction of `normal` in the axes of the surface, whose pole is z.
fn on_surface(normal: vec3f, skin: u32) -> vec3f {
    if frame.planar != 0u {
        // A planar scene is seen from above, but a planet looks best from its side.
        return vec3f(dot(normal.xy, vec2f(0.96, 0.28)), normal.z, dot(normal.xy, vec2f(-0.28, 0.96)));
    }
    let world = unturned(normal);
    return select(world, vec3f(world.xy, dot(world, RING_POLE)), skin == RINGED);
}

// Cracks in a cooling crust stay hot the longest.
fn molten(body: Impostor, facing: vec3f, detail: f32) -> vec3f {
    var glow = body.glow;
    if detail > 0.0 {
        let seed = f32(body.seed % 97u);
        let crack = 1.0 - smoothstep(0.0, 0.02 + 0.1 * glow, abs(rough(facing * 5.0 + seed) - 0.5));
        glow *= mix(1.0, 0.2 + 0.5 * crack + 1.1 * rough(facing * 1.7 + seed + 3.0), detail);
    }
    return glow_colour(saturate(0.9 * glow)) * (2.8 * pow(glow, 2.6));
}

@fragment
fn fragment(body: Impostor) -> Shaded {
    var offset = body.offset;
    if body.roughness > 0.0 {
        let angles = vec3f(2.0, 3.0, 5.0) * atan2(offset.y, offset.x + 1e-6) + 6.283 * chances(body.seed + 1u).xyz;
        offset *= 1.0 + body.roughness * dot(sin(angles) + 1.0, vec3f(1.5, 1.0, 0.55));
    }
    let out = length(offset);
    let coverage = saturate((1.0 - out) * body.sphere.w + 0.5);
    if {{ "coverage <= 0.0 || coverage >= 1.0" if rim else "coverage < 1.0" }} {
        discard;
    }
    let height = sqrt(saturate(1.0 - out * out));
    let normal = vec3f(offset, -height);
    let facing = on_surface(normal, body.skin);
    let detail = smoothstep(4.0, 10.0, body.sphere.w + 30.0 * body.roughness) * f32(body.skin != PLAIN);
    var albedo = body.colour * {{ "(1.0 - 0.25 * detail)" if rim else "1.0" }};
    if {{ (not rim) | lower }} && detail > 0.0 {
        albedo = mix(albedo, surface(body.skin, body.colour, facing, f32(body.seed % 97u)), detail);
    }
    var light = lit(body, albedo, normal);
    if body.skin == STAR {
        // The limb is darker and redder, since its light comes from higher and cooler gas. A distant star is overexposed.
        let limb = pow(vec3f(0.04 + 0.96 * height), vec3f(0.5, 0.85, 1.3));
        let near = smoothstep(8.0, 60.0, body.sphere.w / frame.point);
        light = 1.0 - exp(-mix((albedo + 0.12) * (1.6 + 3.6 * height), 3.0 * albedo * albedo * limb, near));
    } else if body.skin == BLACK_HOLE {
        light = vec3f(0.0);
    } else if body.glow > 0.0 {
        let crust = mix(light, lit(body, vec3f(0.06, 0.05, 0.045), normal), saturate(4.0 * body.glow));
        light = crust + 1.0 - exp(-molten(body, facing, detail) * (0.3 + 0.7 * height * height));
    }
    let depth = body.sphere.z * (1.0 - height * body.sphere.w / frame.focal);
    return Shaded(vec4f(displayed(light), 1.0) * coverage, NEAR / max(depth, NEAR));
}
