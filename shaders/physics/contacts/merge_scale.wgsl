// Finds each merger's scales, books the energy that each joining body loses, and reports it.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/body_softening.wgsl" %}
{% include "physics/contacts/merger.wgsl" %}
{% include "physics/contacts/events.wgsl" %}
{% include "physics/contacts/time_of_impact.wgsl" %}
{{ read(trial_velocity) }} {{ write(trial_bulk) }} {{ entry(64) }}

// Bodies that are closer than this, in code units, count as coincident.
const LEAST_DISTANCE = 1e-12;

fn softened_distance(offset: vec3f, slot: u32, other: u32) -> f32 {
    return length(vec2f(magnitude(offset), sqrt(pair_square(half_square(slot), half_square(other)))));
}

// By the pair's own energy, as in src/physics/rules/contacts.rs.
fn speed_at_contact(slot: u32, other: u32, impact: Impact, time: f32) -> f32 {
    let at_start = max(softened_distance(impact.offset - impact.motion * time, slot, other), LEAST_DISTANCE);
    let at_contact = max(softened_distance(impact.offset, slot, other), LEAST_DISTANCE);
    let gm = params.g * (mass_of(other) + select(mass_of(slot), 0.0, is_pinned(other)));
    let fall = 2.0 * gm * max(1.0 / at_contact - 1.0 / at_start, 0.0);
    return length(vec2f(magnitude(velocity_before(slot) - velocity_before(other)), sqrt(fall)));
}

// `offset` and `speed` are the joining body's from its survivor, at the end of the trial.
fn energy_lost(slot: u32, root: u32, offset: vec3f, speed: f32) -> f32 {
    let mass = mass_of(slot);
    let pinned = is_pinned(root);
    let reduced = mass * select(mass_of(root) / max(mass_of(root) + mass, TINY), 1.0, pinned);
    // The pair's own energy, before the step.
    let approach = magnitude(velocity_before(slot) - velocity_before(root));
    let apart = softened_distance(offset - (chord_of(slot).velocity - chord_of(root).velocity) * clock.span, slot, root);
    let binding = select(0.0, params.g * mass_of(root) * mass / apart, apart > LEAST_DISTANCE);
    // With the term that the survivor books, this corrects for the motion of the other joining bodies.
    let crowding = 0.5 * (mass - reduced) * speed * speed;
    let fall = select(0.0, -mass * dot(surroundings.gravity, offset), pinned);
    return 0.5 * reduced * approach * approach - binding + crowding + fall;
}

fn measure(slot: u32) {
    let root = get_survivors(slot);
    let start = row_start(get_merger_rows(root));
    let offset = trial_offset(root, slot);
    let speed = magnitude(trial_motion(root, slot));
    // Positive floats order like their bits.
    atomic_max_mergers(start + MASS_SCALE, bitcast<u32>(mass_of(slot)));
    atomic_max_mergers(start + OFFSET_SCALE, bitcast<u32>(magnitude(offset)));
    atomic_max_mergers(start + SPEED_SCALE, bitcast<u32>(speed));
    atomic_max_mergers(start + RADIUS_SCALE, bitcast<u32>(traits_of(slot).radius));

    var bulk = get_trial_bulk(slot);
    bulk.dissipated += energy_lost(slot, root, offset, speed);
    set_trial_bulk(slot, bulk);

    let touched = partner_in(get_earliest(slot));
    let impact = impact_of(slot, touched);
    let time = min(impact.time, clock.span);
    let place = get_trial_position(slot).xyz + chord_of(slot).velocity * (time - clock.span);
    report(MERGED, slot, root, time, place, speed_at_contact(slot, touched, impact, time));
}

fn run(index: u32, group: u32, lane: u32) {
    for (var at = index; at < listed_for(index, signals_joiners()); at += list_stride()) {
        measure(get_joiners(at));
    }
}
