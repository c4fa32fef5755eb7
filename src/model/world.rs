//! What surrounds the bodies: uniform gravity, air, walls and boxes.

use super::{Error, Result, check};
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// Every body is tested against every obstacle.
pub const MAX_OBSTACLES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// Bodies stay on the side that the unit `normal` points to.
    Wall {
        point: DVec3,
        normal: DVec3,
    },
    Box {
        min: DVec3,
        max: DVec3,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Obstacle {
    pub shape: Shape,
    /// Scales the normal speed at a bounce.
    pub restitution: f64,
    /// Coulomb's coefficient.
    pub friction: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct World {
    pub uniform_gravity: DVec3,
    /// dv/dt = −drag × v.
    pub drag: f64,
    /// Everything is in the plane z = 0, and is seen from above.
    pub planar: bool,
    pub obstacles: Vec<Obstacle>,
}

impl Shape {
    /// How far `point` is outside, and the direction out. Inside, the distance is negative.
    pub fn gap(&self, point: DVec3) -> (f64, DVec3) {
        match *self {
            Self::Wall { point: on_wall, normal } => ((point - on_wall).dot(normal), normal),
            Self::Box { min, max } => {
                let outward = point - point.clamp(min, max);
                if let Some(direction) = outward.try_normalize() {
                    return (outward.length(), direction);
                }
                let (below, above) = (min - point, point - max);
                let axis = below.max(above).max_position();
                let side = if above[axis] >= below[axis] { 1.0 } else { -1.0 };
                (below[axis].max(above[axis]), DVec3::AXES[axis] * side)
            }
        }
    }
}

impl World {
    /// Whether it changes any body's motion.
    pub fn acts(&self) -> bool {
        self.uniform_gravity != DVec3::ZERO || self.drag > 0.0 || !self.obstacles.is_empty()
    }

    pub fn validate(&self) -> Result<()> {
        let refuse = |name: &'static str| move |cause| Error::input(name, cause);
        check::finite(self.uniform_gravity.length()).map_err(refuse("uniform_gravity"))?;
        check::not_negative(self.drag).map_err(refuse("drag"))?;
        if self.obstacles.len() > MAX_OBSTACLES {
            return Err(Error::input("the scene", format!("it may have at most {MAX_OBSTACLES} walls and boxes")));
        }
        for obstacle in &self.obstacles {
            check::share(obstacle.restitution).map_err(refuse("restitution"))?;
            check::not_negative(obstacle.friction).map_err(refuse("friction"))?;
            let sound = match obstacle.shape {
                Shape::Wall { point, normal } => point.is_finite() && normal.is_normalized(),
                Shape::Box { min, max } => (max - min).is_finite() && min.cmplt(max).all(),
            };
            sound
                .then_some(())
                .ok_or_else(|| Error::input("an obstacle", "it needs a unit normal, or a min below its max"))?;
        }
        Ok(())
    }

    pub(super) fn rescale(&mut self, length: f64, time: f64) {
        self.uniform_gravity *= length / (time * time);
        self.drag /= time;
        for obstacle in &mut self.obstacles {
            match &mut obstacle.shape {
                Shape::Wall { point, .. } => *point *= length,
                Shape::Box { min, max } => (*min, *max) = (*min * length, *max * length),
            }
        }
    }
}
