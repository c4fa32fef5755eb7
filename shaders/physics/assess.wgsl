// Finds the shortest step that any body allows: the rule of src/physics/step_rule.rs.
{% include "physics/common.wgsl" %}
{% include "physics/kick.wgsl" %}
{{ block("clock", "Clock", "uniform") }}
{{ array("trial_ledger", "vec4f", "read") if contacts else array("velocity", "vec4u", "read") }}
{{ array("acceleration", "vec4f", "read") }}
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
    {% if contacts %}
    // A body's size bounds the step from below, as softening does. A ghost asks for nothing.
    let radius = get_trial_ledger(slot).w;
    let softening = select(max(params.softening, {{ softness }} * radius), 1e30, radius < 0.0);
    {% else %}
    let softening = params.softening;
    {% endif %}
    if change > 0.0 {
        let size = max(magnitude(before), magnitude(after));
        let by_change = {{ rule.change }} * (size + {{ rule.floor }} * typical_pull()) / change * clock.span;
        // Positive floats order like their bits.
        let allowed = bitcast<u32>(max(by_change, {{ rule.softened }} * sqrt(softening) * inverseSqrt(size)));
        if allowed < atomicLoad(&signals.allowed) {
            atomicMin(&signals.allowed, allowed);
        }
    }
    {% endif %}
}
