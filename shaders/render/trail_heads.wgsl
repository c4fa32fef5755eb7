// Where each trail ends now: a place with 1 if the body is there, a velocity, and a colour.
{% include "render/body.wgsl" %}
{% include "render/look.wgsl" %}
{{ array("trail_rows", "vec2u", "read") }}
{{ array("heads", "vec4f", "write") }}
{{ entry(64) }}

fn run(row: u32, group: u32, lane: u32) {
    if row >= frame.trail_rows || get_trail_rows(row).x == NONE {
        return;
    }
    let slot = get_trail_rows(row).x;
    let place = place_now(slot);
    set_heads(3u * row, vec4f(place.high + place.low, f32(radius_of(slot) >= 0.0)));
    set_heads(3u * row + 1u, vec4f(velocity_now(slot), 0.0));
    set_heads(3u * row + 2u, vec4f(displayed(colour_of(slot, look_of(slot))), 0.0));
}
