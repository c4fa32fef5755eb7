//! Contacts on the device: their buffers, their passes, and the collisions that come back.

use super::blocks::halt;
use super::{CodeUnits, Resident, split};
use crate::gpu::{Bindings, Gpu, Kernel, Pass, Storage, shared_block};
use crate::model::{Bodies, Collision, Collisions, Error, Impact, MAX_OBSTACLES, Obstacle, Result, Shape};
use crate::physics::{CONTACT_RULE, Contacts, KEPT_COLLISIONS};
use glam::{DVec3, UVec4, Vec2, Vec4};
use minijinja::{Value, context};

/// As in `merger.wgsl`.
const MERGER_WORDS: usize = 24;
/// Costs for each body, in pair interactions.
const STREAM_WORK: f64 = 80.0;
const SEARCH_WORK: f64 = 600.0;

shared_block! {
    pub struct Surroundings {
        gravity: [f32; 4],
        drag: f32,
        restitution: f32,
        typical_radius: f32,
        typical_speed: f32,
        obstacles: u32,
        substeps: u32,
        /// The low bits of a claim, which hold a slot.
        slot_bits: u32,
        merger_room: u32,
    }
}

pub struct ContactSolver {
    pub setup: Contacts,
    frame: CodeUnits,
    bodies: usize,
    /// Searches in each substep, and room for mergers in a step. Both grow, and no result depends on them.
    rounds: u32,
    merger_room: usize,
    /// `ledger` and `material` are part of the state, and the rest is scratch.
    pub buffers: Bindings,
}

/// What rounding dropped from the mass and the radius, the energy spent, and the radius.
pub fn ledger(bodies: &Bodies, frame: &CodeUnits) -> Vec<Vec4> {
    let row = |(mass, radius): (&f64, &f64)| {
        let ([_, mass_low], [radius, radius_low]) = (split(mass / frame.mass), split(radius / frame.length));
        Vec4::new(mass_low, radius_low, 0.0, radius)
    };
    bodies.mass.iter().zip(&bodies.radius).map(row).collect()
}

/// Each body's own drag and restitution. Negative where it has none.
pub fn materials(bodies: &Bodies, frame: &CodeUnits) -> Vec<Vec2> {
    let own = (0..bodies.len()).map(|slot| bodies.material(slot).or_negative());
    own.map(|[drag, restitution]| Vec2::new((drag * frame.time) as f32, restitution as f32)).collect()
}

fn obstacle_vectors(obstacle: &Obstacle, frame: &CodeUnits) -> [Vec4; 3] {
    let (first, second, is_box) = match obstacle.shape {
        Shape::Wall { point, normal } => (frame.place(point), normal, 0.0),
        Shape::Box { min, max } => (frame.place(min), frame.place(max), 1.0),
    };
    let surface = DVec3::new(obstacle.restitution, obstacle.friction, is_box);
    [first, second, surface].map(|vector| vector.extend(0.0).as_vec4())
}

impl ContactSolver {
    pub const BYTES_EACH: u64 = 160;

    pub fn new(gpu: &Gpu, setup: &Contacts, frame: CodeUnits, bodies: usize) -> Result<Self> {
        let obstacles = Storage::new::<[Vec4; 3]>(gpu, MAX_OBSTACLES)?;
        obstacles.write(
            gpu,
            0,
            &setup.world.obstacles.iter().map(|each| obstacle_vectors(each, &frame)).collect::<Vec<_>>(),
        );
        let buffers = Bindings::from([
            ("ledger", Storage::new::<Vec4>(gpu, bodies)?),
            ("material", Storage::new::<Vec2>(gpu, bodies)?),
            ("trial_ledger", Storage::new::<Vec4>(gpu, bodies)?),
            ("carried", Storage::new::<UVec4>(gpu, bodies)?),
            ("paths", Storage::new::<[Vec4; 4]>(gpu, bodies)?),
            ("events", Storage::new::<[UVec4; 2]>(gpu, 2 * KEPT_COLLISIONS)?),
            ("surroundings", Storage::new::<Surroundings>(gpu, 1)?),
            ("obstacles", obstacles),
        ]);
        let mut solver =
            Self { setup: setup.clone(), frame, bodies, rounds: 1, merger_room: bodies / 64 + 64, buffers };
        solver.allocate(gpu).map(|()| solver)
    }

    fn allocate(&mut self, gpu: &Gpu) -> Result<()> {
        let (setup, frame) = (&self.setup, &self.frame);
        let words = match setup.collisions {
            Collisions::None => 0,
            Collisions::Merge => 5 * self.bodies + MERGER_WORDS * self.merger_room,
            Collisions::Bounce => 9 * self.bodies,
        };
        if words > u32::MAX as usize {
            return Err(Error::DeviceFull);
        }
        self.buffers.insert("scratch", Storage::new::<u32>(gpu, words)?);
        let block = Surroundings {
            gravity: (setup.world.uniform_gravity / frame.acceleration()).extend(0.0).as_vec4().into(),
            drag: (setup.world.drag * frame.time) as f32,
            restitution: setup.restitution as f32,
            typical_radius: (setup.typical_radius / frame.length) as f32,
            typical_speed: (setup.typical_speed / frame.speed()) as f32,
            obstacles: setup.world.obstacles.len() as u32,
            substeps: setup.substeps,
            slot_bits: (self.bodies.ilog2() + 1).max(10),
            merger_room: self.merger_room as u32,
        };
        self.buffers["surroundings"].write(gpu, 0, &[block]);
        Ok(())
    }

