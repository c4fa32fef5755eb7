// Adds each joining body to its merger's sums.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/contacts/merger.wgsl" %}
{% include "physics/contacts/time_of_impact.wgsl" %}
{{ read(trial_bulk) }} {{ entry(64) }}

fn add(slot: u32) {
    let root = get_survivors(slot);
    let start = row_start(get_merger_rows(root));
    let heaviest = scale_of(start, MASS_SCALE);
    // Tracers count evenly.
    let weight = select(mass_of(slot) / heaviest, 1.0, mass_of(slot) == heaviest);
    let offset = trial_offset(root, slot) / max(scale_of(start, OFFSET_SCALE), TINY);
    let motion = trial_motion(root, slot) / max(scale_of(start, SPEED_SCALE), TINY);
    let size = traits_of(slot).radius / max(scale_of(start, RADIUS_SCALE), TINY);
    add_share(start, WEIGHT, weight);
    add_share(start, MASS_LOW, get_trial_bulk(slot).mass_low / max(heaviest, TINY));
    add_share(start, VOLUME, size * size * size);
    for (var axis = 0u; axis < 3u; axis++) {
        add_share(start, OFFSET + axis, weight * offset[axis]);
        add_share(start, MOMENTUM + axis, weight * motion[axis]);
    }
}

fn run(index: u32, group: u32, lane: u32) {
    for (var at = index; at < listed_for(index, signals_joiners()); at += list_stride()) {
        add(get_joiners(at));
    }
}
