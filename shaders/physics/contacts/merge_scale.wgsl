// Finds each merger's scales, books the energy that each joining body loses, and reports it.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/contacts/merger.wgsl" %}
{% include "physics/contacts/events.wgsl" %}
{{ array("trial", "vec4f", "read") }}
{{ array("trial_low", "vec2u", "read") }}
{{ array("carried", "vec4u", "read") }}
{{ array("trial_ledger", "vec4f", "write") }}
{% include "physics/contacts/meeting.wgsl" %}
{{ entry(64) }}

fn measure(slot: u32) {
    let root = get_scratch(root_at(slot));
    let start = row_start(get_scratch(row_at(root)));
    let body = get_trial(slot);
    let offset = trial_offset(root, slot);
    let speed = magnitude(wide_difference(unpack_velocity(get_carried(slot)), unpack_velocity(get_carried(root))));
    // Positive floats order like their bits.
    raise_scratch(start + MASS_SCALE, bitcast<u32>(body.w));
    raise_scratch(start + OFFSET_SCALE, bitcast<u32>(magnitude(offset)));
    raise_scratch(start + SPEED_SCALE, bitcast<u32>(speed));
    raise_scratch(start + RADIUS_SCALE, bitcast<u32>(traits_of(slot).y));

    // The pair's own energy before the step. The third term, with the one that the survivor
    // books, corrects for the motion of the other joining bodies.
    let pinned = (get_trial_low(root).y & PINNED) != 0u;
    let root_mass = get_trial(root).w;
    let reduced = body.w * select(root_mass / max(root_mass + body.w, 1e-37), 1.0, pinned);
    let approach = magnitude(pull_of(slot).xyz - pull_of(root).xyz);
    let apart = magnitude(offset - (chord_of(slot).xyz - chord_of(root).xyz) * clock.span);
    let binding = select(0.0, params.g * root_mass * body.w / length(vec2f(apart, params.softening)), apart + params.softening > 1e-12);
    let fall = select(0.0, -body.w * dot(surroundings.gravity.xyz, offset), pinned);
    let spent = 0.5 * reduced * approach * approach - binding + 0.5 * (body.w - reduced) * speed * speed + fall;
    set_trial_ledger(slot, get_trial_ledger(slot) + vec4f(0.0, 0.0, spent, 0.0));

    let time = min(meeting_of(slot, get_scratch(claim_at(slot))).time, clock.span);
    report(MERGED, slot, root, time, body.xyz + chord_of(slot).xyz * (time - clock.span), approach);
}

fn run(index: u32, group: u32, lane: u32) {
    for (var at = index; at < listed_for(index, atomicLoad(&signals.ghosts)); at += list_stride()) {
        measure(get_scratch(at));
    }
}
