// Sums every body's pull on the probes. Each of `args.b` workgroups takes a share of the bodies.
{% include "physics/common.wgsl" %}
{% include "physics/group.wgsl" %}
{% include "physics/pair.wgsl" %}
{% include "physics/tree/probes.wgsl" %}
{{ array("trial", "vec4f", "read") }}
{{ array("trial_low", "vec2u", "read") }}
{{ array("probe_sums", "vec4f", "write") }}
{{ entry(64) }}

var<workgroup> lane_sums: array<vec4f, PROBES * WIDTH>;

fn place_of(slot: u32) -> Wide {
    return unpack_place(get_trial(slot).xyz, get_trial_low(slot));
}

fn run(index: u32, group: u32, lane: u32) {
    if group_halted(lane) {
        return;
    }
    {% for p in range(8) %}
    let probe{{ p }} = place_of(probed_slot({{ p }}u));
    var sum{{ p }} = vec4f(0.0);
    {% endfor %}
    for (var slot = index; slot < params.bodies; slot += args.b * WIDTH) {
        let mass = get_trial(slot).w;
        let source = place_of(slot);
        {% for p in range(8) %}
        sum{{ p }} = add_pair(sum{{ p }}, wide_difference(source, probe{{ p }}), mass, false);
        {% endfor %}
    }
    {% for p in range(8) %}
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
