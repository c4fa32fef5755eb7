// Each survivor takes in its merger's sums, and each joining body leaves a dead slot: pinned, massless and of negative radius.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/contacts/merger.wgsl" %}
{{ write(trial_position) }}
{{ write(trial_position_low) }}
{{ write(half_step_velocity) }}
{{ write(trial_bulk) }}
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
    set_trial_position(slot, vec4f(get_trial_position(slot).xyz, 0.0));
    set_trial_position_low(slot, vec2u(0u, PINNED));
    set_half_step_velocity(slot, vec4u(0u));
    set_trial_bulk(slot, Bulk(0.0, -1.0, 0.0, get_trial_bulk(slot).dissipated));
}

fn absorb(start: u32) {
    let slot = get_mergers(start + SURVIVOR);
    let body = get_trial_position(slot);
    let own = get_trial_bulk(slot);
    let heaviest = scale_of(start, MASS_SCALE);
    let weight = sum_of(start, WEIGHT);
    let low = own.mass_low + heaviest * sum_of(start, MASS_LOW);
    // The mass is summed in x and the radius in y.
    let bulk = ds_add(DoubleSingle(vec3f(body.w, own.radius, 0.0), vec3f(0.0)), vec3f(heaviest * weight, 0.0, 0.0));
    let grown = ds_add(bulk, vec3f(low, own.radius_low + growth(own.radius, start), 0.0));

    let pinned = flags_in(get_trial_position_low(slot));
    let share = select(select(heaviest / grown.high.x, 1.0 / (weight + 1.0), grown.high.x == 0.0), 0.0, pinned != 0u);
    let at = ds_add(unpack_position(body.xyz, get_trial_position_low(slot)), vector_sum(start, OFFSET) * (share * scale_of(start, OFFSET_SCALE)));
    let kick = vector_sum(start, MOMENTUM) * (share * scale_of(start, SPEED_SCALE));
    set_trial_position(slot, vec4f(at.high, grown.high.x));
    set_trial_position_low(slot, pack_position(at, pinned));
    set_half_step_velocity(slot, pack_velocity(ds_add(unpack_velocity(get_half_step_velocity(slot)), kick)));
    set_trial_bulk(slot, Bulk(grown.low.x, grown.high.y, grown.low.y, own.dissipated - 0.5 * grown.high.x * dot(kick, kick)));
    // The row is left clear for the next trial.
    for (var word = 0u; word < SURVIVOR; word++) {
        set_mergers(start + word, 0u);
    }
}

fn run(index: u32, group: u32, lane: u32) {
    for (var at = index; at < listed_for(index, signals_joiners()); at += list_stride()) {
        depart(get_joiners(at));
    }
    for (var row = index; row < listed_for(index, signals_mergers()); row += list_stride()) {
        absorb(row_start(row));
    }
}
