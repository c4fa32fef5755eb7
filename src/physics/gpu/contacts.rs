//! Contacts on the device: their buffers and their passes. `docs/contacts.md` has the model.

use super::CodeUnits;
use super::blocks::{Signals, halt};
use super::events::{self, Events};
use crate::gpu::{Array, Block, Gpu, Kernel, Pass, Resources, Scope, constants, resources, shared_struct};
use crate::model::{Collisions, MAX_OBSTACLES, Obstacle, Result, Shape};
use crate::physics::{CONTACT_RULE, Contacts, Method};
use glam::DVec3;
use minijinja::context;

/// Costs for each body, in pair interactions.
const STREAM_WORK: usize = 80;
const SEARCH_WORK: usize = 600;
/// At first there is room for one merger among this many bodies, and some more. It grows by a factor when it is full.
const BODIES_A_MERGER: usize = 64;
const SPARE_MERGERS: usize = 64;
const MERGER_GROWTH: usize = 4;
/// A contact's key keeps at least this many bits for a slot, so that its time fits an f32's digits.
const LEAST_SLOT_BITS: u32 = 10;
/// The cost of a dispatch itself.
const DISPATCH_WORK: usize = 20_000;

constants! {
    fn wgsl;
    /// The length of a row of `mergers`.
    MERGER_WORDS = 24;
    /// Slots for each thread that goes through the mergers.
    LIST_SHARE = 32;
}

shared_struct! {
    pub struct Surroundings {
        gravity: [f32; 3],
        drag: f32,
        restitution: f32,
        typical_radius: f32,
        typical_speed: f32,
        obstacles: u32,
        substeps: u32,
        /// The low bits of a contact's key, which hold a slot.
        slot_bits: u32,
        merger_room: u32,
        /// The step at which the bodies were last edited.
        edited_at: u32,
        /// The most collisions that may wait for the host, and how many it had fetched when this was written.
        event_room: u32,
        events_fetched: u32,
        unused: [u32; 2],
    }

    /// The columns of the same names, for the trial.
    pub struct Bulk { mass_low: f32, radius: f32, radius_low: f32, dissipated: f32 }


    struct RoundArgs { substep: u32, round: u32, can_add_rounds: u32, rounds: u32 }
}

resources! {
    struct Fixed {
        surroundings: Block<Surroundings>,
        obstacles: Block<[[f32; 4]; 3 * MAX_OBSTACLES]>,
    }

    struct Trial {
        trial_position: Array<[f32; 4]>,
        trial_position_low: Array<[u32; 2]>,
        /// Of a body that has flown, short of the closing kick.
        trial_velocity: Array<[u32; 4]>,
        trial_bulk: Array<Bulk>,
        paths: Array<[f32; 4]>,
    }

    struct Search {
        /// The first body in each bucket of the grid.
        buckets: Array<u32>,
        /// Each body's earliest contact, or with mergers the body that it joins.
        earliest: Array<u32>,
        supports: Array<u32>,
        /// A bit for each hash of the grid that is in use.
        occupancy: Array<u32>,
        /// The row of `mergers` that each survivor has.
        merger_rows: Array<u32>,
        mergers: Array<u32>,
        /// The bodies that merge into another. An alias of `buckets`, once the search is over.
        joiners: Array<u32>,
        /// The body that each of those ends up in. An alias of `occupancy`, likewise.
        survivors: Array<u32>,
    }
}

pub struct ContactSolver {
    setup: Contacts,
    /// Whether the bodies are predicted and not flown, so that a merger has to wake its survivor.
    wakes: bool,
    units: CodeUnits,
    /// Searches in each substep, and room for mergers in a step. Both grow, and no result depends on them.
    rounds: u32,
    /// The step at which the searches were last counted.
    rounds_counted_at: u64,
    merger_room: usize,
    pub edited_at: u32,
    pub events: Events,
    fixed: Fixed,
    trial: Trial,
    search: Search,
}

fn obstacle_vectors(obstacle: &Obstacle, units: &CodeUnits) -> [[f32; 4]; 3] {
    let (first, second, is_box) = match obstacle.shape {
        Shape::Wall { point, normal } => (units.position(point), normal, 0.0),
        Shape::Box { min, max } => (units.position(min), units.position(max), 1.0),
    };
    let surface = DVec3::new(obstacle.restitution, obstacle.friction, is_box);
    [first, second, surface].map(|vector| vector.extend(0.0).as_vec4().to_array())
}

impl Trial {
    fn new(gpu: &Gpu, capacity: usize) -> Result<Self> {
        let [trial_position, velocity, paths] = Array::packed(gpu, [capacity, capacity, 4 * capacity])?;
        Ok(Self {
            trial_position,
            trial_velocity: velocity.alias(),
            trial_position_low: Array::new(gpu, capacity)?,
            trial_bulk: Array::new(gpu, capacity)?,
            paths,
        })
    }
}

