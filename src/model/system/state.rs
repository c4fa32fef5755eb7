//! Everything that describes a system at one time.

use super::parallel::{GRAIN, first_where};
use crate::model::{
    Bodies, Body, BodyId, Camera, Checkpoint, Collisions, Error, Extent, ExternalField, Frame, Result, Settings, Units,
    World, mixed,
};
use pulp::Arch;
use rayon::prelude::*;
use std::sync::Arc;

/// How the keyboard steers one body.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Pilot {
    /// The body that is steered.
    pub body: BodyId,
    /// An acceleration, used in space.
    pub thrust: f64,
    /// Speeds, used under uniform gravity.
    pub walk: f64,
    /// The upward speed of a jump.
    pub jump: f64,
    /// The body to get to.
    #[serde(default)]
    pub goal: Option<BodyId>,
    /// The game is won within this distance of the goal's centre.
    #[serde(default)]
    pub reach: f64,
}

/// How a scene introduces and shows itself.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Presentation {
    /// As the window shows it.
    pub title: String,
    /// A line or two under the title.
    pub description: String,
    /// The time at which a run ends, unless it is told another.
    pub duration: Option<f64>,
    /// With `None`, the view frames most of the bodies.
    pub camera: Option<Camera>,
    /// The body that the camera stays on.
    pub follow: Option<BodyId>,
    /// How far back in time trails reach.
    pub trail_time: Option<f64>,
    /// A click starts the scene again, with a new seed.
    pub click_restarts: bool,
    /// The body that the keyboard steers.
    pub pilot: Option<Pilot>,
    /// The Julian date of time zero.
    #[serde(default)]
    pub epoch: Option<f64>,
    /// The axes, if they are known.
    #[serde(default)]
    pub frame: Option<Frame>,
    /// The name of the body or barycentre that an ephemeris is measured from. It is not one of the state's bodies.
    #[serde(default)]
    pub measured_from: Option<String>,
}

/// Everything that describes a system at one time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// In id order.
    pub bodies: Bodies,
    /// What the user or the file gave.
    pub settings: Settings,
    /// Whether the bodies' softening lengths are settled, even if all are zero. If not, a run chooses them once,
    /// so that adding a body later does not change the force between the others.
    pub softening_is_settled: bool,
    /// What surrounds the bodies.
    pub world: World,
    /// In the state's units.
    pub time: f64,
    /// It has no effect on the motion.
    pub presentation: Presentation,
    /// Lets a run go on exactly. It is ignored once the motion or the physics is changed.
    pub checkpoint: Option<Arc<Checkpoint>>,
}

/// Adds a `number` of each of the `values` to its digest, with the widest instructions that `arch` has.
fn mix_in<T>(arch: Arch, digests: &mut [u64], values: &[T], number: impl Fn(&T) -> f64) {
    arch.dispatch(
        #[inline(always)]
        || {
            digests
                .iter_mut()
                .zip(values)
                .for_each(|(digest, value)| *digest = mixed(*digest ^ number(value).to_bits()))
        },
    );
}

impl State {
    /// These bodies at time zero, with default settings.
    pub fn new(bodies: Bodies) -> Self {
        Self { bodies, ..Self::default() }
    }

    /// The same settings and surroundings, about other bodies.
    pub(crate) fn with_bodies(&self, bodies: Bodies) -> Self {
        let world = self.world.clone();
        let presentation = self.presentation.clone();
        Self { bodies, world, presentation, checkpoint: None, ..*self }
    }

    /// A digest of the bodies in any order. Those of several shares add up to that of the whole.
    pub(crate) fn digest_of_bodies(&self) -> u64 {
        let bodies = &self.bodies;
        // Each body's digest is a chain through its numbers. Many chains are advanced together, since one is slow.
        const TOGETHER: usize = 256;
        let arch = Arch::new();
        let of_part = |(number, ids): (usize, &[BodyId])| {
            let first = number * TOGETHER;
            let mut digests: Vec<u64> = ids.iter().map(|&id| mixed(id)).collect();
            mix_in(arch, &mut digests, &bodies.mass[first..], |&mass| mass);
            mix_in(arch, &mut digests, &bodies.radius[first..], |&radius| radius);
            mix_in(arch, &mut digests, &bodies.softening[first..], |&length| length);
            mix_in(arch, &mut digests, &bodies.pinned[first..], |&pinned| pinned.into());
            for vectors in [&bodies.position, &bodies.velocity] {
                (0..3).for_each(|axis| mix_in(arch, &mut digests, &vectors[first..], |vector| vector[axis]));
            }
            let materials = Vec::from_iter((first..first + ids.len()).map(|slot| bodies.material(slot).or_negative()));
            (0..2).for_each(|part| mix_in(arch, &mut digests, &materials, |material| material[part]));
            digests.into_iter().fold(0, u64::wrapping_add)
        };
        bodies
            .id
            .par_chunks(TOGETHER)
            .with_min_len(GRAIN / TOGETHER)
            .enumerate()
            .map(of_part)
            .reduce(|| 0, u64::wrapping_add)
    }

