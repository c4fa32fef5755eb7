// The swept test of two paths, in relative coordinates.
struct Meeting {
    // NEVER if they do not meet.
    time: f32,
    // From the first body to the second, then.
    offset: vec3f,
    motion: vec3f,
}

fn trial_offset(first: u32, second: u32) -> vec3f {
    return wide_difference(unpack_place(get_trial(second).xyz, get_trial_low(second)), unpack_place(get_trial(first).xyz, get_trial_low(first)));
}

fn meeting_of(first: u32, second: u32) -> Meeting {
    let a = chord_of(first);
    let b = chord_of(second);
    let began = {% if merge %}0.0{% else %}max(a.w, b.w){% endif %};
    let until = min(traits_of(first).x, traits_of(second).x);
    let reach = traits_of(first).y + traits_of(second).y;
    let offset = trial_offset(first, second) + b.xyz * (began - b.w) - a.xyz * (began - a.w);
    let motion = b.xyz - a.xyz;
    if magnitude(offset) < reach {
        return Meeting(select(NEVER, began, began <= until), offset, motion);
    }
    let heading = direction(motion);
    let ahead = -dot(offset, heading);
    let aside = offset + heading * ahead;
    let miss = magnitude(aside);
    if ahead <= 0.0 || miss >= reach {
        return Meeting(NEVER, offset, motion);
    }
    let short = sqrt(reach - miss) * sqrt(reach + miss);
    let time = began + max(ahead - short, 0.0) / max(magnitude(motion), 1e-30);
    return Meeting(select(NEVER, time, time <= until && any(motion != vec3f(0.0))), aside - heading * short, motion);
}
