// Lays out the first `args.a` bits of each key of the sorted pairs at `args.b`. Later words only
// matter between bodies that share the first.
{% include "physics/common.wgsl" %}
{% include "physics/tree/key.wgsl" %}
{{ array("pairs", "vec2u", "read") }}
{{ array("sorted", "vec4u", "write") }}
{{ entry(256) }}

fn run(index: u32, group: u32, lane: u32) {
    if index >= params.bodies || halted() {
        return;
    }
    let pair = get_pairs(args.b + index);
    var key = vec4u(pair.x, 0u, 0u, 0u);
    let before = get_pairs(args.b + max(index, 1u) - 1u).x;
    let after = get_pairs(args.b + min(index + 1u, params.bodies - 1u)).x;
    if args.a > 32u && (before == pair.x || after == pair.x) {
        let at = coordinates_of(pair.y);
        let kept = clamp(vec3u(args.a), vec3u(32u, 64u, 96u), vec3u(63u, 95u, 127u)) - vec3u(32u, 64u, 96u);
        let later = vec3u(key_word(at, 1u), key_word(at, 2u), key_word(at, 3u));
        key = vec4u(pair.x, later & ~(vec3u(0xffffffffu) >> kept));
    }
    set_sorted(index, key);
}
