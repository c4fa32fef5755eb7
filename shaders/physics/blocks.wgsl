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
    accuracy: f32,
    // Where the clock's tolerance starts.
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
    // The error allowed to one expansion, as a share of the force.
    tolerance: f32,
    // The probes since the tolerance last changed, and how many missed each aim.
    probed: u32,
    over_median: u32,
    over_tail: u32,
    // Slots whose bodies have merged away, and collisions so far.
    ghosts: u32,
    events: u32,
    padding: u32,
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
    probed: atomic<u32>,
    over_median: atomic<u32>,
    over_tail: atomic<u32>,
    // A bit for each level of the contact grid that is in use.
    levels: atomic<u32>,
    round_wanted: atomic<u32>,
    // Counts of this trial.
    mergers: atomic<u32>,
    ghosts: atomic<u32>,
    events: atomic<u32>,
}

// In units of the accuracy asked. They leave room for the chance in a sample.
const MEDIAN_AIM = 0.7;
const TAIL_AIM = 5.5;
const FAR_MISS = 9.0;

const IDLE = 1u;
const NOT_FINITE = 2u;
const STEP_VANISHED = 4u;
const LOOP_CUT = 8u;
const KEYS_SHORT = 16u;
const CELLS_FULL = 32u;
const LISTS_FULL = 64u;
const ROUNDS_SHORT = 128u;
const MERGERS_FULL = 256u;
const CROWDED = 512u;
// Half the slots are ghosts.
const HAUNTED = 1024u;
