// Pairs one word of each body's key with its slot. The first word to be sorted starts from the order of the slots.
{% include "physics/common.wgsl" %}
{% include "physics/faults.wgsl" %}
{% include "physics/tree/key.wgsl" %}
{{ write(key_values) }} {{ entry(256) }}

fn run(index: u32, group: u32, lane: u32) {
    if index >= clock.bodies || clock.running == 0u {
        return;
    }
    var slot = index;
    if args.is_first == 0u {
        if halted() {
            return;
        }
        slot = get_key_values(args.start + index).y;
    }
    let at = drifted(slot).position;
    set_key_values(args.start + index, vec2u(key_word(coordinates_of(slot, at), args.word), slot));
    if !is_finite(at.high) {
        raise_not_finite(slot);
    }
}
