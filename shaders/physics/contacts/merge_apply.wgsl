// Each survivor takes in its merger's sums, and each joining body leaves a dead slot: pinned, massless and of negative radius.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/contacts/merger.wgsl" %}
{% include "physics/step/active.wgsl" %}
{{ write(trial_position, trial_position_low, trial_velocity, trial_bulk) }} {{ entry(64) }}

// The cube root's rise, in a form that keeps its digits when a star gains a grain: (b³ − a³) / (a² + ab + b²).
fn growth(radius: f32, start: u32) -> f32 {
    let scale = max(max(radius, scale_of(start, RADIUS_SCALE)), TINY);
    let theirs = scale_of(start, RADIUS_SCALE) / scale;
    let added = sum_of(start, VOLUME) * theirs * theirs * theirs;
    let before = radius / scale;
    let after = pow(max(before * before * before + added, 1e-18), 1.0 / 3.0);
    return scale * added / (after * after + after * before + before * before);
}

fn depart(slot: u32) {
    set_trial_position(slot, vec4f(get_trial_position(slot).xyz, 0.0));
    set_trial_position_low(slot, vec2u(0u, PINNED));
    set_trial_velocity(slot, vec4u(0u, 0u, 0u, DEPARTED));
    set_trial_bulk(slot, Bulk(0.0, -1.0, 0.0, get_trial_bulk(slot).dissipated));
}

// The survivor's mass in x and its radius in y.
fn grown_bulk(start: u32, mass: f32, own: Bulk) -> DoubleSingle {
    let heaviest = scale_of(start, MASS_SCALE);
    let before = DoubleSingle(vec3f(mass, own.radius, 0.0), vec3f(0.0));
    let heavier = ds_add(before, vec3f(heaviest * sum_of(start, WEIGHT), 0.0, 0.0));
    let low_mass = own.mass_low + heaviest * sum_of(start, MASS_LOW);
    return ds_add(heavier, vec3f(low_mass, own.radius_low + growth(own.radius, start), 0.0));
}

fn absorb(start: u32) {
    let slot = get_mergers(start + SURVIVOR);
    let body = get_trial_position(slot);
    let own = get_trial_bulk(slot);
    let grown = grown_bulk(start, body.w, own);
    let mass = grown.high.x;

    // The share of the whole that a weight of one is. Tracers count evenly, and a pinned body does not give way.
    let pinned = flags_in(get_trial_position_low(slot));
    var share = select(scale_of(start, MASS_SCALE) / mass, 1.0 / (sum_of(start, WEIGHT) + 1.0), mass == 0.0);
    share = select(share, 0.0, pinned != 0u);
    let shift = vector_sum(start, OFFSET) * (share * scale_of(start, OFFSET_SCALE));
    let kick = vector_sum(start, MOMENTUM) * (share * scale_of(start, SPEED_SCALE));

    let place = ds_add(unpack_position(body.xyz, get_trial_position_low(slot)), shift);
    let motion = pack_velocity(ds_add(unpack_velocity(get_trial_velocity(slot)), kick));
    let dissipated = own.dissipated - 0.5 * mass * dot(kick, kick);
    set_trial_position(slot, vec4f(place.high, mass));
    set_trial_position_low(slot, pack_position(place, pinned));
    set_trial_bulk(slot, Bulk(grown.low.x, grown.high.y, grown.low.y, dissipated));
    // A tracer changes nothing in a mass, which may keep its step.
    let starts_anew = scale_of(start, MASS_SCALE) > 0.0 || mass == 0.0;
    set_trial_velocity(slot, motion | vec4u(0u, 0u, 0u, select(0u, WOKEN, starts_anew)));
    if starts_anew && !is_due(slot) {
        atomicAdd(&signals.woken, 1u);
    }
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
