// For kernels with barriers: all threads of a workgroup must agree on whether to return.
var<workgroup> group_halt: u32;

fn group_halted(lane: u32) -> bool {
    if lane == 0u {
        group_halt = atomicLoad(&signals.halt);
    }
    return workgroupUniformLoad(&group_halt) != 0u;
}
