// With `boxed`, sets a bit for each body in the area. Otherwise one pass finds the best score,
// and a second, with `args.a`, the first slot that has it.
{% include "render/body.wgsl" %}
{% include "render/look.wgsl" %}
{{ block("aim", "Aim", "uniform") }}
{{ block("area", "vec4f", "uniform") }}
{{ block("picked", "array<atomic<u32>>", "write") }}
{{ entry(256) }}

// In points: how far a click may miss a sphere, and a body of the crowd.
const SPHERE_REACH = 14.0;
const CROWD_REACH = 7.0;

fn run(slot: u32, group: u32, lane: u32) {
    if slot >= frame.bodies || radius_of(slot) < 0.0 {
        return;
    }
    let view = to_view(wide_difference(place_now(slot), Wide(aim.high.xyz, aim.low.xyz)));
    if view.z < NEAR {
        return;
    }
    let pixel = to_pixel(view);
    {% if boxed %}
    if all(pixel >= area.xy) && all(pixel <= area.zw) {
        atomicOr(&picked[slot / 32u], 1u << (slot % 32u));
    }
    {% else %}
    let look = look_of(slot);
    let pixels = max(frame.focal * radius_of(slot) * frame.inverse_distance / view.z, look.least_radius * frame.point);
    let away = distance(pixel, area.xy);
    let miss = max(away - pixels, 0.0) / frame.point;
    if miss > select(CROWD_REACH, SPHERE_REACH, pixels > 1.3) || (look.dark && frame.dark_matter == 0u) {
        return;
    }
    // Among bodies that are hit, the one whose middle is nearest wins; of two at one place, the larger.
    let score = bitcast<u32>(miss + 0.01 * (away + 3.0) / (pixels + 3.0) + select(100.0, 0.0, pixels > 1.3));
    if args.a == 0u {
        atomicMin(&picked[0], score);
    } else if score == atomicLoad(&picked[0]) {
        atomicMin(&picked[1], slot);
    }
    {% endif %}
}
