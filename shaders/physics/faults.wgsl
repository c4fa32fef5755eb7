// For kernels that may stop a trial.
{{ atomic(signals) }}

fn raise(fault: u32) {
    atomicOr(&signals.halt, fault);
}

// The lowest slot is reported, so a kernel that calls this must run for every body even after a fault.
fn raise_not_finite(slot: u32) {
    atomicMin(&signals.not_finite_slot, slot);
    raise(NOT_FINITE);
}

var<workgroup> group_halt: u32;

// A fault may come at any moment, and the threads of a workgroup with barriers must agree on whether to return.
fn group_halted(lane: u32) -> bool {
    if lane == 0u {
        group_halt = signals_halt();
    }
    return workgroupUniformLoad(&group_halt) != 0u;
}
