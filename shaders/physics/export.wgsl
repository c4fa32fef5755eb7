// Unpacks `args.b` trial bodies from slot `args.a` for the host, five vectors each.
{% include "physics/common.wgsl" %}
{% include "physics/kick.wgsl" %}
{{ block("clock", "Clock", "uniform") }}
{{ array("trial_ledger", "vec4f", "read") if contacts else array("velocity", "vec4u", "read") }}
{{ array("acceleration", "vec4f", "read") }}
{{ array("trial", "vec4f", "read") }}
{{ array("exported", "vec4f", "write") }}
{{ entry(256) }}

fn run(index: u32, group: u32, lane: u32) {
    if index >= args.b {
        return;
    }
    let slot = args.a + index;
    let place = unpack_place(get_trial(slot).xyz, get_trial_low(slot));
    let velocity = kicked(slot, trial_pull(slot));
    let ledger = {{ "get_trial_ledger(slot)" if contacts else "vec4f(0.0)" }};
    set_exported(5u * index, vec4f(place.high, get_trial(slot).w));
    set_exported(5u * index + 1u, vec4f(place.low, ledger.x));
    set_exported(5u * index + 2u, vec4f(velocity.high, ledger.w));
    set_exported(5u * index + 3u, vec4f(velocity.low, ledger.y));
    set_exported(5u * index + 4u, get_field(slot));
}
