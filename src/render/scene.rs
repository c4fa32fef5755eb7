//! The bodies on the device, with all that the renderer knows of them that a step does not change.

use super::blocks::{self, OCCLUDERS};
use super::looks::{Look, LookRun, Looks};
use super::shot::RAMP;
use super::{Colouring, Shot};
use crate::gpu::{Array, Gpu, Scope, resources, shared_struct};
use crate::model::{BodyId, Obstacle, Result, Shape, Skin, State, Units};
use crate::physics::gpu::{BodyView, CodeUnits};
use glam::DVec3;
use minijinja::context;
use std::sync::Mutex;
const MOST_SPHERES: usize = 1 << 20;
const MOST_NOTABLE: usize = 1024;
const MOST_LABELS: usize = 64;
/// From this many bodies, one is too faint to need its light shared between pixels.
const DENSE: usize = 300_000;

shared_struct! {
    /// A wall's point and normal, or a box's corners.
    struct Outline { first: [f32; 3], is_box: u32, second: [f32; 3], restitution: f32 }
}

resources! {
    struct Buffers {
        obstacles: Array<Outline>,
        looks: Array<Look>,
        /// `None` if they fit in the frame's block.
        look_runs: Option<Array<LookRun>>,
    }
}

pub struct RenderScene {
    pub view: BodyView,
    pub units: Units,
    /// The heaviest named bodies, heaviest first.
    pub labels: Vec<(BodyId, String)>,
    #[cfg(feature = "window")]
    pub has_dark_matter: bool,
    #[cfg(feature = "window")]
    pub total_mass: f64,
    /// Bodies drawn as spheres, heaviest first.
    pub notable: Vec<BodyId>,
    pub(super) turn: Mutex<()>,
    pub(super) has_crowd: bool,
    /// Whether each body's light goes to one pixel, and not four.
    pub(super) dense: bool,
    /// The view, with the looks and the obstacles.
    pub(super) scope: Scope,
    /// The Julian date of time zero.
    pub epoch: Option<f64>,
    /// When the looks were settled.
    time: f64,
    sun: Option<BodyId>,
    pub(super) lens: Option<BodyId>,
    pub(super) has_rings: bool,
    pub(super) has_discs: bool,
    occluders: [Option<BodyId>; OCCLUDERS as usize],
    pub(super) sphere_room: usize,
    /// The parts of a frame's block that follow from the bodies.
    constants: blocks::Frame,
}

impl RenderScene {
    /// `state` names and colours the bodies in `view`.
    pub fn new(gpu: &Gpu, view: &BodyView, state: &State) -> Result<Self> {
        let bodies = &state.bodies;
        let mut looks = Looks::new(state, view.units.mass);
        let obstacles: Vec<Outline> = state.world.obstacles.iter().map(|each| outline(each, &view.units)).collect();
        let runs_fit = looks.runs.len() <= 4 && bodies.next_id() <= u64::from(u32::MAX);
        let buffers = Buffers {
            obstacles: Array::holding(gpu, &obstacles)?,
            looks: Array::holding(gpu, &looks.rows)?,
            look_runs: (!runs_fit).then(|| Array::holding(gpu, &looks.runs)).transpose()?,
        };
        let first_runs =
            [0, 1, 2, 3].map(|rank| looks.runs.get(rank).or(looks.runs.last()).copied().unwrap_or_default());
        let ramp = RAMP.map(|colour| colour.linear());

        looks.spheres.sort_by(|a, b| bodies.radius[b.0].total_cmp(&bodies.radius[a.0]));
        let occluder = |rank: usize| looks.spheres.get(rank).filter(|(slot, _)| bodies.radius[*slot] > 0.0);
        let occluders = std::array::from_fn(|rank| occluder(rank).map(|&(slot, _)| bodies.id[slot]));
        let has_occluders = occluder(0).is_some();
        looks.spheres.sort_by(|a, b| bodies.mass[b.0].total_cmp(&bodies.mass[a.0]));
        let sun = looks.spheres.iter().find(|(_, skin)| *skin == Skin::Star);
        let lens = looks.spheres.iter().find(|&&(slot, skin)| skin == Skin::BlackHole && bodies.radius[slot] > 0.0);
        let has_discs = looks.lit > 0 && looks.rows.iter().any(|row| row.is_disc != 0);
        let shape = context! { ramp, has_discs, has_lens => lens.is_some(), has_heat => looks.rows.iter().any(|row| row.kelvin > 0.0) };
        let named = looks.spheres.iter().map(|&(slot, _)| (bodies.id[slot], bodies.name(slot).to_owned()));

        let sphere_room = if view.has_radii { view.slots } else { looks.spheres.len() }.min(MOST_SPHERES);
        let constants = blocks::Frame {
            run_ids: first_runs.map(|run| run.first_id[0]),
            run_rows: first_runs.map(|run| run.row),
            look_runs: looks.runs.len().max(1) as u32,
            has_occluders: has_occluders.into(),
            // Rings and dust span less brightness than stars do.
            knee: if has_occluders { 0.13 } else { 0.035 },
            // All the light, magnified by nearness, fits in one pixel.
            light_unit: (f64::from(u32::MAX) / (12.0 * view.slots as f64)).min(4096.0) as f32,
            sparkle: (0.5 * (3000.0 / looks.lit.max(1) as f32).powf(0.42)).clamp(0.08, 0.7),
            slots: view.slots as u32,
            sphere_room: sphere_room as u32,
            obstacles: obstacles.len() as u32,
            planar: state.world.planar.into(),
            ..Default::default()
        };
        Ok(Self {
            view: view.clone(),
            scope: view.scope.with(&buffers).with_values(shape).declaring(&blocks::wgsl()),
            sun: sun.map(|&(slot, _)| bodies.id[slot]),
            lens: lens.map(|&(slot, _)| bodies.id[slot]),
            has_rings: looks.spheres.iter().any(|(_, skin)| *skin == Skin::Ringed),
            has_discs,
            epoch: state.presentation.epoch,
            time: state.time,
            occluders,
            units: state.units(),
            labels: named.filter(|(_, name)| !name.is_empty()).take(MOST_LABELS).collect(),
            #[cfg(feature = "window")]
            has_dark_matter: bodies.groups.iter().any(|group| group.dark),
            #[cfg(feature = "window")]
            total_mass: bodies.total_mass(),
            notable: looks.spheres.iter().take(MOST_NOTABLE).map(|&(slot, _)| bodies.id[slot]).collect(),
            dense: looks.lit >= DENSE,
            turn: Mutex::default(),
            has_crowd: looks.spheres.len() < bodies.len(),
            sphere_room,
            constants,
        })
    }

