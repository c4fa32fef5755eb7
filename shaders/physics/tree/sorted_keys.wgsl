// Lays out the sorted bits of each key in order. Later words only matter between bodies that share the first.
{% include "physics/common.wgsl" %}
{% include "physics/tree/key.wgsl" %}
{{ read(key_values) }} {{ write(sorted_keys) }} {{ entry(256) }}

fn run(index: u32, group: u32, lane: u32) {
    if index >= clock.bodies || halted() {
        return;
    }
    let pair = get_key_values(args.start + index);
    var key = vec4u(pair.x, 0u, 0u, 0u);
    let before = get_key_values(args.start + max(index, 1u) - 1u).x;
    let after = get_key_values(args.start + min(index + 1u, clock.bodies - 1u)).x;
    if args.key_bits > 32u && (before == pair.x || after == pair.x) {
        let at = coordinates_of(pair.y, drifted(pair.y).position);
        let kept = clamp(vec3u(args.key_bits), vec3u(32u, 64u, 96u), vec3u(63u, 95u, 127u)) - vec3u(32u, 64u, 96u);
        let later = vec3u(key_word(at, 1u), key_word(at, 2u), key_word(at, 3u));
        key = vec4u(pair.x, later & ~(vec3u(0xffffffffu) >> kept));
    }
    set_sorted_keys(index, key);
}
