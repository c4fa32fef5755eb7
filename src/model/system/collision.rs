//! A record of two things meeting.

use crate::model::BodyId;
use glam::DVec3;

/// What a body met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impact {
    /// The body merged into this one, and is gone.
    MergedInto(BodyId),
    /// The body rebounded from this one.
    BouncedOff(BodyId),
    /// The tides of this one pulled the body apart, and it is gone.
    TornBy(BodyId),
    /// An index into the world's obstacles.
    Obstacle(usize),
}

/// A body's meeting with another, or with an obstacle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collision {
    /// When they touched.
    pub time: f64,
    /// In a merger, the body that is gone.
    pub body: BodyId,
    /// What it met.
    pub impact: Impact,
    /// Where they touched.
    pub place: DVec3,
    /// Of approach.
    pub speed: f64,
    /// The body's.
    pub radius: f64,
}
