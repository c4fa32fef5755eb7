// Offers each pair's impact as the earliest contact of both bodies, and in the first round adds the support of a pair that overlaps.
// The twin of src/physics/cpu/contacts/bounce.rs.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/contacts/earliest_contact.wgsl" %}
{% include "physics/contacts/search.wgsl" %}
{{ read(trial_velocity) }} {{ atomic(supports) }}

// Fifty neighbours that each add this many counts still fit an i32.
const MOST_COUNTS = 4e7;

fn add_sum(at: u32, length: vec3f, radius: f32) {
    if any(length != vec3f(0.0)) {
        let whole = bitcast<vec3u>(vec3i(round(clamp(length / support_unit(radius), vec3f(-MOST_COUNTS), vec3f(MOST_COUNTS)))));
        atomic_add_supports(at, whole.x);
        atomic_add_supports(at + 1u, whole.y);
        atomic_add_supports(at + 2u, whole.z);
    }
}

fn meet(first: u32, second: u32, impact: Impact) {
    let radii = vec2f(traits_of(first).radius, traits_of(second).radius);
    let masses = vec2f(mass_of(first), mass_of(second));
    let reach = radii.x + radii.y;
    let size = max(2.0 * radii.x * (radii.y / reach), 0.25 * surroundings.typical_radius);
    let attraction = params.g * (masses.x + masses.y) / reach / reach;
    let load = length(surroundings.gravity) + attraction;
    let nominal = clock.dt / f32(surroundings.substeps);
    let resting_speed = min({{ contact.rest_speed }} * sqrt(load * size), 0.05 * size / nominal);
    let normal = direction(impact.offset);
    if -dot(impact.motion, normal) > resting_speed {
        let bending = magnitude(acceleration_of(first) - acceleration_of(second));
        allow_step(min({{ contact.pulled_step }} * sqrt(reach / max(attraction, 1e-25)), {{ contact.curved_step }} * sqrt(size / max(bending, 1e-25))));
        atomic_min_earliest(first, contact_key(second, impact.time));
        atomic_min_earliest(second, contact_key(first, impact.time));
    }
    if {{ later_round | lower }} || impact.time > 0.0 {
        return;
    }
    let overlap = reach - magnitude(impact.offset);
    let share = shares(masses, vec2(is_pinned(first), is_pinned(second)));
    var sprung = 0.0;
    var spring = 0.0;
    if load > 0.0 {
        let resting_step = {{ contact.rest_step }} * sqrt(size / load);
        let step = max(nominal, resting_step);
        let parting = dot(vector_in(get_trial_velocity(second)) - vector_in(get_trial_velocity(first)), normal);
        let warmth = min((f32(clock.steps) * f32(surroundings.substeps) + f32(args.substep)) / {{ contact.warming }}, 1.0);
        sprung = min(overlap, {{ contact.give }} * warmth * warmth * size);
        let squeeze = sprung / step + {{ contact.fade }} * min(parting + resting_speed, 0.0);
        let change = max({{ contact.spring }} * squeeze - {{ contact.damper }} * max(parting, -resting_speed), 0.0);
        // As a length: the acceleration times the square of the substep.
        spring = change * nominal * (nominal / step);
        if abs(parting) <= resting_speed {
            allow_step(resting_step);
            let age = f32(clock.steps - surroundings.edited_at) * f32(surroundings.substeps);
            if age > {{ 2 * contact.warming }} && overlap > {{ deepest_overlap }} * size {
                raise(DEEP_OVERLAP);
            }
        }
    }
    let push = {{ contact.push }} * (overlap - sprung);
    add_sum(spring_at(first), normal * (-share.x * spring), radii.x);
    add_sum(push_at(first), normal * (-share.x * push), radii.x);
    add_sum(spring_at(second), normal * (share.y * spring), radii.y);
    add_sum(push_at(second), normal * (share.y * push), radii.y);
}
