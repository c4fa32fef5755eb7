//! The small structs that host and device share, and the bits of their flags.

use crate::gpu::{Block, Gpu, constants, resources, shared_struct};
use crate::model::Result;
use serde::{Deserialize, Serialize};

shared_struct! {
    /// What a step never changes, in code units.
    #[derive(Serialize, Deserialize)]
    pub struct Params {
        /// The half squares of the softening at which the tree's classes part, in rising order.
        lower_class_edges: [f32; 4],
        upper_class_edges: [f32; 4],
        g: f32,
        /// Of all bodies or, if they have their own, the least among the massive ones.
        softening: f32,
        softening_squared: f32,
        /// Beyond this distance from the origin, differences of positions need their low parts.
        narrow_reach: f32,
        longest_step: f32,
        accuracy: f32,
        /// Where the clock's tolerance starts.
        tolerance: f32,
        /// A body counts towards the typical acceleration if the hash of its id is at most this.
        sampled_hashes: u32,
        /// The store is put in tree order once in this many steps, or never if it is zero.
        reorder_every: u32,
        /// No body from this slot on has mass.
        sources: u32,
        /// A substep with at most this many active bodies sums their forces directly, and builds no tree.
        few_targets: u32,
        /// The highest level of a first step.
        first_level: u32,
    }

    pub struct Goal {
        time: [f32; 2],
        steps: u32,
        /// The length of a trial that is not a whole step.
        partial_span: f32,
    }

    /// The state of a run apart from its bodies.
    #[derive(Serialize, Deserialize)]
    pub struct Clock {
        time: [f32; 2],
        /// The energy that the bodies of dropped slots had dissipated.
        dissipated: [f32; 2],
        /// With own steps: the ticks since all bodies started together, low word first. It may wrap.
        tick: [u32; 2],
        /// Forces on one body each, low word first.
        evaluations: [u32; 2],
        /// The latest goal that the next substep was found not to fit before.
        refused_time: [f32; 2],
        /// How much longer than usual a tick is, as a power of two.
        #[serde(default)]
        tick_doublings: u32,
        #[serde(skip)]
        unused: u32,
        /// The lowest level in use; and the highest level that is active in the next substep, with the count of its bodies.
        lowest_level: u32,
        due_level: u32,
        due: u32,
        /// The levels below this one hold `few_targets` bodies at most.
        few_levels: u32,
        /// The bodies that get a force in this trial.
        targets: u32,
        /// The steps that built an index.
        tree_steps: u32,
        /// The substeps that the index will have lasted at the next one, or zero if it cannot be kept.
        #[serde(default)]
        index_age: u32,
        /// A flag: the trial builds its index anew.
        #[serde(default)]
        rebuilds: u32,
        /// The lengths of the next step, of the last one, and of the trial.
        dt: f32,
        last_dt: f32,
        span: f32,
        /// The geometric mean over a sample of the massive bodies.
        typical_acceleration: f32,
        /// The slots in use, dead ones included.
        bodies: u32,
        dead_slots: u32,
        steps: u32,
        /// Collisions so far.
        events: u32,
        /// Flags: a trial has begun; it is to become the state; the store is then to be reordered.
        running: u32,
        accepted: u32,
        reordering: u32,
        /// A flag: a step of `dt` is known to pass the step criterion.
        validated: u32,
        /// The error allowed to one expansion, as a share of the force.
        tolerance: f32,
        /// The probes since the tolerance last changed, and how many missed each aim.
        probed: u32,
        over_median: u32,
        over_tail: u32,
    }

    /// What the threads of one trial tell each other and the host.
    pub struct Signals {
        /// Any bit here makes the remaining kernels do nothing.
        halt: u32,
        not_finite_slot: u32,
        not_finite_id: [u32; 2],
        /// The bits of the shortest step that a body allows.
        allowed: u32,
        log_acceleration_sum: i32,
        log_acceleration_count: u32,
        /// The lengths of the tree's two lists of work.
        target_groups: u32,
        wide_leaves: u32,
        probed: u32,
        over_median: u32,
        over_tail: u32,
        /// A bit for each level of the contact grid that is in use.
        grid_levels: u32,
        round_wanted: u32,
        mergers: u32,
        /// Bodies that merge into another.
        joiners: u32,
        events: u32,
        /// The length of the list of active bodies.
        listed: u32,
        /// Bodies that are active before their time.
        woken: u32,
        /// The most searches for bounces that a substep has needed since the host cleared this.
        rounds_needed: u32,
    }

    /// The arguments of the kernels that begin and end a trial.
    pub struct TrialArgs { purpose: u32, solver: u32 }
}

