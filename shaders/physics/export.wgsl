// Unpacks `args.b` trial bodies from slot `args.a` for the host, five vectors each.
{% include "physics/common.wgsl" %}
{% include "physics/kick.wgsl" %}
{{ block("clock", "Clock", "uniform") }}
{{ array("velocity", "vec4u", "read") }}
{{ array("acceleration", "vec4f", "read") }}
{{ array("trial", "vec4f", "read") }}
{{ array("trial_low", "vec2u", "read") }}
{{ array("field", "vec4f", "read") }}
{{ array("exported", "vec4f", "write") }}
{{ entry(256) }}

fn run(index: u32, group: u32, lane: u32) {
    if index >= args.b {
        return;
    }
    let slot = args.a + index;
    let place = unpack_place(get_trial(slot).xyz, get_trial_low(slot));
    let velocity = kicked(slot, trial_pull(slot));
    set_exported(5u * index, vec4f(place.high, 0.0));
    set_exported(5u * index + 1u, vec4f(place.low, 0.0));
    set_exported(5u * index + 2u, vec4f(velocity.high, 0.0));
    set_exported(5u * index + 3u, vec4f(velocity.low, 0.0));
    set_exported(5u * index + 4u, get_field(slot));
}
