// Writes the newest sample of each trail: a place with its mark, and a velocity.
{% include "render/body.wgsl" %}
{{ array("trail_rows", "vec2u", "read") }}
{{ array("samples", "vec4u", "write") }}
{{ entry(64) }}

fn run(row: u32, group: u32, lane: u32) {
    if row >= frame.trail_rows {
        return;
    }
    let owner = get_trail_rows(row);
    if owner.x == NONE || radius_of(owner.x) < 0.0 {
        return;
    }
    let now = place_now(owner.x);
    let place = (now.high + now.low - frame.from_trails.xyz) / frame.from_trails.w;
    let first = 2u * (frame.trail_newest_place * frame.trail_rows + row);
    set_samples(first, vec4u(bitcast<vec3u>(place), owner.y + frame.trail_newest));
    set_samples(first + 1u, vec4u(bitcast<vec3u>(velocity_now(owner.x) / frame.trail_speed), 0u));
}
