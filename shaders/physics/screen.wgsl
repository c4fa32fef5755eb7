// Keeps a place that is not finite away from the solvers. It is a pass of its own because the
// drift would stop at a different body on each run.
{% include "physics/common.wgsl" %}
{{ entry(1) }}

fn run(index: u32, group: u32, lane: u32) {
    if !halted() && atomicLoad(&signals.not_finite_slot) != 0xffffffffu {
        raise(NOT_FINITE);
    }
}
