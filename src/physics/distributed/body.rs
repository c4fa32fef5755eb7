//! A body as the ranks hold and send it, and where it is between its steps.

use super::Pace;
use crate::model::{Bodies, BodyId};
use crate::physics::cpu::{STILL, Track};
use crate::physics::{Method, Observation};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, DVec4, Vec3};

/// As of its last step.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Body {
    pub id: BodyId,
    pub mass: f64,
    pub softening: f64,
    position: DVec3,
    velocity: DVec3,
    acceleration: DVec3,
    jerk: Vec3,
    /// As in [`Track`].
    wanted: f32,
    /// The size of the force from the other bodies, in code units, which errors are held against. Zero if unknown.
    pub pull: f32,
    /// The level is in the low byte, and the home rank above it.
    level_and_home: u32,
}

impl Body {
    pub fn of(bodies: &Bodies, slot: usize, method: &Method, home: usize) -> Self {
        Self {
            id: bodies.id[slot],
            mass: bodies.mass[slot],
            softening: method.softening_of(bodies, slot),
            position: bodies.position[slot],
            velocity: bodies.velocity[slot],
            level_and_home: (home as u32) << 8 | if bodies.pinned[slot] { STILL } else { 0 },
            ..Self::zeroed()
        }
    }

    pub fn level(&self) -> u32 {
        self.level_and_home & 0xff
    }

    pub fn set_level(&mut self, level: u32) {
        self.level_and_home = self.level_and_home & !0xff | level;
    }

    pub fn home(&self) -> usize {
        (self.level_and_home >> 8) as usize
    }

    pub fn track(&self, g: f64) -> Track {
        let gm = g * self.mass;
        let half_square = 0.5 * self.softening.powi(2);
        let mut track = Track { gm, half_square, wanted: self.wanted.into(), level: self.level(), ..Track::default() };
        track.terms[..3]
            .copy_from_slice(&[self.position, self.velocity, 0.5 * self.acceleration].map(|term| term.extend(0.0)));
        track
    }

    pub fn follow(&mut self, track: &Track) {
        let [position, velocity, half_acceleration, sixth_jerk, ..] = track.terms.map(DVec4::truncate);
        (self.position, self.velocity, self.acceleration) = (position, velocity, 2.0 * half_acceleration);
        (self.jerk, self.wanted) = ((6.0 * sixth_jerk).as_vec3(), track.wanted as f32);
        self.set_level(track.level);
    }
}

/// A time at which forces are wanted.
pub struct Moment {
    /// Since the last step, on each level.
    elapsed: [f64; 128],
    /// The bodies up to this level get a force.
    pub highest: u32,
}

impl Moment {
    /// The end of the next substep.
    pub(super) fn next(pace: &Pace) -> Self {
        let ticks = &pace.clock.ticks;
        let lowest = pace.lowest;
        Self { elapsed: ticks.elapsed(lowest, ticks.step_on(lowest)), highest: ticks.after(lowest).due() }
    }

    /// `time` is within the next substep.
    pub(super) fn for_all(pace: &Pace, time: f64) -> Self {
        Self { elapsed: pace.clock.ticks.elapsed(pace.lowest, (time - pace.clock.time()).max(0.0)), highest: STILL }
    }

    pub fn is_active(&self, body: &Body) -> bool {
        body.level() <= self.highest
    }

    pub fn span(&self, body: &Body) -> f64 {
        self.elapsed[body.level() as usize]
    }

    pub fn position(&self, body: &Body) -> DVec3 {
        let span = self.span(body);
        body.position + (body.velocity + body.acceleration * (0.5 * span)) * span
    }

    pub fn observe(&self, body: &Body, field: Option<DVec4>) -> Observation {
        let span = self.span(body);
        let jerk = body.jerk.as_dvec3();
        let field = field.unwrap_or((body.acceleration + jerk * span).extend(0.0));
        Observation {
            id: body.id,
            mass: body.mass,
            radius: 0.0,
            position: self.position(body),
            velocity: body.velocity + (body.acceleration + jerk * (0.5 * span)) * span,
            acceleration: field.truncate(),
            potential: field.w,
        }
    }
}
