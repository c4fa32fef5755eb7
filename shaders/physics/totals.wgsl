// Sums the trial's conserved quantities over 1,024 bodies a workgroup; the host adds those in f64.
{% include "physics/common.wgsl" %}
{% include "physics/kick.wgsl" %}
{{ block("clock", "Clock", "uniform") }}
{{ array("velocity", "vec4u", "read") }}
{{ array("acceleration", "vec4f", "read") }}
{{ array("trial", "vec4f", "read") }}
{{ array("trial_low", "vec2u", "read") }}
{{ array("field", "vec4f", "read") }}
{{ array("exported", "vec4f", "write") }}
{{ entry(64) }}

var<workgroup> momenta: array<vec4f, WIDTH>;
var<workgroup> energies: array<vec2f, WIDTH>;

fn run(index: u32, group: u32, lane: u32) {
    var momentum = vec4f(0.0);
    var energy = vec2f(0.0);
    for (var slot = group * 1024u + lane; slot < min(params.bodies, (group + 1u) * 1024u); slot += WIDTH) {
        let mass = get_trial(slot).w;
        let velocity = kicked(slot, trial_pull(slot)).high;
        let speed = magnitude(velocity);
        momentum += mass * vec4f(velocity, speed);
        energy += 0.5 * vec2f(mass * speed * speed, mass * get_field(slot).w);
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
        set_exported(2u * group + 1u, vec4f(energies[0], 0.0, 0.0));
    }
}
