// Claims each pair's impact, and in the first round adds the support of a pair that overlaps.
// The twin of src/physics/cpu/bounce.rs.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/contacts/claim.wgsl" %}
{% include "physics/contacts/search.wgsl" %}
{{ array("carried", "vec4u", "read") }}

fn add_sum(at: u32, length: vec3f, radius: f32) {
    if any(length != vec3f(0.0)) {
        let whole = bitcast<vec3u>(vec3i(round(clamp(length / support_unit(radius), vec3f(-4e7), vec3f(4e7)))));
        add_scratch(at, whole.x);
        add_scratch(at + 1u, whole.y);
        add_scratch(at + 2u, whole.z);
    }
}

fn meet(first: u32, second: u32, meeting: Meeting) {
    let radii = vec2f(traits_of(first).y, traits_of(second).y);
    let masses = vec2f(get_trial(first).w, get_trial(second).w);
    let reach = radii.x + radii.y;
    let size = max(2.0 * radii.x * (radii.y / reach), 0.25 * surroundings.typical_radius);
    let attraction = params.g * (masses.x + masses.y) / reach / reach;
    let load = length(surroundings.gravity.xyz) + attraction;
    let nominal = clock.dt / f32(surroundings.substeps);
    let resting_speed = min({{ contact.rest_speed }} * sqrt(load * size), 0.05 * size / nominal);
    let normal = direction(meeting.offset);
    if -dot(meeting.motion, normal) > resting_speed {
        let bending = magnitude(pull_of(first).xyz - pull_of(second).xyz);
        allow_step(min({{ contact.pulled_step }} * sqrt(reach / max(attraction, 1e-25)), {{ contact.curved_step }} * sqrt(size / max(bending, 1e-25))));
        lower_scratch(claim_at(first), claim_on(second, meeting.time));
        lower_scratch(claim_at(second), claim_on(first, meeting.time));
    }
    if {{ later_round | lower }} || meeting.time > 0.0 {
        return;
    }
    let overlap = reach - magnitude(meeting.offset);
    let share = shares(masses, vec2(is_pinned(first), is_pinned(second)));
    var sprung = 0.0;
    var spring = 0.0;
    if load > 0.0 {
        let resting_step = {{ contact.rest_step }} * sqrt(size / load);
        let step = max(nominal, resting_step);
        let parting = dot(bitcast<vec3f>(get_carried(second).xyz) - bitcast<vec3f>(get_carried(first).xyz), normal);
        let warmth = min((f32(clock.steps) * f32(surroundings.substeps) + f32(args.a)) / {{ contact.warming }}, 1.0);
        sprung = min(overlap, {{ contact.give }} * warmth * warmth * size);
        let squeeze = sprung / step + {{ contact.fade }} * min(parting + resting_speed, 0.0);
        let change = max({{ contact.spring }} * squeeze - {{ contact.damper }} * max(parting, -resting_speed), 0.0);
        // As a length: the acceleration times the square of the substep.
        spring = change * nominal * (nominal / step);
        if abs(parting) <= resting_speed {
            allow_step(resting_step);
        }
    }
    let push = {{ contact.push }} * (overlap - sprung);
    add_sum(support_at(first), normal * (-share.x * spring), radii.x);
    add_sum(support_at(first) + 3u, normal * (-share.x * push), radii.x);
    add_sum(support_at(second), normal * (share.y * spring), radii.y);
    add_sum(support_at(second) + 3u, normal * (share.y * push), radii.y);
}