    pub(super) fn has_obstacles(&self) -> bool {
        self.constants.obstacles > 0
    }

    /// The bodies that every frame locates, in the order of their ranks.
    pub(super) fn landmarks(&self, followed: Option<BodyId>) -> Vec<Option<BodyId>> {
        [followed, self.sun, self.lens].into_iter().chain(self.occluders).collect()
    }

    /// A block that says only when the bodies are wanted.
    pub(super) fn block_at(&self, time: f64) -> blocks::Frame {
        // Among obstacles, a body carried on from its last step would be drawn inside what it is about to hit.
        blocks::Frame { time: if self.has_obstacles() { [-1e30, 0.0] } else { self.view.time(time) }, ..self.constants }
    }

    pub(super) fn block(&self, shot: &Shot) -> blocks::Frame {
        let frame = &self.view.units;
        let camera = &shot.camera;
        let target = if shot.follow.is_some() { camera.target / frame.length } else { frame.position(camera.target) };
        let vector = |value: DVec3| value.extend(0.0).as_vec4().to_array();
        let [right, up, back] = camera.axes().map(vector);
        let unit = match shot.style.colouring {
            Colouring::Group | Colouring::Mass => frame.mass,
            Colouring::Speed => frame.speed(),
            Colouring::Acceleration => frame.acceleration(),
        };
        blocks::Frame {
            right,
            up,
            back,
            target_high: vector(target),
            target_low: vector(target - target.as_vec3().as_dvec3()),
            size: shot.size.as_vec2().to_array(),
            middle: shot.middle().as_vec2().to_array(),
            age: (shot.time - self.time).max(0.0) as f32,
            shades_discs: (shot.style.colouring == Colouring::Group && !shot.style.dark_matter).into(),
            range: shot.range.map(|value| (value / unit).log2() as f32),
            focal: shot.focal() as f32,
            inverse_distance: (frame.length / camera.distance) as f32,
            point: shot.point,
            adapt: shot.adapt,
            brightness: (shot.camera.exposure + shot.style.exposure).clamp(-20.0, 20.0).exp2() as f32,
            colouring: shot.style.colouring as u32,
            dark_matter: shot.style.dark_matter.into(),
            ..self.block_at(shot.time)
        }
    }
}

fn outline(obstacle: &Obstacle, units: &CodeUnits) -> Outline {
    let (first, second, is_box) = match obstacle.shape {
        Shape::Wall { point, normal } => (units.position(point), normal, 0),
        Shape::Box { min, max } => (units.position(min), units.position(max), 1),
    };
    Outline {
        first: first.as_vec3().into(),
        is_box,
        second: second.as_vec3().into(),
        restitution: obstacle.restitution as f32,
    }
}