impl Clock {
    /// Whether a whole batch of probes has been judged, and has left the tree most of the tolerance that it tried.
    pub fn has_passed(&self, tried_tolerance: f32) -> bool {
        const PASSING_SHARE: f32 = 0.8;
        self.probed == 0 && self.tolerance > PASSING_SHARE * tried_tolerance
    }
}

/// The fields of [`Signals`] that each trial counts from zero.
pub const COUNTERS: [&str; 13] = [
    "log_acceleration_count",
    "target_groups",
    "wide_leaves",
    "probed",
    "over_median",
    "over_tail",
    "grid_levels",
    "round_wanted",
    "mergers",
    "joiners",
    "events",
    "listed",
    "woken",
];

/// Bits of [`Signals::halt`].
pub mod halt {
    crate::gpu::constants! {
        pub fn wgsl;
        /// The goal leaves no room for a step. It is the only bit that is not a fault.
        IDLE = 1;
        NOT_FINITE = 1 << 1;
        STEP_VANISHED = 1 << 2;
        LOOP_CUT = 1 << 3;
        KEYS_SHORT = 1 << 4;
        CELLS_FULL = 1 << 5;
        LISTS_FULL = 1 << 6;
        ROUNDS_SHORT = 1 << 7;
        MERGERS_FULL = 1 << 8;
        CROWDED = 1 << 9;
        /// Half the slots are dead.
        COMPACTION_DUE = 1 << 10;
        /// The kinds of `ContactLimit`.
        TOO_MANY_IMPACTS = 1 << 11;
        TOO_MANY_BOUNCES = 1 << 12;
        DEEP_OVERLAP = 1 << 13;
        /// Mergers would be lost unless the host fetched the collisions.
        EVENTS_FULL = 1 << 14;
        /// A body is too deep in another's potential for relativity's first order.
        PLUNGED = 1 << 15;
        STACK_FULL = 1 << 16;
        /// The lanes of a subgroup are not in the workgroup's order.
        ODD_SUBGROUPS = 1 << 17;
    }
}

constants! {
    pub fn wgsl;
    /// The purposes of a trial. A whole step:
    STEP = 0;
    /// A part of a step, which is looked at and dropped.
    PREVIEW = 1;
    /// A trial of no length, whose forces the state takes.
    FIRST_FORCES = 2;
    /// A part of a step that is kept, so that bodies can be edited at the goal's time.
    SYNCHRONIZE = 3;
    /// The field on the bodies of level 0, which the host reads. It moves none.
    FIELD = 4;
    /// The substeps that a trial's solver is for. The tree takes those with many targets, and a direct sum the others.
    FOR_ANY = 0;
    FOR_FEW = 1;
    FOR_MANY = 2;
    /// With the usual tick, a step on level k is 2^(k - UNIT_LEVEL) code units of time.
    UNIT_LEVEL = 52;
    HIGHEST_LEVEL = 62;
    /// It leaves 24 levels below the unit of time.
    MOST_TICK_DOUBLINGS = 28;
    /// The level is in these bits of its column.
    LEVEL_MASK = 63;
    /// Counts of `log_acceleration_sum` in a doubling.
    LOG_STEPS = 256;
    /// Slots for one thread of the step criterion, and for one workgroup of the totals.
    CRITERION_SLOTS = 8;
    TOTALS_SLOTS = 1024;
}

resources! {
    pub struct Blocks {
        params: Block<Params>,
        goal: Block<Goal>,
        clock: Block<Clock>,
        signals: Block<Signals>,
        /// Zero while the trial has keys to sort.
        sort_stop: Block<u32>,
    }
}

impl Blocks {
    pub fn new(gpu: &Gpu, params: Params, clock: Clock) -> Result<Self> {
        let params = Block::holding(gpu, params)?;
        let clock = Block::holding(gpu, clock)?;
        Ok(Self { params, clock, goal: Block::new(gpu)?, signals: Block::new(gpu)?, sort_stop: Block::new(gpu)? })
    }
}

/// What comes back after each submission.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Status {
    pub clock: Clock,
    pub signals: Signals,
}

impl Status {
    pub fn faults(&self) -> u32 {
        self.signals.halt & !halt::IDLE
    }
}

/// The value of a double-single number.
pub fn joined([high, low]: [f32; 2]) -> f64 {
    f64::from(high) + f64::from(low)
}

/// An id as the device holds it, low word first.
pub fn id_words(id: u64) -> [u32; 2] {
    [id as u32, (id >> 32) as u32]
}

pub fn id_of([low, high]: [u32; 2]) -> u64 {
    u64::from(low) | u64::from(high) << 32
}
