{{ read(light) }}

fn pixel_light(pixel: vec2i) -> vec3f {
    let inside = min(vec2u(pixel), vec2u(frame.size) - 1u);
    let first = 3u * (inside.y * u32(frame.size.x) + inside.x);
    return vec3f(vec3u(get_light(first), get_light(first + 1u), get_light(first + 2u))) / frame.light_unit;
}
