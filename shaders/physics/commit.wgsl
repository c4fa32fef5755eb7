// Makes an accepted trial the state. No other kernel writes the state.
{% include "physics/blocks.wgsl" %}
{% include "physics/wide.wgsl" %}
{% include "physics/magnitude.wgsl" %}
{% include "physics/kick.wgsl" %}
{{ block("params", "Params", "uniform") }}
{{ block("clock", "Clock", "uniform") }}
{{ array("place", "vec4f", "write") }}
{{ array("place_low", "vec2u", "write") }}
{{ array("velocity", "vec4u", "write") }}
{{ array("acceleration", "vec4f", "write") }}
{{ array("trial", "vec4f", "read") }}
{{ entry(256) }}

fn run(slot: u32, group: u32, lane: u32) {
    if slot >= params.bodies || clock.accepted == 0u {
        return;
    }
    let pull = trial_pull(slot);
    set_velocity(slot, pack_velocity(kicked(slot, pull)));
    // The tree needs the size of the force, on pinned bodies too.
    set_acceleration(slot, vec4f(pull, max(magnitude(get_field(slot).xyz), 1e-36)));
    set_place(slot, get_trial(slot));
    set_place_low(slot, get_trial_low(slot));
}