    /// A digest of all else that a step depends on.
    pub(crate) fn digest_of_setup(&self) -> u64 {
        self.digest_in_order(&Bodies::default())
    }

    /// A digest of all that a step depends on. Snapshots store it, so it must never change.
    pub(crate) fn fingerprint(&self) -> u64 {
        self.digest_of_setup().wrapping_add(self.digest_of_bodies())
    }

    /// The Plummer length that applies to the body in `slot`.
    pub fn softening(&self, slot: usize) -> f64 {
        self.settings.softening.unwrap_or(self.bodies.softening[slot])
    }

    /// The least and the greatest of those lengths.
    pub fn softening_range(&self) -> [f64; 2] {
        let widened = |[least, greatest]: [f64; 2], [low, high]: [f64; 2]| [least.min(low), greatest.max(high)];
        let of_part = |part: &[f64]| part.iter().fold([part[0]; 2], |range, &length| widened(range, [length; 2]));
        match self.settings.softening {
            Some(length) => [length; 2],
            None => self.bodies.softening.par_chunks(GRAIN).map(of_part).reduce_with(widened).unwrap_or_default(),
        }
    }

    /// N-body units, unless the settings name others.
    pub fn units(&self) -> Units {
        self.settings.units.unwrap_or_default()
    }

    /// Refuses settings or a world that no run can take.
    pub fn validate(&self) -> Result<()> {
        self.settings.validate()?;
        if self.world.planar && self.settings.collisions == Collisions::Fragment {
            return Err(Error::input("`collisions = fragment`", "debris needs depth, and this scene is planar"));
        }
        self.world.validate()
    }

    /// Refuses to run backwards what loses energy.
    pub(crate) fn check_reversible(&self) -> Result<()> {
        let settings = &self.settings;
        let world = &self.world;
        let bodies = &self.bodies;
        let own = || bodies.identities.values().map(|identity| identity.material);
        let bounces = (settings.collisions == Collisions::Bounce && bodies.are_sized()) || !world.obstacles.is_empty();
        let cause = match () {
            _ if !settings.backwards => return Ok(()),
            _ if world.drag > 0.0 || own().any(|material| material.drag > Some(0.0)) => "drag takes out energy",
            _ if world.obstacles.iter().any(|obstacle| obstacle.restitution < 1.0 || obstacle.friction > 0.0) => {
                "its obstacles take out energy"
            }
            _ if bounces
                && (settings.restitution < 1.0
                    || own().any(|material| material.restitution.is_some_and(|share| share < 1.0))) =>
            {
                "bounces with a restitution under 1 take out energy"
            }
            _ => return Ok(()),
        };
        Err(Error::input("running backwards", format!("this is not reversible, since {cause}")))
    }

    /// Refuses a body that is inside one obstacle, and would be pushed from it into another.
    pub(crate) fn check_room_to_move(&self) -> Result<()> {
        let bodies = &self.bodies;
        let is_trapped = |slot: usize| {
            let position = bodies.position[slot];
            let radius = bodies.radius[slot];
            let pinned = bodies.pinned[slot];
            self.world.traps(&Body { position, radius, pinned, ..Body::default() })
        };
        match first_where(if self.world.obstacles.is_empty() { 0 } else { bodies.len() }, is_trapped) {
            Some(slot) => Err(Error::input(
                bodies.body(slot).label(bodies.id[slot]),
                "it starts inside an obstacle, and another blocks its nearest way out",
            )),
            None => Ok(()),
        }
    }

