// Adds each body's light to the pixels under it, or lists it to be drawn as a sphere.
// This is the one kernel that sees every body, so what a scene cannot need is compiled out.
{% include "render/body.wgsl" %}
{% include "render/look.wgsl" %}
{{ write(spheres) }} {{ atomic(sphere_draw, light) }} {{ entry(256) }}

// A star's glow reaches this many radii.
const REACH = 9.0;

fn list_sphere(view: vec3f, pixels: f32, colour: vec3f, skin: u32, seed: u32) {
    let index = atomicAdd(&sphere_draw.instances, 1u);
    if index >= frame.sphere_room {
        atomicSub(&sphere_draw.instances, 1u);
        return;
    }
    set_spheres(index, ListedSphere(view, pixels, colour, skin + SKINS * seed));
}

// 0 behind a large sphere, and a little in its shadow.
fn visibility(view: vec3f, pixel: vec2f) -> f32 {
    var share = 1.0;
    for (var index = 0u; index < aim.occluder_count; index++) {
        let sphere = aim.occluders[index];
        if view.z > sphere.z && distance(pixel, to_pixel(sphere.xyz)) < frame.focal * sphere.w / sphere.z {
            return 0.0;
        }
        let offset = sphere.xyz - view;
        let sunward = normalize(aim.sun - view * aim.sun_is_body);
        let shines = aim.sun_is_body != 0.0 && distance(aim.sun, sphere.xyz) < sphere.w;
        if !shines && dot(offset, sunward) > 0.0 {
            share *= mix(0.003, 1.0, smoothstep(0.96, 1.03, length(cross(offset, sunward)) / sphere.w));
        }
    }
    return share;
}

// Rounding at random keeps the sum of faint shares right.
fn deposit(pixel: vec2i, light: vec3f, dither: f32) {
    if all(vec2u(pixel) < vec2u(frame.size)) {
        let first = 3u * (u32(pixel.y) * u32(frame.size.x) + u32(pixel.x));
        let whole = vec3u(light + dither);
        atomic_add_light(first, whole.r);
        atomic_add_light(first + 1u, whole.g);
        atomic_add_light(first + 2u, whole.b);
    }
}

fn run(slot: u32, group: u32, lane: u32) {
    if !is_in_view(slot) {
        return;
    }
    let look = look_of(slot);
    if look.is_dark != 0u && frame.dark_matter == 0u {
        return;
    }
    let view = from_aim({{ "body_position(slot, frame.time)" if leads or level is defined else "body_position_at_step(slot)" }});
    let radius = {{ "body_radius(slot) * frame.inverse_distance" if has_spheres else "0.0" }};
    if radius < 0.0 || view.z < max(NEAR, radius) {
        return;
    }
    let pixel = to_pixel(view);
    let pixels = max(frame.focal * radius / view.z, look.least_radius * frame.point);
    if !all(abs(pixel - 0.5 * frame.size) < 0.5 * frame.size + REACH * pixels + 1.0) {
        return;
    }
    let chance = chances(seed_of(slot));
    var colour = {{ "look.colour" if by_group else "colour_of(slot, look)" }};
    if look.least_radius == 0.0 && {{ by_group | lower }} {
        let warmth = chance.x - 0.5;
        colour *= 1.0 + warmth * vec3f(0.7, 0.1, -0.6);
    }
    {% if has_spheres %}
    if pixels > 1.3 {
        list_sphere(view, pixels, colour, look.skin, seed_of(slot));
        return;
    }
    {% endif %}
    // A few stars outshine the rest. The mean of the spread is one.
    let spread = 0.55 + 2.25 * chance.y * chance.y * chance.y * chance.y;
    let nearness = min(1.0 / (view.z * view.z), 4.0);
    let luminosity = min(look.light + look.light_by_mass * body_mass(slot), 8.0);
    let light = colour * (frame.light_unit * luminosity * spread * nearness{{ " * visibility(view, pixel)" if has_spheres else "" }});
    {% if dense %}
    deposit(vec2i(floor(pixel + chance.zw - 0.5)), light, chance.x);
    {% else %}
    let corner = floor(pixel - 0.5);
    let far = pixel - 0.5 - corner;
    {% for x, y in [[0, 0], [1, 0], [0, 1], [1, 1]] %}
    deposit(vec2i(corner) + vec2i({{ x }}, {{ y }}), light * abs(({{ 1 - x }}.0 - far.x) * ({{ 1 - y }}.0 - far.y)), chance.z);
    {% endfor %}
    {% endif %}
}
