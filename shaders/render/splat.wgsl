// Adds each body's light to the pixels under it, or lists it to be drawn as a sphere.
// This is the one kernel that sees every body, so what a scene cannot need is compiled out.
{% include "render/body.wgsl" %}
{% include "render/look.wgsl" %}
{% include "render/heat.wgsl" %}
{% if has_lens %} {% include "render/lens.wgsl" %} {% endif %}
{{ write(spheres) }} {{ atomic(sphere_draw, light) }} {{ entry(256) }}

// A star's glow reaches this many radii.
const REACH = 9.0;

fn list_sphere(view: vec3f, pixels: f32, colour: vec3f, look: Look, seed: u32, glow: f32) {
    let index = atomicAdd(&sphere_draw.instances, 1u);
    if index >= frame.sphere_room {
        atomicSub(&sphere_draw.instances, 1u);
        return;
    }
    let is_fragment = look.least_radius == 0.0 && look.cooling > 0.0;
    set_spheres(index, ListedSphere(view, pixels, colour, look.skin + SKINS * seed + (u32(is_fragment) << 23u) + (u32(255.0 * glow) << 24u)));
}

// 0 behind a large sphere, and a little in its shadow, unless it glows.
fn visibility(view: vec3f, pixel: vec2f, glow: f32) -> f32 {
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
    return max(share, glow);
}

fn add_light(pixel_index: u32, whole: vec3u) {
    atomic_add_light(3u * pixel_index, whole.r);
    atomic_add_light(3u * pixel_index + 1u, whole.g);
    atomic_add_light(3u * pixel_index + 2u, whole.b);
}

{% if pools_light %}
// In tree order, a workgroup's bodies are neighbours, and those of a bright core share a few pixels. Their light is summed
// here first, in a table of 16 x 16 pixels that wraps. An entry belongs to the first pixel that claims it.
var<workgroup> owners: array<atomic<u32>, WIDTH>;
var<workgroup> pooled: array<atomic<u32>, 3u * WIDTH>;
{% endif %}

// Rounding at random keeps the sum of faint shares right.
fn deposit(pixel: vec2i, light: vec3f, dither: f32) {
    if any(vec2u(pixel) >= vec2u(frame.size)) {
        return;
    }
    let index = u32(pixel.y) * u32(frame.size.x) + u32(pixel.x);
    let whole = vec3u(light + dither);
{% if pools_light %}
    let entry = u32(pixel.y % 16 * 16 + pixel.x % 16);
    let claim = atomicCompareExchangeWeak(&owners[entry], NONE, index);
    if claim.exchanged || claim.old_value == index {
        atomicAdd(&pooled[3u * entry], whole.r);
        atomicAdd(&pooled[3u * entry + 1u], whole.g);
        atomicAdd(&pooled[3u * entry + 2u], whole.b);
        return;
    }
{% endif %}
    add_light(index, whole);
}

fn run(slot: u32, group: u32, lane: u32) {
{% if pools_light %}
    atomicStore(&owners[lane], NONE);
    for (var channel = 0u; channel < 3u; channel++) {
        atomicStore(&pooled[3u * lane + channel], 0u);
    }
    workgroupBarrier();
    splat(slot);
    workgroupBarrier();
    let owner = atomicLoad(&owners[lane]);
    if owner != NONE {
        add_light(owner, vec3u(atomicLoad(&pooled[3u * lane]), atomicLoad(&pooled[3u * lane + 1u]), atomicLoad(&pooled[3u * lane + 2u])));
    }
{% else %}
    splat(slot);
{% endif %}
}

fn splat(slot: u32) {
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
    // A few stars outshine the rest. The mean of the spread is one.
    let spread = 0.55 + 2.25 * chance.y * chance.y * chance.y * chance.y;
    if look.least_radius == 0.0 && {{ by_group | lower }} {
        colour *= 1.0 + (chance.x - 0.5) * vec3f(0.7, 0.1, -0.6);
        {% if has_discs %}
        // A disc's faint stars are old and yellow. Its bright ones are young, and a few of those light up pink clouds.
        let aged = select(select(colour, vec3f(1.0, 0.25, 0.5), chance.x > 0.94), mix(colour, vec3f(0.85, 0.7, 0.5), 0.6), chance.y < 0.6);
        colour = select(colour, aged, look.is_disc != 0u);
        {% endif %}
    }
    let glow = {{ "glow_of(look.kelvin * exp(-look.cooling * frame.age) * select(1.0, 0.16 + 0.8 * chance.z * chance.z * chance.z, look.least_radius == 0.0))" if has_heat and by_group else "0.0" }};
    {% if has_spheres %}
    if pixels > 1.3 {
        var seen = view;
        {% if has_lens %}
        seen += vec3f((lensed(pixel, view.z, 1.0).pixel - pixel) * vec2f(1.0, -1.0) * view.z / frame.focal, 0.0);
        {% endif %}
        list_sphere(seen, pixels, colour, look, seed_of(slot), glow);
        return;
    }
    {% endif %}
    {% if has_heat %}
    colour = mix(colour, 1.5 * glow_colour(glow), saturate(3.0 * glow));
    {% endif %}
    let nearness = min(1.0 / (view.z * view.z), 4.0);
    let luminosity = min(look.light + look.light_by_mass * body_mass(slot), 8.0);
    let light = colour * (frame.light_unit * luminosity * spread * nearness);
    {% if has_lens %}
    for (var side = -1.0; side <= 1.0; side += 2.0) {
        let image = lensed(pixel, view.z, side);
        shine(image.pixel, light * (min(image.magnification, 4.0) * visibility(view, image.pixel, glow)), chance);
    }
    {% else %}
    shine(pixel, light{{ " * visibility(view, pixel, glow)" if has_spheres else "" }}, chance);
    {% endif %}
}

fn shine(pixel: vec2f, light: vec3f, chance: vec4f) {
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
