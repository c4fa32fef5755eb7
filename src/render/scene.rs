//! The bodies on the device, with all that the renderer knows of them that a step does not change.

use super::blocks::{self, NONE};
use super::looks::Looks;
use super::{Colouring, Shot};
use crate::gpu::{Bindings, Gpu, Storage};
use crate::model::{BodyId, Obstacle, Result, Shape, Skin, State, Units};
use crate::physics::gpu::{Resident, split};
use glam::{DVec3, Vec4};
use std::ops::Range;
use std::sync::Mutex;

/// As in `splat.wgsl`.
const SPLAT_WIDTH: usize = 256;
const MOST_SPHERES: usize = 1 << 20;
const MOST_NOTABLE: usize = 1024;
const MOST_LABELS: usize = 64;
/// From this many bodies, one is too faint to need its light shared between pixels.
const DENSE: usize = 300_000;

pub struct RenderScene {
    pub resident: Resident,
    pub units: Units,
    /// The heaviest named bodies, heaviest first.
    pub labels: Vec<(BodyId, String)>,
    pub has_dark_matter: bool,
    pub planar: bool,
    pub total_mass: f64,
    /// Bodies drawn as spheres, heaviest first.
    pub notable: Vec<BodyId>,
    pub(super) turn: Mutex<()>,
    pub(super) has_crowd: bool,
    /// Whether each body's light goes to one pixel, and not four.
    pub(super) dense: bool,
    /// Runs of the splat's workgroups that hold all but dark matter.
    pub(super) shining: Vec<Range<u32>>,
    pub(super) buffers: Bindings,
    pub(super) sphere_room: usize,
    /// The parts of a frame's block that follow from the bodies.
    constants: blocks::Frame,
}

impl RenderScene {
    /// `state` names and colours the bodies that `resident` holds.
    pub fn new(gpu: &Gpu, resident: &Resident, state: &State) -> Result<Self> {
        let (bodies, frame) = (&state.bodies, &resident.frame);
        let mut looks = Looks::new(state, &resident.id, frame.mass);
        let sized = bodies.radius.iter().any(|&radius| radius > 0.0) || resident.buffers.contains_key("radius");
        let mut buffers = resident.buffers.clone();
        if !buffers.contains_key("radius") {
            let radii = bodies.radius.iter().filter(|_| sized).map(|radius| (radius / frame.length) as f32);
            buffers.insert("radius", Storage::holding(gpu, &radii.collect::<Vec<f32>>())?);
        }
        let obstacles: Vec<[Vec4; 2]> = state.world.obstacles.iter().map(|each| outline(each, resident)).collect();
        buffers.insert("obstacles", Storage::holding(gpu, &obstacles)?);
        buffers.insert("style", Storage::holding(gpu, &looks.styles)?);
        buffers.insert("looks", Storage::holding(gpu, &looks.rows)?);

        let on_device = |slot: usize| resident.slot(bodies.id[slot]).map_or(NONE, |slot| slot as u32);
        looks.spheres.sort_by(|a, b| bodies.radius[b.0].total_cmp(&bodies.radius[a.0]));
        let occluder = |rank: usize| looks.spheres.get(rank).filter(|(slot, _)| bodies.radius[*slot] > 0.0);
        let occluders = [0, 1, 2, 3].map(|rank| occluder(rank).map_or(NONE, |&(slot, _)| on_device(slot)));
        looks.spheres.sort_by(|a, b| bodies.mass[b.0].total_cmp(&bodies.mass[a.0]));
        let sun = looks.spheres.iter().find(|(_, skin)| *skin == Skin::Star);
        let named = looks.spheres.iter().map(|&(slot, _)| (bodies.id[slot], bodies.name(slot).to_owned()));

        let sphere_room = if sized { resident.count } else { looks.spheres.len() }.min(MOST_SPHERES);
        let constants = blocks::Frame {
            occluders,
            // Rings and dust span less brightness than stars do.
            knee: if occluders[0] == NONE { 0.035 } else { 0.13 },
            sun: sun.map_or(NONE, |&(slot, _)| on_device(slot)),
            // All the light, magnified by nearness, fits in one pixel.
            light_unit: (f64::from(u32::MAX) / (12.0 * resident.count as f64)).min(4096.0) as f32,
            sparkle: (0.5 * (3000.0 / looks.lit.max(1) as f32).powf(0.42)).clamp(0.08, 0.7),
            // A body carried on from its last step would be drawn inside what it is about to hit.
            lead: obstacles.is_empty().into(),
            bodies: resident.count as u32,
            last_radius: if sized { resident.count.saturating_sub(1) as u32 } else { 0 },
            sphere_room: sphere_room as u32,
            obstacles: obstacles.len() as u32,
            planar: state.world.planar.into(),
            ..Default::default()
        };
        Ok(Self {
            resident: resident.clone(),
            units: state.units(),
            labels: named.filter(|(_, name)| !name.is_empty()).take(MOST_LABELS).collect(),
            has_dark_matter: bodies.groups.iter().any(|group| group.dark),
            planar: state.world.planar,
            total_mass: bodies.total_mass(),
            notable: looks.spheres.iter().take(MOST_NOTABLE).map(|&(slot, _)| bodies.id[slot]).collect(),
            dense: looks.lit >= DENSE,
            shining: looks.shining_runs(SPLAT_WIDTH),
            turn: Mutex::default(),
            has_crowd: looks.spheres.len() < bodies.len(),
            buffers,
            sphere_room,
            constants,
        })
    }

    pub(super) fn has_obstacles(&self) -> bool {
        self.constants.obstacles > 0
    }

    /// A block that says only when the bodies are wanted.
    pub(super) fn block_at(&self, time: f64) -> blocks::Frame {
        blocks::Frame { time: split(self.resident.frame.clock(time)), ..self.constants }
    }

    pub(super) fn block(&self, shot: &Shot) -> blocks::Frame {
        let (frame, camera) = (&self.resident.frame, &shot.camera);
        let follow = shot.follow.and_then(|id| self.resident.slot(id));
        let target = if follow.is_some() { camera.target / frame.length } else { frame.place(camera.target) };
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
            range: shot.range.map(|value| (value / unit).log2() as f32),
            focal: shot.focal() as f32,
            inverse_distance: (frame.length / camera.distance) as f32,
            point: shot.point,
            adapt: shot.adapt,
            brightness: (shot.camera.exposure + shot.style.exposure).clamp(-20.0, 20.0).exp2() as f32,
            follow: follow.map_or(NONE, |slot| slot as u32),
            colouring: shot.style.colouring as u32,
            dark_matter: shot.style.dark_matter.into(),
            ..self.block_at(shot.time)
        }
    }
}

/// A wall's point and normal, or a box's corners with 1 in the first `w`. The second is the restitution.
fn outline(obstacle: &Obstacle, resident: &Resident) -> [Vec4; 2] {
    let (first, second) = match obstacle.shape {
        Shape::Wall { point, normal } => (resident.frame.place(point).extend(0.0), normal),
        Shape::Box { min, max } => (resident.frame.place(min).extend(1.0), resident.frame.place(max)),
    };
    [first.as_vec4(), second.extend(obstacle.restitution).as_vec4()]
}
