// Makes an accepted trial's ledger the state's, and gives the renderer its radii.
{% include "physics/blocks.wgsl" %}
{{ block("params", "Params", "uniform") }}
{{ block("clock", "Clock", "uniform") }}
{{ array("trial_ledger", "vec4f", "read") }}
{{ array("ledger", "vec4f", "write") }}
{{ array("radius", "f32", "write") }}
{{ entry(256) }}

fn run(slot: u32, group: u32, lane: u32) {
    if slot < params.bodies && clock.accepted != 0u {
        set_ledger(slot, get_trial_ledger(slot));
        set_radius(slot, get_trial_ledger(slot).w);
    }
}
