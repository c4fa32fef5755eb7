// Each survivor takes in its merger's sums, and each joining body becomes a pinned, massless ghost.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/contacts/merger.wgsl" %}
{{ array("trial", "vec4f", "write") }}
{{ array("trial_low", "vec2u", "write") }}
{{ array("carried", "vec4u", "write") }}
{{ array("trial_ledger", "vec4f", "write") }}
{{ entry(64) }}

// The cube root's rise, in a form that keeps its digits when a star gains a grain.
fn growth(radius: f32, start: u32) -> f32 {
    let scale = max(max(radius, scale_of(start, RADIUS_SCALE)), 1e-37);
    let theirs = scale_of(start, RADIUS_SCALE) / scale;
    let added = sum_of(start, VOLUME) * theirs * theirs * theirs;
    let before = radius / scale;
    let after = pow(max(before * before * before + added, 1e-18), 1.0 / 3.0);
    return scale * added / (after * after + after * before + before * before);
}

fn depart(slot: u32) {
    set_trial(slot, vec4f(get_trial(slot).xyz, 0.0));
    set_trial_low(slot, vec2u(0u, PINNED));
    set_carried(slot, vec4u(0u));
    set_trial_ledger(slot, vec4f(0.0, 0.0, get_trial_ledger(slot).z, -1.0));
}

fn absorb(start: u32) {
    let slot = get_scratch(start + SURVIVOR);
    let body = get_trial(slot);
    let ledger = get_trial_ledger(slot);
    let heaviest = scale_of(start, MASS_SCALE);
    let weight = sum_of(start, WEIGHT);
    let low = ledger.x + heaviest * sum_of(start, MASS_LOW);
    let bulk = wide_add(Wide(vec3f(body.w, ledger.w, 0.0), vec3f(0.0)), vec3f(heaviest * weight, 0.0, 0.0));
    let grown = wide_add(bulk, vec3f(low, ledger.y + growth(ledger.w, start), 0.0));

    let pinned = get_trial_low(slot).y & PINNED;
    let share = select(select(heaviest / grown.high.x, 1.0 / (weight + 1.0), grown.high.x == 0.0), 0.0, pinned != 0u);
    let place = wide_add(unpack_place(body.xyz, get_trial_low(slot)), vector_sum(start, OFFSET) * (share * scale_of(start, OFFSET_SCALE)));
    let kick = vector_sum(start, MOMENTUM) * (share * scale_of(start, SPEED_SCALE));
    set_trial(slot, vec4f(place.high, grown.high.x));
    set_trial_low(slot, pack_place(place, pinned));
    set_carried(slot, pack_velocity(wide_add(unpack_velocity(get_carried(slot)), kick)));
    set_trial_ledger(slot, vec4f(grown.low.xy, ledger.z - 0.5 * grown.high.x * dot(kick, kick), grown.high.y));
    // The row is left clear for the next trial.
    for (var word = 0u; word < SURVIVOR; word++) {
        set_scratch(start + word, 0u);
    }
}

fn run(index: u32, group: u32, lane: u32) {
    for (var at = index; at < listed_for(index, atomicLoad(&signals.ghosts)); at += list_stride()) {
        depart(get_scratch(at));
    }
    for (var row = index; row < listed_for(index, atomicLoad(&signals.mergers)); row += list_stride()) {
        absorb(row_start(row));
    }
}
