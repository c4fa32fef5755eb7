// Sums the trial's conserved quantities over TOTALS_SLOTS bodies a workgroup. The host adds those sums in f64.
{% include "physics/common.wgsl" %}
{% include "physics/step/end_velocity.wgsl" %}
{% if potentials is defined %}
{% include "physics/extra/external.wgsl" %}
{% if relativity %} {% include "physics/extra/relativity.wgsl" %} {% endif %}
{% endif %}
{{ write(partial_totals) }} {{ entry(64) }}

var<workgroup> lane_sums: array<PartialTotals, WIDTH>;

// The kinetic energy is about the mean velocity (Chan, Golub & LeVeque 1979), or bulk motion would take all its digits.
fn plus(a: PartialTotals, b: PartialTotals) -> PartialTotals {
    var sum = PartialTotals();
    sum.mass = a.mass + b.mass;
    let share = select(0.0, b.mass / sum.mass, b.mass > 0.0);
    let apart = b.velocity - a.velocity;
    sum.velocity = select(a.velocity + share * apart, b.velocity - a.mass / sum.mass * apart, share > 0.5);
    sum.kinetic = a.kinetic + b.kinetic + 0.5 * (a.mass * share) * dot(apart, apart);
    sum.motion = a.motion + b.motion;
    sum.potential = a.potential + b.potential;
    sum.arbitrary = a.arbitrary + b.arbitrary;
    sum.dissipated = a.dissipated + b.dissipated;
    return sum;
}

fn totals_of(slot: u32) -> PartialTotals {
    let body = drifted(slot);
    let motion = end_velocity(slot, body.pinned).high;
    var own = PartialTotals();
    own.mass = body.mass;
    own.velocity = select(vec3f(0.0), motion, body.mass > 0.0);
    own.motion = body.mass * magnitude(motion);
    own.potential = body.mass * 0.5 * field_at(slot).w;
{% if potentials is defined %}
    // The field has the external potential too, and half of that is counted above.
    let outside = external_field(body.position, motion);
    own.potential += 0.5 * body.mass * outside.potential;
    own.arbitrary = body.mass * (outside.potential + outside.virial);
{% if relativity %}
    own.potential += body.mass * relativistic(slot, body.position, motion, body.mass).energy;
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
