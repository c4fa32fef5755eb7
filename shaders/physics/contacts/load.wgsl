// Starts the trial as a copy of the state.
{% include "physics/blocks.wgsl" %}
{{ block("params", "Params", "uniform") }}
{% for from, to, kind in [["place", "trial", "vec4f"], ["place_low", "trial_low", "vec2u"], ["velocity", "carried", "vec4u"], ["ledger", "trial_ledger", "vec4f"]] %}
{{ array(from, kind, "read") }}
{{ array(to, kind, "write") }}
{% endfor %}
{{ entry(256) }}

fn run(slot: u32, group: u32, lane: u32) {
    if slot < params.bodies {
        set_trial(slot, get_place(slot));
        set_trial_low(slot, get_place_low(slot));
        set_carried(slot, get_velocity(slot));
        set_trial_ledger(slot, get_ledger(slot));
    }
}
