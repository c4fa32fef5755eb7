// With `boxed`, lists the ids of the bodies in the area. Otherwise one pass finds the best score,
// and a second lists the bodies that have it.
{% include "render/body.wgsl" %}
{% include "render/look.wgsl" %}
{{ atomic(search) }} {{ write(picked) }} {{ entry(256) }}

fn list(slot: u32) {
    let index = atomicAdd(&search.count, 1u);
    if index < args.room {
        set_picked(index, body_id(slot));
    }
}

// In points: how far a click may miss a sphere, and a body of the crowd.
const SPHERE_REACH = 14.0;
const CROWD_REACH = 7.0;

fn run(slot: u32, group: u32, lane: u32) {
    if !is_in_view(slot) || body_radius(slot) < 0.0 {
        return;
    }
    let view = from_aim(body_position(slot, frame.time));
    if view.z < NEAR {
        return;
    }
    let pixel = to_pixel(view);
    {% if boxed %}
    if all(pixel >= args.least) && all(pixel <= args.most) {
        list(slot);
    }
    {% else %}
    let look = look_of(slot);
    let pixels = max(frame.focal * body_radius(slot) * frame.inverse_distance / view.z, look.least_radius * frame.point);
    let away = distance(pixel, args.least);
    let miss = max(away - pixels, 0.0) / frame.point;
    if miss > select(CROWD_REACH, SPHERE_REACH, pixels > 1.3) || (look.is_dark != 0u && frame.dark_matter == 0u) {
        return;
    }
    // Among bodies that are hit, the one whose middle is nearest wins; of two at one position, the larger.
    let score = bitcast<u32>(miss + 0.01 * (away + 3.0) / (pixels + 3.0) + select(100.0, 0.0, pixels > 1.3));
    if args.lists == 0u {
        atomicMin(&search.best_score, score);
    } else if score == search_best_score() {
        list(slot);
    }
    {% endif %}
}
