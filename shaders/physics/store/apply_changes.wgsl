// Each body looks for its id among the edits, which are sorted by id.
{% include "gpu/double_single.wgsl" %}
{% include "physics/packing.wgsl" %}
{% include "physics/id.wgsl" %}
{% include "physics/store/alive.wgsl" %}
{{ read(changes) }} {{ write(position, position_low, velocity) }} {{ entry(256) }}

fn set_mass(slot: u32, mass: f32) {
    set_position(slot, vec4f(get_position(slot).xyz, mass));
}

fn run(slot: u32, group: u32, lane: u32) {
    if !is_alive(slot) {
        return;
    }
    let own = body_id(slot);
    var low = 0u;
    for (var high = args.changes; high - low > 1u;) {
        let middle = (low + high) / 2u;
        if id_below(own, get_changes(middle).id) {
            high = middle;
        } else {
            low = middle;
        }
    }
    let change = get_changes(low);
    if any(change.id != own) {
        return;
    }
    if change.kind == SHIFT {
        let body = get_position(slot);
        let flags = flags_in(get_position_low(slot));
        let shifted = ds_add(ds_add(unpack_position(body.xyz, get_position_low(slot)), change.shift), change.shift_low);
        set_position(slot, vec4f(shifted.high, body.w));
        set_position_low(slot, pack_position(shifted, flags));
        set_velocity(slot, pack_velocity(ds_add(unpack_velocity(get_velocity(slot)), change.boost * f32(flags != PINNED))));
        return;
    }
    set_mass(slot, -1.0);
    // A replacement comes to life only here, so that a body that has merged away stays gone.
    if change.kind == REPLACE {
        set_mass(change.replacement, change.mass);
{% if contacts %}
        {{ write(mass_low) }}
        set_mass_low(change.replacement, change.mass_low);
{% endif %}
    }
}
