// The swept test of two paths, in relative coordinates.
struct Impact {
    // NEVER if they do not meet.
    time: f32,
    // From the first body to the second, then.
    offset: vec3f,
    motion: vec3f,
}

fn trial_place(slot: u32) -> DoubleSingle {
    return unpack_position(get_trial_position(slot).xyz, get_trial_position_low(slot));
}

fn trial_offset(first: u32, second: u32) -> vec3f {
    return ds_difference(trial_place(second), trial_place(first));
}

{% if wakes %}
{{ read(trial_velocity) }}

// How far a pair's true offset lies from its chord's where they pass closest, by the cubic through both ends.
// A step of high order is long enough to bend by more than a planet's radius.
fn bend_at_closest(first: u32, second: u32, offset: vec3f, motion: vec3f) -> vec3f {
    let share = saturate(-dot(offset, direction(motion)) / max(magnitude(motion) * clock.span, TINY));
    let early = velocity_before(second) - velocity_before(first) - motion;
    let late = vector_in(get_trial_velocity(second)) - vector_in(get_trial_velocity(first)) - motion;
    return ((1.0 - share) * early - share * late) * (share * (1.0 - share) * clock.span);
}
{% endif %}

fn impact_of(first: u32, second: u32) -> Impact {
    let a = chord_of(first);
    let b = chord_of(second);
    let began = {% if merge %} 0.0 {% else %} max(a.time, b.time) {% endif %};
    let until = min(traits_of(first).end_time, traits_of(second).end_time);
    let reach = traits_of(first).radius + traits_of(second).radius;
    let motion = b.velocity - a.velocity;
    var offset = trial_offset(first, second) + b.velocity * (began - b.time) - a.velocity * (began - a.time);
    if magnitude(offset) < reach {
        return Impact(select(NEVER, began, began <= until), offset, motion);
    }
{% if wakes %}
    offset += bend_at_closest(first, second, offset, motion);
{% endif %}
    let heading = direction(motion);
    let ahead = -dot(offset, heading);
    let aside = offset + heading * ahead;
    let miss = magnitude(aside);
    if ahead <= 0.0 || miss >= reach {
        return Impact(NEVER, offset, motion);
    }
    // They touch this far short of their closest approach.
    let short = sqrt(reach - miss) * sqrt(reach + miss);
    let time = began + max(ahead - short, 0.0) / max(magnitude(motion), 1e-30);
    let meets = time <= until && any(motion != vec3f(0.0));
    return Impact(select(NEVER, time, meets), aside - heading * short, motion);
}
