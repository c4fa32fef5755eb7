// A square that faces the eye, around one of the listed spheres.
{% include "render/view.wgsl" %}
{{ read(spheres) }}


struct Impostor {
    @builtin(position) at: vec4f,
    // In radii from the centre, with y up.
    @location(0) offset: vec2f,
    // The centre in view space, and the radius in pixels.
    @location(1) @interpolate(flat) sphere: vec4f,
    @location(2) @interpolate(flat) colour: vec3f,
    @location(3) @interpolate(flat) skin: u32,
    @location(4) @interpolate(flat) seed: u32,
    @location(5) @interpolate(flat) glow: f32,
    // How far its outline is from a circle.
    @location(6) @interpolate(flat) roughness: f32,
}

// Saturn's, in the ecliptic's axes.
const RING_POLE = vec3f(0.0855, 0.4624, 0.8825);

fn has_air(skin: u32) -> bool {
    return skin == OCEAN || skin == BANDED || skin == RINGED;
}

fn glow_in(index: u32) -> f32 {
    return f32(get_spheres(index).skin_and_seed >> 24u) / 255.0;
}

fn skin_of(index: u32) -> u32 {
    return get_spheres(index).skin_and_seed % SKINS;
}

// `reach` is in radii.
fn impostor(vertex: u32, index: u32, reach: f32) -> Impostor {
    let listed = get_spheres(index);
    let sphere = vec4f(listed.centre, listed.pixels);
    let offset = quad_corner(vertex) * reach * (1.0 + 1.0 / sphere.w);
    let at = to_clip(to_pixel(sphere.xyz) + offset * vec2f(1.0, -1.0) * sphere.w, sphere.z);
    let roughness = f32((listed.skin_and_seed >> 23u) & 1u) * 0.1 * (1.0 - smoothstep(25.0, 80.0, sphere.w));
    return Impostor(at, offset, sphere, listed.colour, skin_of(index), (listed.skin_and_seed & 0x7fffffu) / SKINS, glow_in(index), roughness);
}
