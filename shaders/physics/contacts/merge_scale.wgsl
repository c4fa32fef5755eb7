// Finds each merger's scales, books the energy that each joining body loses, and reports it.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/body_softening.wgsl" %}
{% include "physics/contacts/merger.wgsl" %}
{% include "physics/contacts/events.wgsl" %}
{{ read(half_step_velocity) }}
{{ write(trial_bulk) }}
{% include "physics/contacts/time_of_impact.wgsl" %}
{{ entry(64) }}

// By the pair's own energy, as in src/physics/rules/contacts.rs.
fn speed_at_contact(slot: u32, other: u32, impact: Impact, time: f32) -> f32 {
    let softening = sqrt(pair_square(half_square(slot), half_square(other)));
    let at_start = max(length(vec2f(magnitude(impact.offset - impact.motion * time), softening)), 1e-12);
    let at_contact = max(length(vec2f(magnitude(impact.offset), softening)), 1e-12);
    let gm = params.g * (mass_of(other) + select(mass_of(slot), 0.0, is_pinned(other)));
    let fall = 2.0 * gm * max(1.0 / at_contact - 1.0 / at_start, 0.0);
    return length(vec2f(magnitude(velocity_before(slot) - velocity_before(other)), sqrt(fall)));
}

fn measure(slot: u32) {
    let root = get_survivors(slot);
    let start = row_start(get_merger_rows(root));
    let body = get_trial_position(slot);
    let offset = trial_offset(root, slot);
    let speed = magnitude(ds_difference(unpack_velocity(get_half_step_velocity(slot)), unpack_velocity(get_half_step_velocity(root))));
    // Positive floats order like their bits.
    atomic_max_mergers(start + MASS_SCALE, bitcast<u32>(body.w));
    atomic_max_mergers(start + OFFSET_SCALE, bitcast<u32>(magnitude(offset)));
    atomic_max_mergers(start + SPEED_SCALE, bitcast<u32>(speed));
    atomic_max_mergers(start + RADIUS_SCALE, bitcast<u32>(traits_of(slot).radius));

    // The pair's own energy before the step. The third term, with the one that the survivor
    // books, corrects for the motion of the other joining bodies.
    let pinned = is_pinned(root);
    let root_mass = mass_of(root);
    let reduced = body.w * select(root_mass / max(root_mass + body.w, 1e-37), 1.0, pinned);
    let approach = magnitude(velocity_before(slot) - velocity_before(root));
    let apart = magnitude(offset - (chord_of(slot).velocity - chord_of(root).velocity) * clock.span);
    let softened = length(vec2f(apart, sqrt(pair_square(half_square(slot), half_square(root)))));
    let binding = select(0.0, params.g * root_mass * body.w / softened, softened > 1e-12);
    let fall = select(0.0, -body.w * dot(surroundings.gravity, offset), pinned);
    let dissipated = 0.5 * reduced * approach * approach - binding + 0.5 * (body.w - reduced) * speed * speed + fall;
    var bulk = get_trial_bulk(slot);
    bulk.dissipated += dissipated;
    set_trial_bulk(slot, bulk);

    let touched = partner_in(get_earliest(slot));
    let impact = impact_of(slot, touched);
    let time = min(impact.time, clock.span);
    let place = body.xyz + chord_of(slot).velocity * (time - clock.span);
    report(MERGED, slot, root, time, place, speed_at_contact(slot, touched, impact, time));
}

fn run(index: u32, group: u32, lane: u32) {
    for (var at = index; at < listed_for(index, signals_joiners()); at += list_stride()) {
        measure(get_joiners(at));
    }
}
