// Surfaces made from noise. Each gives linear light for a unit `normal` in the world.
fn lattice(point: vec3i) -> f32 {
    return f32(hash(u32(point.x * 1619 + point.y * 31337 + point.z * 6971))) / 4294967295.0;
}

fn noise(point: vec3f) -> f32 {
    let cell = vec3i(floor(point));
    let share = smoothstep(vec3f(0.0), vec3f(1.0), fract(point));
    {% for z in range(2) %}
    let layer{{ z }} = mix(
        mix(lattice(cell + vec3i(0, 0, {{ z }})), lattice(cell + vec3i(1, 0, {{ z }})), share.x),
        mix(lattice(cell + vec3i(0, 1, {{ z }})), lattice(cell + vec3i(1, 1, {{ z }})), share.x),
        share.y,
    );
    {% endfor %}
    return mix(layer0, layer1, share.z);
}

fn rough(point: vec3f) -> f32 {
    var sum = 0.0;
    var scale = 1.0;
    for (var octave = 0; octave < 5; octave++) {
        sum += (noise(point * scale + scale) - 0.5) / scale;
        scale *= 2.03;
    }
    return 0.5 + 0.6 * sum;
}

fn surface(skin: u32, colour: vec3f, normal: vec3f, seed: f32) -> vec3f {
    let broad = rough(normal * 2.2 + seed);
    let grain = select(select(vec3f(7.0), vec3f(22.0), skin == STAR), vec3f(0.25, 0.25, 8.0), skin == BANDED || skin == RINGED);
    let fine = rough(normal * grain + select(0.35, 0.08, skin == RINGED) * broad + seed + 9.0);
    switch skin {
        case STAR: {
            return colour * (0.62 + 0.76 * fine) * (1.0 - 0.7 * smoothstep(0.9, 0.98, noise(normal * 11.0 + seed)) * smoothstep(0.55, 0.62, broad));
        }
        case ROCKY: {
            return colour * mix(0.5, 1.0, smoothstep(0.38, 0.56, broad)) * (0.55 + 0.9 * fine);
        }
        case BANDED: {
            return mix(colour * colour * 0.8, sqrt(colour) * 0.95, smoothstep(0.2, 0.8, fine));
        }
        case RINGED: {
            return mix(colour * 0.65, sqrt(colour) * 0.9, smoothstep(0.15, 0.85, fine));
        }
        case ICY: {
            let crack = 1.0 - smoothstep(0.0, 0.02, min(abs(broad - 0.5), 1.6 * abs(fine - 0.42)));
            return mix(sqrt(colour) * (0.7 + 0.4 * fine), colour * 0.45, 0.7 * crack);
        }
        case OCEAN: {
            let land = mix(vec3f(0.07, 0.2, 0.05), vec3f(0.45, 0.33, 0.15), smoothstep(0.55, 0.7, broad));
            let ground = mix(colour * 0.4, land, smoothstep(0.53, 0.545, broad));
            let white = max(smoothstep(0.54, 0.74, fine), smoothstep(0.99, 1.02, abs(normal.z) + 0.2 * broad));
            return mix(ground, vec3f(0.95), white);
        }
        default: {
            return colour;
        }
    }
}