impl Search {
    fn new(gpu: &Gpu, collisions: Collisions, capacity: usize, merger_room: usize) -> Result<Self> {
        let when = |wanted: Collisions| usize::from(collisions == wanted);
        let bouncing = when(Collisions::Bounce) * capacity;
        let merging = when(Collisions::Merge) * capacity;
        let either = bouncing + merging;
        let rows = when(Collisions::Merge) * merger_room * MERGER_WORDS as usize;
        let [buckets, earliest, supports, occupancy, merger_rows, mergers] =
            Array::packed(gpu, [2 * either, either, 6 * bouncing, merging, merging, rows])?;
        let joiners = buckets.alias();
        let survivors = occupancy.alias();
        Ok(Self { buckets, earliest, supports, occupancy, merger_rows, mergers, joiners, survivors })
    }
}

impl ContactSolver {
    pub const BYTES_EACH: u64 = 160;

    /// `None` if the method has no contacts. `past_events` is the clock's count of collisions.
    pub fn new(
        gpu: &Gpu,
        method: &Method,
        units: CodeUnits,
        capacity: usize,
        past_events: u32,
    ) -> Result<Option<Self>> {
        let Some(setup) = &method.contacts else { return Ok(None) };
        let mut obstacles = [[0.0; 4]; 3 * MAX_OBSTACLES];
        let vectors = setup.world.obstacles.iter().flat_map(|each| obstacle_vectors(each, &units));
        obstacles.iter_mut().zip(vectors).for_each(|(stored, vector)| *stored = vector);
        let merger_room = capacity / BODIES_A_MERGER + SPARE_MERGERS;
        Ok(Some(Self {
            setup: setup.clone(),
            wakes: method.own_steps || method.uses_jerk(),
            units,
            rounds: 1,
            rounds_counted_at: 0,
            edited_at: 0,
            merger_room,
            events: Events::new(gpu, units, past_events)?,
            fixed: Fixed { surroundings: Block::new(gpu)?, obstacles: Block::holding(gpu, obstacles)? },
            trial: Trial::new(gpu, capacity)?,
            search: Search::new(gpu, setup.collisions, capacity, merger_room)?,
        }))
    }

    /// The most bodies that one trial can wake.
    pub fn most_woken(&self) -> usize {
        self.merger_room
    }

    pub fn set_capacity(&mut self, gpu: &Gpu, capacity: usize) -> Result<()> {
        (self.trial, self.search) =
            (Trial::new(gpu, capacity)?, Search::new(gpu, self.setup.collisions, capacity, self.merger_room)?);
        Ok(())
    }

    pub fn grow(&mut self, gpu: &Gpu, faults: u32) -> Result<()> {
        if faults & halt::ROUNDS_SHORT != 0 {
            self.rounds = (self.rounds + self.rounds.div_ceil(2)).min(self.setup.most_rounds());
        } else {
            self.merger_room *= MERGER_GROWTH;
        }
        // A trial that stopped may have left sums behind.
        self.search = Search::new(gpu, self.setup.collisions, self.trial.trial_position.len(), self.merger_room)?;
        Ok(())
    }

    /// A search that no body needs still costs its dispatches, which are most of a small step on a card.
    /// Every so many steps, this drops those that were not needed. It says whether the passes have changed.
    pub fn shed_rounds(&mut self, gpu: &Gpu, signals: &Block<Signals>, needed: u32, steps: u64) -> bool {
        const STEPS_APART: u64 = 64;
        if self.rounds == 1 || steps < self.rounds_counted_at + STEPS_APART {
            return false;
        }
        self.rounds_counted_at = steps;
        signals.words().write(gpu, std::mem::offset_of!(Signals, rounds_needed) / 4, &[0]);
        let before = self.rounds;
        self.rounds = needed.clamp(1, before);
        self.rounds < before
    }

    pub fn bytes(&self) -> u64 {
        let aliases = self.search.joiners.bytes() + self.search.survivors.bytes();
        self.fixed.bytes() + self.events.ring.bytes() + self.trial.bytes() + self.search.bytes() - aliases
    }

    pub fn add_to(&self, scope: &Scope) -> Scope {
        let Contacts { collisions, softness, flights, slack, .. } = self.setup;
        let merge = collisions == Collisions::Merge;
        let bounce = collisions == Collisions::Bounce;
        let deepest_overlap = self.setup.deepest_overlap;
        let values = context! {
            contacts => true, contact => CONTACT_RULE, wakes => self.wakes,
            deepest_overlap, flights, slack, merge, bounce, softness,
        };
        let scope = scope.with(&self.fixed).with(&self.events.ring).with(&self.trial).with(&self.search);
        scope.with_values(values).declaring(&[wgsl(), events::wgsl()].concat())
    }

