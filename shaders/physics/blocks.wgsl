// The twins of src/physics/gpu/blocks.rs.
struct Params {
    bodies: u32,
    zero: u32,
    g: f32,
    softening: f32,
    softening_squared: f32,
    // Beyond this distance from the origin, differences need the low parts.
    narrow_reach: f32,
    longest_step: f32,
    tolerance: f32,
}

struct Goal {
    time: vec2f,
    steps: u32,
    // The length of a partial step.
    preview: f32,
}

struct Clock {
    time: vec2f,
    dt: f32,
    // The length of the step on trial.
    span: f32,
    steps: u32,
    // The trial is accepted, and is to become the state.
    accepted: u32,
    // A step of `dt` is known to pass the step rule.
    vetted: u32,
    idle: u32,
}

struct Signals {
    // Any bit here makes the remaining kernels do nothing.
    halt: atomic<u32>,
    not_finite_slot: atomic<u32>,
    // The bits of the shortest step that a body allows.
    allowed: atomic<u32>,
    log_pull_sum: atomic<i32>,
    log_pull_count: atomic<u32>,
    near_items: atomic<u32>,
}

const IDLE = 1u;
const NOT_FINITE = 2u;
const STEP_VANISHED = 4u;
const LOOP_CUT = 8u;
const KEYS_SHORT = 16u;
const CELLS_FULL = 32u;
const LISTS_FULL = 64u;
