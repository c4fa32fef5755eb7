// Adds each joining body to its merger's sums.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/contacts/merger.wgsl" %}
{{ array("trial", "vec4f", "read") }}
{{ array("trial_low", "vec2u", "read") }}
{{ array("carried", "vec4u", "read") }}
{{ array("trial_ledger", "vec4f", "read") }}
{% include "physics/contacts/meeting.wgsl" %}
{{ entry(64) }}

fn add(slot: u32) {
    let root = get_scratch(root_at(slot));
    let start = row_start(get_scratch(row_at(root)));
    let heaviest = scale_of(start, MASS_SCALE);
    // Tracers count evenly.
    let weight = select(get_trial(slot).w / heaviest, 1.0, get_trial(slot).w == heaviest);
    let offset = trial_offset(root, slot) / max(scale_of(start, OFFSET_SCALE), 1e-37);
    let motion = wide_difference(unpack_velocity(get_carried(slot)), unpack_velocity(get_carried(root))) / max(scale_of(start, SPEED_SCALE), 1e-37);
    let size = traits_of(slot).y / max(scale_of(start, RADIUS_SCALE), 1e-37);
    add_share(start, WEIGHT, weight);
    add_share(start, MASS_LOW, get_trial_ledger(slot).x / max(heaviest, 1e-37));
    add_share(start, VOLUME, size * size * size);
    for (var axis = 0u; axis < 3u; axis++) {
        add_share(start, OFFSET + axis, weight * offset[axis]);
        add_share(start, MOMENTUM + axis, weight * motion[axis]);
    }
}

fn run(index: u32, group: u32, lane: u32) {
    for (var at = index; at < listed_for(index, atomicLoad(&signals.ghosts)); at += list_stride()) {
        add(get_scratch(at));
    }
}
