// The tree measures its own error: each step, PROBES bodies also get an exact sum. A calibration has many such rounds.
{% include "gpu/hash.wgsl" %}

// More than a run has steps between two calibrations, as a rule, so that their probes are other bodies.
const ROUND_STRIDE = 65536u;

// A different few for each step and each round.
fn probed_slot(round: u32, probe: u32) -> u32 {
    return hash((clock.steps + ROUND_STRIDE * (args.first_round + round)) * PROBES + probe) % clock.bodies;
}

// Where the sum of one share of the sources is in `probe_sums`.
fn probe_sum_index(round: u32, share: u32, probe: u32) -> u32 {
    return (round * args.shares + share) * PROBES + probe;
}

// A substep of few bodies would give few probes for the cost, and those from the densest places.
// With no count of targets, the host has decided that.
fn has_probes() -> bool {
    return clock.targets >= clock.bodies / 4u || clock.targets == 0u;
}