    pub fn grow(&mut self, gpu: &Gpu, faults: u32) -> Result<()> {
        if faults & halt::ROUNDS_SHORT != 0 {
            self.rounds = (2 * self.rounds).min(self.setup.most_rounds());
            return Ok(());
        }
        self.merger_room *= 4;
        self.allocate(gpu)
    }

    pub fn context(&self) -> Value {
        let (merge, bounce) = (self.setup.collisions == Collisions::Merge, self.setup.collisions == Collisions::Bounce);
        let (softness, surroundings_block) = (self.setup.softness, Surroundings::wgsl());
        context! { contacts => true, contact => CONTACT_RULE, flights => self.setup.flights, slack => self.setup.slack, merge, bounce, softness, surroundings_block, kept => KEPT_COLLISIONS }
    }

    /// In place of the drift: they leave each body's trial place, and its velocity short of the closing kick.
    pub fn passes(&self, gpu: &Gpu, buffers: &Bindings, rules: &Value) -> Result<Vec<Pass>> {
        let pass = |name: &'static str, work: f64, later_round: bool| -> Result<Pass> {
            let kernel = Kernel::new(gpu, name, buffers, context! { later_round, ..rules.clone() })?;
            Ok(kernel.over(self.bodies).costing(2e4 + work * self.bodies as f64).in_stage("contacts"))
        };
        let stream = |name: &'static str| pass(name, STREAM_WORK, false);
        // As `list_stride` in `merger.wgsl`. With no cost they share a submission, so no row is left half used.
        let listed =
            |name: &'static str| stream(name).map(|pass| pass.kernel.over(self.bodies / 32 + 1).in_stage(pass.stage));
        let mut passes = vec![stream("physics/contacts/load")?, stream("physics/contacts/launch")?];
        let land = stream("physics/contacts/land")?;
        match self.setup.collisions {
            Collisions::None => passes.push(land),
            Collisions::Merge => passes.extend([
                land,
                stream("physics/contacts/insert")?,
                pass("physics/contacts/merge_search", SEARCH_WORK, false)?,
                stream("physics/contacts/merge_root")?,
                listed("physics/contacts/merge_scale")?,
                listed("physics/contacts/merge_add")?,
                listed("physics/contacts/merge_apply")?,
            ]),
            Collisions::Bounce => {
                let (insert, resolve) =
                    (stream("physics/contacts/insert")?, stream("physics/contacts/bounce_resolve")?);
                let search = |later_round| pass("physics/contacts/bounce_search", SEARCH_WORK, later_round);
                let searches = [search(false)?, search(true)?];
                let can_grow = self.rounds < self.setup.most_rounds();
                for substep in 0..self.setup.substeps {
                    let each = |round: u32| {
                        [&insert, &searches[round.min(1) as usize], &resolve]
                            .map(|pass| pass.clone().with([substep, round, 0]))
                    };
                    passes.extend((0..self.rounds).flat_map(each));
                    passes.push(land.clone().with([substep, self.rounds, can_grow.into()]));
                }
            }
        }
        Ok(passes)
    }

    /// Those numbered from `first` up to `end`, or the latest of them. Waits for the device.
    pub fn collisions(&self, gpu: &Gpu, resident: &Resident, first: u32, end: u32) -> Result<Vec<Collision>> {
        let (count, ring) = ((end.wrapping_sub(first) as usize).min(KEPT_COLLISIONS), 2 * KEPT_COLLISIONS);
        let start = end.wrapping_sub(count as u32) as usize % ring;
        let mut rows: Vec<[UVec4; 2]> = self.buffers["events"].read(gpu, start, count.min(ring - start))?;
        rows.extend(self.buffers["events"].read::<[UVec4; 2]>(gpu, 0, count - rows.len())?);
        let (frame, number) = (&self.frame, |bits: u32| f64::from(f32::from_bits(bits)));
        let collision = |[first, second]: [UVec4; 2]| {
            let (body, other) = (*resident.id.get(second.x as usize)?, (second.y >> 2) as usize);
            Some(Collision {
                time: frame.epoch + number(second.z) * frame.time,
                body,
                impact: match second.y & 3 {
                    0 => Impact::Obstacle(other),
                    1 => Impact::BouncedOff(*resident.id.get(other)?),
                    _ => Impact::MergedInto(*resident.id.get(other)?),
                },
                place: frame.origin + DVec3::new(number(first.x), number(first.y), number(first.z)) * frame.length,
                speed: number(first.w) * frame.speed(),
                radius: number(second.w) * frame.length,
            })
        };
        Ok(rows.into_iter().filter_map(collision).collect())
    }
}
