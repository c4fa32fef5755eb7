// Unpacks the `args.a` bodies wanted, four vectors each.
{% include "render/body.wgsl" %}
{% include "render/look.wgsl" %}
{{ array("wanted", "u32", "read") }}
{{ array("found", "vec4f", "write") }}
{{ entry(64) }}

fn run(index: u32, group: u32, lane: u32) {
    if index >= args.a {
        return;
    }
    let slot = get_wanted(index);
    let place = place_now(slot);
    set_found(4u * index, vec4f(place.high, get_place(slot).w));
    set_found(4u * index + 1u, vec4f(place.low, radius_of(slot)));
    set_found(4u * index + 2u, vec4f(velocity_now(slot), f32(look_of(slot).dark)));
    set_found(4u * index + 3u, get_acceleration(slot));
}
