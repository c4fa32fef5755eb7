// Sums the trial's conserved quantities over TOTALS_SLOTS bodies a workgroup. The host adds those sums in f64.
{% include "physics/common.wgsl" %}
{% include "physics/step/end_velocity.wgsl" %}
{% if potentials is defined %}
{% include "physics/extra/external.wgsl" %}
{% if dominant_count > 0 %} {% include "physics/extra/relativity.wgsl" %} {% endif %}
{% endif %}
{{ write(partial_totals) }} {{ entry(64) }}

var<workgroup> lane_sums: array<PartialTotals, WIDTH>;

fn plus(a: PartialTotals, b: PartialTotals) -> PartialTotals {
    return PartialTotals(a.momentum + b.momentum, a.motion + b.motion, a.kinetic + b.kinetic, a.potential + b.potential, a.dissipated + b.dissipated, a.mass + b.mass);
}

fn totals_of(slot: u32) -> PartialTotals {
    let body = drifted(slot);
    let motion = end_velocity(slot, body.pinned).high;
    let speed = magnitude(motion);
    var own = PartialTotals(body.mass * motion, body.mass * speed, body.mass * 0.5 * speed * speed, body.mass * 0.5 * field_at(slot).w, 0.0, body.mass);
{% if potentials is defined %}
    // The field has the external potential too, and half of that is counted above.
    own.potential += 0.5 * body.mass * external_field(body.position, motion).potential;
{% if dominant_count > 0 %}
    // A pair of dominant masses is met twice.
    let terms = relativistic(slot, body.position, motion, body.mass);
    own.potential += body.mass * select(1.0, 0.5, terms.is_dominant) * terms.energy;
{% endif %}
{% endif %}
{% if contacts %}
    {{ read(surroundings, trial_bulk) }}
    own.potential -= body.mass * dot(surroundings.gravity, body.position.high);
    own.dissipated = get_trial_bulk(slot).dissipated;
{% endif %}
    return own;
}

fn run(index: u32, group: u32, lane: u32) {
    var sum = PartialTotals();
    for (var slot = group * TOTALS_SLOTS + lane; slot < min(clock.bodies, (group + 1u) * TOTALS_SLOTS); slot += WIDTH) {
        sum = plus(sum, totals_of(slot));
    }
    lane_sums[lane] = sum;
    for (var half = WIDTH / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if lane < half {
            lane_sums[lane] = plus(lane_sums[lane], lane_sums[lane + half]);
        }
    }
    if lane == 0u {
        set_partial_totals(group, lane_sums[0]);
    }
}
