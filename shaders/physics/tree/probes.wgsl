// The tree measures its own error: each step, a few bodies also get an exact sum.
{{ block("clock", "Clock", "uniform") }}

const PROBES = 8u;

// A different few for each step and each `args.a` (a hash of Jarzynski & Olano 2020).
fn probed_slot(probe: u32) -> u32 {
    let state = ((clock.steps + 65536u * args.a) * PROBES + probe) * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return ((word >> 22u) ^ word) % params.bodies;
}
