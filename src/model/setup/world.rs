//! What surrounds the bodies: external potentials, uniform gravity, air, walls and boxes.

use crate::model::{Body, Error, MAX_POTENTIALS, Potential, Result, check};
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// Every body is tested against every obstacle.
pub const MAX_OBSTACLES: usize = 256;

/// The form of an obstacle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// Bodies stay on the side that the unit `normal` points to.
    Wall {
        /// Any point on it.
        point: DVec3,
        /// Of unit length.
        normal: DVec3,
    },
    /// A solid box along the axes.
    Box {
        /// Its lowest corner.
        min: DVec3,
        /// Its highest corner.
        max: DVec3,
    },
}

/// Something fixed that bodies bounce off.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Obstacle {
    /// Its form.
    pub shape: Shape,
    /// Scales the normal speed at a bounce.
    pub restitution: f64,
    /// Coulomb's coefficient.
    pub friction: f64,
}

/// What surrounds the bodies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct World {
    /// An acceleration that every body feels.
    pub uniform_gravity: DVec3,
    /// dv/dt = −drag × v.
    pub drag: f64,
    /// Everything is in the plane z = 0, and is seen from above.
    pub planar: bool,
    /// At most 256.
    pub obstacles: Vec<Obstacle>,
    /// At most 32. They add up.
    #[serde(default)]
    pub potentials: Vec<Potential>,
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
                let below = min - point;
                let above = point - max;
                let axis = below.max(above).max_position();
                let side = if above[axis] >= below[axis] { 1.0 } else { -1.0 };
                (below[axis].max(above[axis]), DVec3::AXES[axis] * side)
            }
        }
    }
}

impl World {
    /// Whether it has uniform gravity, air or obstacles.
    pub fn acts(&self) -> bool {
        self.uniform_gravity != DVec3::ZERO || self.drag > 0.0 || !self.obstacles.is_empty()
    }

    /// Whether `body` is inside one obstacle, and would be pushed from it into another.
    pub(crate) fn traps(&self, body: &Body) -> bool {
        let mut position = body.position;
        let mut push_out = |obstacle: &Obstacle| {
            let (distance, normal) = obstacle.shape.gap(position);
            position += normal * (body.radius - distance).max(0.0);
            distance < 0.5 * body.radius - 1e-6 * position.length()
        };
        !body.pinned && (0..20).all(|_| self.obstacles.iter().filter(|obstacle| push_out(obstacle)).count() > 0)
    }

    /// Refuses a value that is out of range.
    pub fn validate(&self) -> Result<()> {
        let refuse = |name: &'static str| move |cause| Error::input(name, cause);
        check::finite(self.uniform_gravity.length()).map_err(refuse("uniform_gravity"))?;
        check::not_negative(self.drag).map_err(refuse("drag"))?;
        if self.obstacles.len() > MAX_OBSTACLES {
            return Err(Error::input("the scene", format!("it may have at most {MAX_OBSTACLES} walls and boxes")));
        }
        if self.potentials.len() > MAX_POTENTIALS {
            return Err(Error::input("the scene", format!("it may have at most {MAX_POTENTIALS} potentials")));
        }
        self.potentials.iter().try_for_each(Potential::check).map_err(refuse("a potential's mass or scale"))?;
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

    pub(in crate::model) fn rescale(&mut self, length: f64, mass: f64, time: f64) {
        self.potentials.iter_mut().for_each(|potential| *potential = potential.rescaled(length, mass, time));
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
