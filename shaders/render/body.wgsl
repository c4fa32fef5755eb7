// Bodies at the frame's time, which may be part of a step past their last.
{% include "physics/blocks.wgsl" %}
{% include "physics/wide.wgsl" %}
{% include "render/view.wgsl" %}
{{ block("params", "Params", "uniform") }}
{{ block("clock", "Clock", "uniform") }}
{{ array("place", "vec4f", "read") }}
{{ array("place_low", "vec2u", "read") }}
{{ array("velocity", "vec4u", "read") }}
{{ array("acceleration", "vec4f", "read") }}
{{ array("radius", "f32", "read") }}

fn lead() -> f32 {
    let ahead = wide_difference(Wide(vec3f(frame.time.x), vec3f(frame.time.y)), Wide(vec3f(clock.time.x), vec3f(clock.time.y)));
    return frame.lead * clamp(ahead.x, 0.0, clock.dt);
}

fn velocity_now(slot: u32) -> vec3f {
    return bitcast<vec3f>(get_velocity(slot).xyz) + get_acceleration(slot).xyz * lead();
}

fn place_now(slot: u32) -> Wide {
    var place = unpack_place(get_place(slot).xyz, get_place_low(slot));
    let span = lead();
    if span > 0.0 {
        place.low += (bitcast<vec3f>(get_velocity(slot).xyz) + get_acceleration(slot).xyz * (0.5 * span)) * span;
    }
    return place;
}

// Negative for a body that has merged into another.
fn radius_of(slot: u32) -> f32 {
    return get_radius(min(slot, frame.last_radius));
}
