// Sums every body's force on the probes. Each workgroup takes a share of the bodies.
{% include "physics/common.wgsl" %}
{% include "physics/body_softening.wgsl" %}
{% include "physics/pair.wgsl" %}
{% include "physics/step/drift.wgsl" %}
{% include "physics/tree/probes.wgsl" %}
{{ write(probe_sums) }} {{ entry(64) }}

var<workgroup> lane_sums: array<vec4f, PROBES * WIDTH>;


fn run(index: u32, group: u32, lane: u32) {
    if halted() || !has_probes() {
        return;
    }
    {% for p in range(probes) %}
    let slot{{ p }} = probed_slot({{ p }}u);
    let probe{{ p }} = drifted(slot{{ p }}).position;
    let receiver{{ p }} = Receiver(0.0, half_square(slot{{ p }}));
    var sum{{ p }} = vec4f(0.0);
    {% endfor %}
    for (var slot = index; slot < clock.bodies; slot += args.shares * WIDTH) {
        let source = drifted(slot);
        {% for p in range(probes) %}
        sum{{ p }} = add_pair(sum{{ p }}, receiver{{ p }}, ds_difference(source.position, probe{{ p }}), source.mass * f32(slot != slot{{ p }}), half_square(slot), false);
        {% endfor %}
    }
    {% for p in range(probes) %}
    lane_sums[lane * PROBES + {{ p }}u] = sum{{ p }};
    {% endfor %}
    workgroupBarrier();
    if lane < PROBES {
        var sum = vec4f(0.0);
        for (var other = 0u; other < WIDTH; other++) {
            sum += lane_sums[other * PROBES + lane];
        }
        set_probe_sums(group * PROBES + lane, as_field(sum));
    }
}
