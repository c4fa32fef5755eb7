// Finds the shortest step that any body allows: the rule of src/physics/step_rule.rs.
{% include "physics/common.wgsl" %}
{% include "physics/kick.wgsl" %}
{{ block("clock", "Clock", "uniform") }}
{{ array("velocity", "vec4u", "read") }}
{{ array("acceleration", "vec4f", "read") }}
{{ array("trial_low", "vec2u", "read") }}
{{ array("field", "vec4f", "read") }}
{{ entry(256) }}

fn typical_pull() -> f32 {
    let count = f32(atomicLoad(&signals.log_pull_count));
    return select(exp2(f32(atomicLoad(&signals.log_pull_sum)) / (256.0 * count)), 0.0, count == 0.0);
}

fn run(slot: u32, group: u32, lane: u32) {
    if slot >= params.bodies || halted() {
        return;
    }
    let after = trial_pull(slot);
    if !is_finite(after) || !is_finite(kicked(slot, after).high) {
        atomicMin(&signals.not_finite_slot, slot);
        return;
    }
    {% if not fixed %}
    let before = get_acceleration(slot).xyz;
    let change = magnitude(after - before);
    if change > 0.0 {
        let size = max(magnitude(before), magnitude(after));
        let by_change = {{ rule.change }} * (size + {{ rule.floor }} * typical_pull()) / change * clock.span;
        // Positive floats order like their bits.
        let allowed = bitcast<u32>(max(by_change, {{ rule.softened }} * sqrt(params.softening / size)));
        if allowed < atomicLoad(&signals.allowed) {
            atomicMin(&signals.allowed, allowed);
        }
    }
    {% endif %}
}
