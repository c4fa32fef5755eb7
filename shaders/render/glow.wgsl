// The light around a sphere: a star's corona, a planet's air, the glare of hot rock, and the ring about a black hole.
{% include "render/impostor.wgsl" %}
{% include "render/skins.wgsl" %}
{% include "render/heat.wgsl" %}
{{ read(aim) }}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Impostor {
    let skin = skin_of(index);
    let of_planet = select(select(0.0, 1.15, has_air(skin)), 3.0, glow_in(index) > 0.0);
    return impostor(vertex, index, select(select(of_planet, 4.0, skin == BLACK_HOLE), 8.0, skin == STAR));
}

fn corona(body: Impostor, out: f32) -> vec3f {
    let near = smoothstep(10.0, 80.0, body.sphere.w / frame.point);
    var streamers = 1.0;
    if near > 0.0 {
        let direction = unturned(vec3f(normalize(body.offset), 0.0));
        streamers += near * (1.5 * noise(direction * 3.5 + 7.0) + 0.7 * noise(direction * 13.0 + 0.4 * out) - 1.1) * smoothstep(1.0, 1.4, out);
    }
    let glare = mix(0.85 * (0.6 * pow(out, -4.0) + 0.4 * pow(out, -1.3)), 0.25 * pow(out, -14.0) + 0.36 * pow(out, -2.0), near);
    return pow(body.colour, vec3f(mix(0.65, 1.1, near))) * (glare * streamers * (1.0 - smoothstep(2.0, 8.0, out)));
}

// Air is brightest on the day side, and when the star is behind it.
fn air(body: Impostor, out: f32) -> vec3f {
    let sunward = normalize(aim.sun - body.sphere.xyz * aim.sun_is_body);
    let day = smoothstep(-0.45, 0.5, dot(normalize(body.offset), sunward.xy));
    let tint = select(sqrt(body.colour) * 0.55, vec3f(0.35, 0.6, 1.0), body.skin == OCEAN);
    return tint * (0.8 * day * exp((1.0 - out) / 0.028) * smoothstep(4.0, 20.0, body.sphere.w));
}

@fragment
fn fragment(body: Impostor) -> @location(0) vec4f {
    let out = max(length(body.offset), 1.0);
    if body.skin == BLACK_HOLE {
        let off_ring = (out - 1.04) / (0.02 + 0.7 / body.sphere.w);
        let ring = exp(-off_ring * off_ring);
        let beamed = 1.0 + 0.45 * dot(body.offset / out, vec2f(-0.8, -0.6));
        let haze = mix(0.6, 0.3, smoothstep(10.0, 40.0, body.sphere.w / frame.point)) * pow(out, -2.5);
        let light = (0.7 * ring + haze * (1.0 - smoothstep(2.0, 4.0, out))) * beamed;
        return vec4f(saturate(light * vec3f(1.0, 0.56 + 0.25 * ring, 0.24 + 0.35 * ring)), 0.0);
    } else if body.skin == STAR {
        return vec4f(saturate(corona(body, out)), 0.0);
    } else if body.glow > 0.0 {
        let glare = body.glow * body.glow * (0.3 * pow(out, -12.0) * f32(body.roughness == 0.0) + 0.3 * pow(out, -2.5)) * (1.0 - smoothstep(1.3, 3.0, out));
        return vec4f(displayed(glow_colour(0.8 * body.glow)) * glare, 0.0);
    }
    return vec4f(air(body, out), 0.0);
}
