// Sums every body's force on the probes. Each workgroup takes a share of the bodies.
// With one round of probes, its lanes take the bodies in turn. With a round for each lane, they all take every body.
{% include "physics/common.wgsl" %}
{% include "physics/body_softening.wgsl" %}
{% include "physics/pair.wgsl" %}
{% include "physics/step/drift.wgsl" %}
{% include "physics/tree/probes.wgsl" %}
{{ write(probe_sums) }} {{ entry(calibration_rounds) }}

struct Particle { position: DoubleSingle, mass: f32, half_square: f32, slot: u32 }

// Past the last body comes a massless copy of it.
fn particle_in(slot: u32) -> Particle {
    let own = min(slot, clock.bodies - 1u);
    let body = drifted(own);
    return Particle(body.position, select(0.0, body.mass, slot == own), half_square(own), own);
}

fn add_source(sum: vec4f, probe: Particle, source: Particle) -> vec4f {
    let offset = ds_difference(source.position, probe.position);
    let mass = select(source.mass, 0.0, source.slot == probe.slot);
    return add_pair(sum, Receiver(0.0, probe.half_square), offset, mass, source.half_square, false);
}

{% if calibrating %}
var<workgroup> tile: array<Particle, WIDTH>;
{% else %}
var<workgroup> lane_sums: array<vec4f, PROBES * WIDTH>;
{% endif %}

fn run(index: u32, share: u32, lane: u32) {
    if halted() || !has_probes() {
        return;
    }
{% for p in range(probes) %}
    let probe{{ p }} = particle_in(probed_slot({{ "lane" if calibrating else "0u" }}, {{ p }}u));
    var sum{{ p }} = vec4f(0.0);
{% endfor %}
    for (var base = share * WIDTH; base < clock.bodies; base += args.shares * WIDTH) {
{% if calibrating %}
        workgroupBarrier();
        tile[lane] = particle_in(base + lane);
        workgroupBarrier();
        for (var at = 0u; at < WIDTH; at++) {
            let source = tile[at];
{% else %}
        {
            let source = particle_in(base + lane);
{% endif %}
        {% for p in range(probes) %}
            sum{{ p }} = add_source(sum{{ p }}, probe{{ p }}, source);
        {% endfor %}
        }
    }
{% if calibrating %}
    {% for p in range(probes) %}
    set_probe_sums(probe_sum_index(lane, share, {{ p }}u), as_field(sum{{ p }}));
    {% endfor %}
{% else %}
    {% for p in range(probes) %}
    lane_sums[lane * PROBES + {{ p }}u] = sum{{ p }};
    {% endfor %}
    workgroupBarrier();
    if lane < PROBES {
        var sum = vec4f(0.0);
        for (var other = 0u; other < WIDTH; other++) {
            sum += lane_sums[other * PROBES + lane];
        }
        set_probe_sums(probe_sum_index(0u, share, lane), as_field(sum));
    }
{% endif %}
}