    fn write_surroundings(&self, gpu: &Gpu, bodies: usize) {
        let setup = &self.setup;
        let units = &self.units;
        let block = Surroundings {
            gravity: (setup.world.uniform_gravity / units.acceleration()).as_vec3().into(),
            drag: (setup.world.drag * units.time) as f32,
            restitution: setup.restitution as f32,
            typical_radius: (setup.typical_radius / units.length) as f32,
            typical_speed: (setup.typical_speed / units.speed()) as f32,
            obstacles: setup.world.obstacles.len() as u32,
            substeps: setup.substeps,
            slot_bits: (bodies.max(1).ilog2() + 1).max(LEAST_SLOT_BITS),
            merger_room: self.merger_room as u32,
            edited_at: self.edited_at,
            event_room: self.events.room() as u32,
            events_fetched: self.events.fetched,
            unused: [0; 2],
        };
        self.fixed.surroundings.write(gpu, block);
    }

    /// In place of the drift: they leave each body's trial position and velocity.
    pub fn passes(&self, scope: &Scope, bodies: usize) -> Result<Vec<Pass>> {
        self.write_surroundings(scope.gpu(), bodies);
        let planner = Planner { scope: scope.with_values(context! { later_round => false }), bodies };
        let mut passes = match self.wakes {
            true => vec![planner.stream("physics/contacts/predict")?],
            false => vec![planner.stream("physics/contacts/load")?, planner.stream("physics/contacts/launch")?],
        };
        if self.setup.collisions == Collisions::Bounce {
            passes.extend(self.bouncing(&planner)?);
        } else if !self.wakes {
            passes.push(planner.stream("physics/contacts/land")?);
        }
        if self.setup.merges() {
            passes.extend(merging(&planner)?);
        }
        if self.wakes {
            passes.push(scope.kernel("physics/step/count_woken")?.over(1, ()));
        }
        Ok(passes.into_iter().map(|pass| pass.in_stage("contacts")).collect())
    }

    fn bouncing(&self, planner: &Planner) -> Result<Vec<Pass>> {
        let scope = &planner.scope;
        let insert = scope.kernel("physics/contacts/insert")?;
        let first_search = scope.kernel("physics/contacts/bounce_search")?;
        let later_search =
            scope.with_values(context! { later_round => true }).kernel("physics/contacts/bounce_search")?;
        let resolve = scope.kernel("physics/contacts/bounce_resolve")?;
        let land = scope.kernel("physics/contacts/land")?;
        let can_add_rounds = (self.rounds < self.setup.most_rounds()).into();
        let mut passes = Vec::new();
        for substep in 0..self.setup.substeps {
            let args = |round: u32| RoundArgs { substep, round, can_add_rounds, rounds: self.rounds };
            for round in 0..self.rounds {
                let search = if round == 0 { &first_search } else { &later_search };
                passes.push(planner.over_all(&insert, args(round), STREAM_WORK));
                passes.push(planner.over_all(search, args(round), SEARCH_WORK));
                passes.push(planner.over_all(&resolve, args(round), STREAM_WORK));
            }
            passes.push(planner.over_all(&land, args(self.rounds), STREAM_WORK));
        }
        Ok(passes)
    }
}

fn merging(planner: &Planner) -> Result<[Pass; 6]> {
    let search = planner.scope.kernel("physics/contacts/merge_search")?;
    Ok([
        planner.stream("physics/contacts/insert")?,
        planner.over_all(&search, RoundArgs::default(), SEARCH_WORK),
        planner.stream("physics/contacts/merge_root")?,
        planner.over_mergers("physics/contacts/merge_scale")?,
        planner.over_mergers("physics/contacts/merge_add")?,
        planner.over_mergers("physics/contacts/merge_apply")?,
    ])
}

/// Makes the passes for so many bodies.
struct Planner {
    scope: Scope,
    bodies: usize,
}

impl Planner {
    fn over_all(&self, kernel: &Kernel<RoundArgs>, args: RoundArgs, work: usize) -> Pass {
        kernel.over(self.bodies, args).costing(DISPATCH_WORK / self.bodies.max(1) + work, self.bodies)
    }

    fn stream(&self, name: &'static str) -> Result<Pass> {
        Ok(self.over_all(&self.scope.kernel(name)?, RoundArgs::default(), STREAM_WORK))
    }

    /// It shares a submission with the pass before it, so no row of the mergers is left half used.
    fn over_mergers(&self, name: &'static str) -> Result<Pass> {
        Ok(self.scope.kernel(name)?.over(self.bodies / LIST_SHARE as usize + 1, RoundArgs::default()))
    }
}
