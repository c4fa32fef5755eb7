// Gives each pair the next word of its key to be sorted by.
{% include "physics/common.wgsl" %}
{% include "physics/index/entry.wgsl" %}
{{ read(slot_keys) }} {{ write(key_values) }} {{ entry(256) }}

fn run(index: u32, group: u32, lane: u32) {
    if index >= clock.bodies || clock.rebuilds == 0u || halted() {
        return;
    }
    let entry = get_key_values(args.start + index).y;
    set_key_values(args.start + index, vec2u(get_slot_keys(key_index(slot_in(entry), args.word)), entry));
}
