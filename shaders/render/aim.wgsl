// Finds what the camera looks at, what lights the scene, and what casts shadows on the crowd.
{% include "render/body.wgsl" %}
{{ read(located) }} {{ write(aim) }} {{ entry(1) }}

fn run(index: u32, group: u32, lane: u32) {
    var centre = DoubleSingle(frame.target_high.xyz, frame.target_low.xyz);
    if get_located(FOLLOWED) != NONE {
        centre = ds_add(body_position(get_located(FOLLOWED), frame.time), centre.high);
    }
    aim.high = centre.high;
    aim.low = centre.low;
    aim.sun = turned(normalize(select(vec3f(-0.75, -0.55, 0.38), vec3f(-0.4, 0.5, 0.8), frame.planar != 0u)));
    aim.sun_is_body = f32(get_located(SUN) != NONE);
    if get_located(SUN) != NONE {
        aim.sun = from_aim(body_position(get_located(SUN), frame.time));
    }
    aim.lens = vec4f(0.0, 0.0, 1.0, 0.0);
    if get_located(LENS) != NONE {
        let view = from_aim(body_position(get_located(LENS), frame.time));
        if view.z > NEAR {
            aim.lens = vec4f(view, max(body_radius(get_located(LENS)), 0.0) * frame.inverse_distance);
        }
    }
    var count = 0u;
    for (var rank = 0u; rank < OCCLUDERS; rank++) {
        let slot = get_located(FIRST_OCCLUDER + rank);
        if slot != NONE {
            let view = from_aim(body_position(slot, frame.time));
            let radius = body_radius(slot) * frame.inverse_distance;
            if view.z > radius && radius * frame.focal > 3.0 * view.z {
                aim.occluders[count] = vec4f(view, radius);
                count++;
            }
        }
    }
    aim.occluder_count = count;
}
