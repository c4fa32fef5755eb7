// A square that faces the eye, around one of the listed spheres.
{% include "render/view.wgsl" %}
{{ array("spheres", "vec4f", "read") }}

// The cases of `Skin`.
const STAR = 0u;
const ROCKY = 1u;
const BANDED = 2u;
const ICY = 3u;
const BLACK_HOLE = 4u;
const OCEAN = 5u;

struct Impostor {
    @builtin(position) at: vec4f,
    // In radii from the centre, with y up.
    @location(0) offset: vec2f,
    // The centre in view space, and the radius in pixels.
    @location(1) @interpolate(flat) sphere: vec4f,
    @location(2) @interpolate(flat) colour: vec3f,
    @location(3) @interpolate(flat) skin: u32,
    @location(4) @interpolate(flat) seed: u32,
}

fn skin_of(index: u32) -> u32 {
    return u32(get_spheres(2u * index + 1u).w) & 15u;
}

// `reach` is in radii.
fn impostor(vertex: u32, index: u32, reach: f32) -> Impostor {
    let sphere = get_spheres(2u * index);
    let look = get_spheres(2u * index + 1u);
    let offset = quad_corner(vertex) * reach * (1.0 + 1.0 / sphere.w);
    let at = to_clip(to_pixel(sphere.xyz) + offset * vec2f(1.0, -1.0) * sphere.w, sphere.z);
    return Impostor(at, offset, sphere, look.rgb, skin_of(index), u32(look.w) >> 4u);
}
