// The glare around a star, and the ring of light around a black hole.
{% include "render/impostor.wgsl" %}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Impostor {
    let skin = skin_of(index);
    return impostor(vertex, index, select(select(0.0, 4.0, skin == BLACK_HOLE), 8.0, skin == STAR));
}

@fragment
fn fragment(body: Impostor) -> @location(0) vec4f {
    let out = max(length(body.offset), 1.0);
    if body.skin == BLACK_HOLE {
        let off_ring = (out - 1.08) / (0.05 + 0.7 / body.sphere.w);
        let ring = exp(-off_ring * off_ring);
        let beamed = 1.0 + 0.35 * dot(body.offset / out, vec2f(-0.8, -0.6));
        let light = (0.7 * ring + 0.6 * pow(out, -2.5) * (1.0 - smoothstep(2.0, 4.0, out))) * beamed;
        return vec4f(saturate(light * vec3f(1.0, 0.56 + 0.25 * ring, 0.24 + 0.35 * ring)), 0.0);
    }
    // A star that fills the picture glares less.
    let strength = mix(0.85, 0.6, smoothstep(10.0, 80.0, body.sphere.w / frame.point));
    let glare = strength * (0.6 * pow(out, -4.0) + 0.4 * pow(out, -1.3)) * (1.0 - smoothstep(2.0, 8.0, out));
    return vec4f(pow(body.colour, vec3f(0.65)) * glare, 0.0);
}
