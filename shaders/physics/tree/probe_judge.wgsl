// Adds up the shares of each probe's exact force, and counts the tree's misses. A workgroup takes a round.
{% include "physics/common.wgsl" %}
{% include "physics/faults.wgsl" %}
{% include "physics/step/active.wgsl" %}
{% include "physics/tree/probes.wgsl" %}
{{ read(probe_sums, field) }} {{ entry(256) }}

// In units of the accuracy asked. They leave room for the chance in a sample.
const MEDIAN_AIM = 0.7;
const TAIL_AIM = 5.5;
const FAR_MISS = 9.0;

var<workgroup> lane_sums: array<vec4f, WIDTH>;

fn run(index: u32, round: u32, lane: u32) {
    if group_halted(lane) || !has_probes() {
        return;
    }
    var own = vec4f(0.0);
    for (var at = lane; at < args.shares * PROBES; at += WIDTH) {
        own += get_probe_sums(probe_sum_index(round, 0u, at));
    }
    lane_sums[lane] = own;
    workgroupBarrier();
    let slot = probed_slot(round, lane);
    if lane >= PROBES || !is_active(slot) {
        return;
    }
    var exact = vec3f(0.0);
    for (var other = lane; other < WIDTH; other += PROBES) {
        exact += lane_sums[other].xyz;
    }
    let miss = magnitude(get_field(slot).xyz - exact);
    let bound = params.accuracy * magnitude(exact);
    atomicAdd(&signals.probed, 1u);
    atomicAdd(&signals.over_median, u32(miss > MEDIAN_AIM * bound));
    // A far miss counts again: where forces cancel, as on a line, the errors have a long tail.
    atomicAdd(&signals.over_tail, u32(miss > TAIL_AIM * bound) + 2u * u32(miss > FAR_MISS * bound));
}
