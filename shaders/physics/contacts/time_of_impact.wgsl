// The swept test of two paths, in relative coordinates.
struct Impact {
    // NEVER if they do not meet.
    time: f32,
    // From the first body to the second, then.
    offset: vec3f,
    motion: vec3f,
}

fn trial_offset(first: u32, second: u32) -> vec3f {
    return ds_difference(unpack_position(get_trial_position(second).xyz, get_trial_position_low(second)), unpack_position(get_trial_position(first).xyz, get_trial_position_low(first)));
}

fn impact_of(first: u32, second: u32) -> Impact {
    let a = chord_of(first);
    let b = chord_of(second);
    let began = {% if merge %}0.0{% else %}max(a.time, b.time){% endif %};
    let until = min(traits_of(first).end_time, traits_of(second).end_time);
    let reach = traits_of(first).radius + traits_of(second).radius;
    let offset = trial_offset(first, second) + b.velocity * (began - b.time) - a.velocity * (began - a.time);
    let motion = b.velocity - a.velocity;
    if magnitude(offset) < reach {
        return Impact(select(NEVER, began, began <= until), offset, motion);
    }
    let heading = direction(motion);
    let ahead = -dot(offset, heading);
    let aside = offset + heading * ahead;
    let miss = magnitude(aside);
    if ahead <= 0.0 || miss >= reach {
        return Impact(NEVER, offset, motion);
    }
    let short = sqrt(reach - miss) * sqrt(reach + miss);
    let time = began + max(ahead - short, 0.0) / max(magnitude(motion), 1e-30);
    return Impact(select(NEVER, time, time <= until && any(motion != vec3f(0.0))), aside - heading * short, motion);
}
