// Each level of the pyramid halves the one before. A cell holds the mean light of its pixels,
// in typical bodies for each pixel.
fn level_size(level: u32) -> vec2i {
    return vec2i((vec2u(frame.size) + (1u << level) - 1u) >> vec2u(level));
}

fn cell_of(index: u32, size: vec2i) -> vec2i {
    let row = index / u32(size.x);
    return vec2i(vec2u(index - row * u32(size.x), row));
}

// Three bytes under a shared exponent (Ward 1991): a quarter of the memory traffic of floats.
fn pack_light(light: vec3f) -> u32 {
    let exponent = max(bitcast<u32>(max(light.r, max(light.g, light.b)) * 1.002) >> 23u, 20u);
    let bytes = vec3u(light * bitcast<f32>((261u - exponent) << 23u) + 0.5);
    return bytes.r | (bytes.g << 8u) | (bytes.b << 16u) | (exponent << 24u);
}

fn light_at(index: u32) -> vec3f {
    let bits = get_levels(index);
    return vec3f((vec3u(bits) >> vec3u(0u, 8u, 16u)) & vec3u(255u)) * bitcast<f32>((max(bits >> 24u, 20u) - 7u) << 23u);
}

fn level_light(start: u32, size: vec2i, cell: vec2i) -> vec3f {
    let inside = clamp(cell, vec2i(0), size - 1);
    return light_at(start + u32(inside.y * size.x + inside.x));
}

fn intensity(light: vec3f) -> f32 {
    return (light.r + light.g + light.b) * 0.5;
}

// The coarser level's light at a cell of this one.
fn enlarged(start: u32, size: vec2i, cell: vec2i) -> vec3f {
    let near = cell >> vec2u(1u);
    let far = near + (cell & vec2i(1)) * 2 - 1;
    let sides = level_light(start, size, vec2i(near.x, far.y)) + level_light(start, size, vec2i(far.x, near.y));
    return (9.0 * level_light(start, size, near) + 3.0 * sides + level_light(start, size, far)) / 16.0;
}

// The light at any pixel, from the four nearest cells of the level at `start`.
fn interpolated(start: u32, level: u32, pixel: vec2f) -> vec3f {
    let size = level_size(level);
    let at = pixel / f32(1u << level) - 0.5;
    let cell = vec2i(floor(at));
    let upper = mix(level_light(start, size, cell), level_light(start, size, cell + vec2i(1, 0)), fract(at.x));
    let lower = mix(level_light(start, size, cell + vec2i(0, 1)), level_light(start, size, cell + 1), fract(at.x));
    return mix(upper, lower, fract(at.y));
}

// A cell is trusted as far as it holds enough bodies to beat their noise.
fn blended(own: vec3f, coarse: vec3f, level: u32) -> vec3f {
    let bodies = intensity(coarse) * f32(1u << (2u * level));
    let least = frame.sparkle * select(0.35, select(0.6, 1.0, level == 0u), level < 2u);
    let most = select(0.62, 0.75, level == 0u) + select(0.0, 0.2, frame.has_occluders != 0u);
    return mix(coarse, own, mix(least, most, bodies / (bodies + select(5.0, 40.0, level < 2u))));
}