    /// One chain through the setup and `bodies`. With its own bodies, it is the fingerprint of snapshots up to version 2.
    pub(crate) fn digest_in_order(&self, bodies: &Bodies) -> u64 {
        let settings = &self.settings;
        let world = &self.world;
        let optional = [settings.softening, settings.dt].map(|value| value.unwrap_or(-1.0));
        let choices =
            [settings.gravity as u8, settings.collisions as u8, settings.integrator.map_or(9, |own| own as u8)];
        let scalars =
            [self.time, settings.gravitational_constant(), settings.accuracy, settings.restitution, world.drag];
        let obstacles = world.obstacles.iter().flat_map(|obstacle| {
            let (crate::model::Shape::Wall { point: a, normal: b } | crate::model::Shape::Box { min: a, max: b }) =
                obstacle.shape;
            [a.x, a.y, a.z, b.x, b.y, b.z, obstacle.restitution, obstacle.friction]
        });
        let materials = bodies.identities.values().flat_map(|identity| identity.material.or_negative());
        let columns = [
            &bodies.mass,
            &bodies.radius,
            bytemuck::cast_slice(&bodies.position),
            bytemuck::cast_slice(&bodies.velocity),
        ];
        let numbers = (scalars
            .into_iter()
            .chain(optional)
            .chain(choices.map(f64::from))
            .chain(world.uniform_gravity.to_array()))
        .chain(obstacles)
        .chain(materials.filter(|&own| own >= 0.0))
        .chain(columns.into_iter().flatten().copied())
        .chain(bodies.softening.iter().copied().take(if bodies.are_softened() { usize::MAX } else { 0 }))
        .chain(settings.shared_step.then_some(1.0))
        .chain(settings.relativity.then_some(2.0))
        .chain(settings.backwards.then_some(3.0))
        .chain((settings.collisions == Collisions::Fragment).then_some(settings.fragments.into()))
        .chain(world.potentials.iter().flat_map(|each| each.parameters().into_iter().chain(each.position.to_array())));
        let ids = bodies.id.iter().zip(&bodies.pinned).map(|(id, &pinned)| id ^ u64::from(pinned) << 63);
        let mix = |digest: u64, word: u64| (digest.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        numbers.map(f64::to_bits).chain(ids).fold(0, mix)
    }

    /// The scene's own camera, or one that frames most of the bodies.
    pub fn camera(&self) -> Camera {
        let camera = self.presentation.camera.unwrap_or_else(|| Camera::fitting(&self.bodies));
        if self.world.planar { Camera { azimuth: 0.0, elevation: 90.0, ..camera } } else { camera }
    }

    /// About how long the bodies take to cross their system.
    pub fn crossing_time(&self) -> f64 {
        let bodies = &self.bodies;
        let Extent { centre, size, speed, .. } = Extent::of(&self.bodies);
        let size = size + bodies.quantile(0.5, |slot| bodies.radius[slot]);
        let size = self.world.obstacles.iter().map(|obstacle| obstacle.shape.gap(centre).0).fold(size, f64::max);
        let binding = self.settings.gravitational_constant() * bodies.total_mass() / size;
        let falling = (binding + self.world.uniform_gravity.length() * size).sqrt();
        let external =
            ExternalField::typical_rate(&self.world.potentials, self.settings.gravitational_constant(), bodies);
        let time = Some(size / falling.max(speed))
            .filter(|time| time.is_normal())
            .unwrap_or(f64::INFINITY)
            .min(external.sqrt().recip());
        if time.is_normal() { time } else { 1.0 }
    }

    pub(crate) fn trail_time(&self) -> f64 {
        let Presentation { trail_time, duration, .. } = self.presentation;
        trail_time.or(duration.map(|duration| duration / 10.0)).unwrap_or_else(|| 5.0 * self.crossing_time())
    }

    /// Labels a state that has no units, and converts one that has.
    pub fn set_units(&mut self, units: Units) -> Result<()> {
        let current = self.settings.units.filter(|&current| current != units);
        match (current.and_then(Units::in_si), units.in_si()) {
            (None, _) => {}
            (Some(from), Some(to)) => self.rescale(from.length / to.length, from.mass / to.mass, from.time / to.time),
            (Some(_), None) => {
                let cause = "the input has physical units, and nbody has no scale to convert to";
                return Err(Error::input("`units`", cause));
            }
        }
        self.settings.units = Some(units);
        Ok(())
    }

    /// Multiplies every length, mass and time by these factors.
    pub(crate) fn rescale(&mut self, length: f64, mass: f64, time: f64) {
        let bodies = &mut self.bodies;
        let settings = &mut self.settings;
        let shown = &mut self.presentation;
        bodies.mass.iter_mut().for_each(|value| *value *= mass);
        bodies.radius.iter_mut().for_each(|value| *value *= length);
        bodies.softening.iter_mut().for_each(|value| *value *= length);
        bodies.position.iter_mut().for_each(|value| *value *= length);
        bodies.velocity.iter_mut().for_each(|value| *value *= length / time);
        self.time *= time;
        self.world.rescale(length, mass, time);
        for (value, factor) in [
            (&mut settings.g, length.powi(3) / (mass * time * time)),
            (&mut settings.softening, length),
            (&mut settings.dt, time),
            (&mut shown.duration, time),
            (&mut shown.trail_time, time),
        ] {
            *value = value.map(|value| value * factor);
        }
        for identity in bodies.identities.values_mut() {
            identity.material.drag = identity.material.drag.map(|drag| drag / time);
        }
        let heats = bodies
            .identities
            .values_mut()
            .map(|own| &mut own.look.heat)
            .chain(bodies.groups.iter_mut().map(|own| &mut own.heat));
        for heat in heats.flatten() {
            (heat.time, heat.cooling_time) = (heat.time * time, heat.cooling_time * time);
        }
        if let Some(Pilot { thrust, walk, jump, reach, .. }) = &mut shown.pilot {
            *reach *= length;
            (*thrust, *walk, *jump) = (*thrust * length / (time * time), *walk * length / time, *jump * length / time);
        }
        if let Some(camera) = &mut shown.camera {
            camera.target *= length;
            camera.distance *= length;
        }
    }
}
