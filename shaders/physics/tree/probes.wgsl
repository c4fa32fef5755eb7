// The tree measures its own error: each step, PROBES bodies also get an exact sum.
{% include "gpu/hash.wgsl" %}

// A different few for each step and each round.
fn probed_slot(probe: u32) -> u32 {
    return hash((clock.steps + 65536u * args.round) * PROBES + probe) % clock.bodies;
}

// A substep of few bodies would give few probes for the cost, and those from the densest places.
// With no count of targets, the host has decided that.
fn has_probes() -> bool {
    return clock.targets >= clock.bodies / 4u || clock.targets == 0u;
}
