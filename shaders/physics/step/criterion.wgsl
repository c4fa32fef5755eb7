// Checks that the trial is finite. For a shared step, it also finds the shortest that any body allows, by the rule of
// src/physics/rules/shared_step.rs.
{% include "physics/common.wgsl" %}
{% include "physics/faults.wgsl" %}
{% include "physics/id.wgsl" %}
{% include "physics/step/end_velocity.wgsl" %}
{% include "physics/body_softening.wgsl" %}
{% include "physics/step/orbit.wgsl" %}
{% if hermite and not own_steps %} {% include "physics/step/hermite.wgsl" %} {% endif %}
{% include "gpu/hash.wgsl" %}
{{ entry(256) }}

const LOG_UNIT = f32(LOG_STEPS);

// Adds a sample of the massive bodies to the typical acceleration. A sum of integers is the same in any order.
fn sample_acceleration(slot: u32, size: f32) {
    if hash(get_id(slot)) <= params.sampled_hashes && size > 0.0 {
        let body = drifted(slot);
        if body.mass > 0.0 && !body.pinned {
            atomicAdd(&signals.log_acceleration_sum, i32(LOG_UNIT * log2(size)));
            atomicAdd(&signals.log_acceleration_count, 1u);
        }
    }
}

{% if not fixed and not own_steps %}
fn allowed_step(slot: u32, after: vec3f) -> f32 {
    let before = vector_in(get_acceleration(slot));
    let change = magnitude(after - before);
    if change == 0.0 || is_woken(slot) {
        return ANY_STEP;
    }
{% if hermite %}
    return within_orbit(aarseth_step(slot), field_at(slot).w);
{% else %}
{% if contacts %}
    // A body's size bounds the step from below, as softening does. A dead slot is pinned.
    {{ read(trial_bulk) }}
    let length = max(least_softening(half_square(slot)), {{ softness }} * get_trial_bulk(slot).radius);
{% else %}
    let length = least_softening(half_square(slot));
{% endif %}
    let size = max(magnitude(before), magnitude(after));
    let by_change = {{ rule.change }} * (size + {{ rule.floor }} * clock.typical_acceleration) / change * clock.span;
    return max(by_change, {{ rule.softened }} * sqrt(length) * inverseSqrt(size));
{% endif %}
}
{% endif %}

// A thread takes several slots, since every thread ends with an atomic on the same word.
fn run(index: u32, group: u32, lane: u32) {
    if clock.running == 0u || (signals_halt() & ~NOT_FINITE) != 0u {
        return;
    }
    var allowed = bitcast<f32>(signals_allowed());
    let start = group * WIDTH * CRITERION_SLOTS;
    for (var slot = start + lane; slot < min(start + WIDTH * CRITERION_SLOTS, clock.bodies); slot += WIDTH) {
        if !is_active(slot) {
            continue;
        }
        let after = field_at(slot).xyz;
        if !is_finite(after * max(clock.span, 1.0)) {% if not has_forces %} || !is_finite(drifted(slot).position.high) {% endif %} {
            raise_not_finite(slot);
        }
{% if not fixed and not own_steps %}
        let own = allowed_step(slot, after);
        // Few bodies lower the step, and only those need their flag read.
        if own < allowed {
            allowed = select(own, allowed, drifted(slot).pinned);
        }
        sample_acceleration(slot, magnitude(after));
{% endif %}
    }
    // Positive floats order like their bits.
    if bitcast<u32>(allowed) < signals_allowed() {
        atomicMin(&signals.allowed, bitcast<u32>(allowed));
    }
}
