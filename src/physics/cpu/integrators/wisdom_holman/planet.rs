//! The bodies that act on others, and the record of their steps that tracers follow.

use crate::model::BodyId;
use crate::physics::rules::relativity::Pair;
use glam::DVec3;

/// A pair is in an encounter within this many Hill radii, or this many radii of a body that can merge.
const RADII_IN_REACH: f64 = 3.0;
/// A fast pass is no encounter if it misses by this many reaches. The kicks then err a hundredth as much as at one.
const REACHES_MISSED: f64 = 10.0;
/// Or by this share of the distance, which allows for the bend of the path within a step.
const BEND: f64 = 0.1;

/// A body with mass, or one with a size where bodies merge.
/// Its position is from the central body, and its velocity from the barycentre.
#[derive(Clone, Copy, Debug, Default)]
pub struct Planet {
    pub id: BodyId,
    pub position: DVec3,
    pub velocity: DVec3,
    pub mass: f64,
    pub gm: f64,
    /// Zero unless bodies merge.
    pub radius: f64,
    /// Its Hill radius over its distance from the central body.
    pub hill_share: f64,
    /// The distance within which it has an encounter.
    pub reach: f64,
    /// It has merged in the last step, and only holds its place.
    pub is_gone: bool,
}

impl Planet {
    /// The Hill radius is r ∛(m / 3M).
    pub fn weigh_against(&mut self, centre: &Centre) {
        self.hill_share = (self.gm / (3.0 * centre.gm)).cbrt();
        self.measure_reach();
    }

    pub fn measure_reach(&mut self) {
        self.reach = RADII_IN_REACH * self.radius.max(self.hill_share * self.position.length());
    }

    /// Whether the two are in an encounter, for steps of `dt`.
    pub fn is_near(&self, other: &Self, dt: f64) -> bool {
        let offset = other.position - self.position;
        let motion = other.velocity - self.velocity;
        let reach = self.reach.max(other.reach);
        let widest_miss = REACHES_MISSED * reach + BEND * offset.length();
        nearness(offset.length_squared(), motion, reach * reach, dt) > 0.0
            && offset.cross(motion).length() <= widest_miss * motion.length()
            && !(self.is_gone || other.is_gone)
    }
}

/// What every body's step needs to know of the central one.
#[derive(Clone, Copy, Debug)]
pub struct Centre {
    pub id: BodyId,
    pub mass: f64,
    pub gm: f64,
    /// Zero unless bodies merge.
    pub radius: f64,
    /// Zero without relativity.
    pub per_light_squared: f64,
}

impl Centre {
    /// The post-Newtonian acceleration of a body that has `own_gm`, and moves so about this one.
    #[inline(always)]
    pub fn relativistic_pull(self, offset: DVec3, motion: DVec3, own_gm: f64) -> DVec3 {
        self.per_light_squared * Pair { offset, motion, gm: [own_gm, self.gm] }.acceleration()
    }

    /// Whether a body of `radius` could touch it within a step.
    #[inline(always)]
    pub fn is_within_reach(self, position: DVec3, velocity: DVec3, radius: f64, dt: f64) -> bool {
        let reach = RADII_IN_REACH * (self.radius + radius);
        (reach > 0.0) & (nearness(position.length_squared(), velocity, reach * reach, dt) > 0.0)
    }
}

/// Above zero if a body is within a planet's reach, or could pass it too fast for the kicks to see.
#[inline(always)]
pub fn nearness(distance_squared: f64, motion: DVec3, reach_squared: f64, span: f64) -> f64 {
    reach_squared + span * span * motion.length_squared() - distance_squared
}

/// The planets at the start of each step of a batch, and at its end.
pub struct Record {
    pub centre: Centre,
    pub span: f64,
    pub count: usize,
    pub planets: Vec<Planet>,
    /// The central body's velocity, reversed, at each of those moments.
    pub reflexes: Vec<DVec3>,
    /// How far a tracer moves in the two jumps of each step.
    pub jumps: Vec<[DVec3; 2]>,
}

impl Record {
    pub fn at(&self, step: usize) -> &[Planet] {
        &self.planets[step * self.count..][..self.count]
    }

    pub fn steps(&self) -> usize {
        self.jumps.len()
    }
}
