//! A record of two things meeting.

use super::BodyId;
use glam::DVec3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impact {
    /// The body merged into this one, and is gone.
    MergedInto(BodyId),
    BouncedOff(BodyId),
    /// An index into the world's obstacles.
    Obstacle(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collision {
    pub time: f64,
    pub body: BodyId,
    pub impact: Impact,
    pub place: DVec3,
    /// Of approach.
    pub speed: f64,
    /// The body's.
    pub radius: f64,
}
