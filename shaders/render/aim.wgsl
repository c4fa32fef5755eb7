// Finds what the camera looks at, what lights the scene, and what casts shadows on the crowd.
{% include "render/body.wgsl" %}
{{ block("aim", "Aim", "write") }}
{{ entry(1) }}

fn run(index: u32, group: u32, lane: u32) {
    var centre = Wide(frame.target_high.xyz, frame.target_low.xyz);
    if frame.follow != NONE {
        centre = wide_add(place_now(frame.follow), centre.high);
    }
    aim.high = vec4f(centre.high, 0.0);
    aim.low = vec4f(centre.low, 0.0);
    aim.sun = vec4f(turned(normalize(select(vec3f(-0.75, -0.55, 0.38), vec3f(-0.4, 0.5, 0.8), frame.planar != 0u))), 0.0);
    if frame.sun != NONE {
        aim.sun = vec4f(to_view(wide_difference(place_now(frame.sun), centre)), 1.0);
    }
    var count = 0u;
    for (var rank = 0u; rank < 4u && frame.occluders[rank] != NONE; rank++) {
        let slot = frame.occluders[rank];
        let view = to_view(wide_difference(place_now(slot), centre));
        let radius = radius_of(slot) * frame.inverse_distance;
        if view.z > radius && radius * frame.focal > 3.0 * view.z {
            aim.occluders[count] = vec4f(view, radius);
            count++;
        }
    }
    aim.occluder_count = count;
}
