// Sums the trial's conserved quantities over 1,024 bodies a workgroup; the host adds those in f64.
{% include "physics/common.wgsl" %}
{% include "physics/kick.wgsl" %}
{{ block("clock", "Clock", "uniform") }}
{{ array("trial_ledger", "vec4f", "read") if contacts else array("velocity", "vec4u", "read") }}
{{ array("acceleration", "vec4f", "read") }}
{{ array("trial", "vec4f", "read") }}
{{ array("exported", "vec4f", "write") }}
{% if contacts %}
{{ surroundings_block }}
{{ block("surroundings", "Surroundings", "uniform") }}
{% endif %}
{{ entry(64) }}

var<workgroup> momenta: array<vec4f, WIDTH>;
var<workgroup> energies: array<vec4f, WIDTH>;

fn run(index: u32, group: u32, lane: u32) {
    var momentum = vec4f(0.0);
    var energy = vec4f(0.0);
    for (var slot = group * 1024u + lane; slot < min(params.bodies, (group + 1u) * 1024u); slot += WIDTH) {
        let mass = get_trial(slot).w;
        let velocity = kicked(slot, trial_pull(slot)).high;
        let speed = magnitude(velocity);
        momentum += mass * vec4f(velocity, speed);
        // Kinetic, potential, spent; and the mass.
        energy += mass * vec4f(0.5 * speed * speed, 0.5 * get_field(slot).w, 0.0, 1.0);
        {% if contacts %}
        energy += vec4f(0.0, -mass * dot(surroundings.gravity.xyz, get_trial(slot).xyz), get_trial_ledger(slot).z, 0.0);
        {% endif %}
    }
    momenta[lane] = momentum;
    energies[lane] = energy;
    for (var half = WIDTH / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if lane < half {
            momenta[lane] += momenta[lane + half];
            energies[lane] += energies[lane + half];
        }
    }
    if lane == 0u {
        set_exported(2u * group, momenta[0]);
        set_exported(2u * group + 1u, energies[0]);
    }
}
