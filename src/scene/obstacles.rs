//! `[[wall]]` and `[[box]]`.

use super::Flawed;
use super::syntax::values::{Direction, NotNegative, Share, Vector};
use crate::model::{Obstacle, Shape};
use glam::DVec3;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wall {
    #[serde(default)]
    point: Vector,
    normal: Direction,
    restitution: Option<Share>,
    #[serde(default)]
    friction: NotNegative,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Solid {
    min: Vector,
    max: Vector,
    restitution: Option<Share>,
    #[serde(default)]
    friction: NotNegative,
}

fn obstacle(shape: Shape, restitution: Option<Share>, friction: NotNegative) -> Obstacle {
    Obstacle { shape, restitution: restitution.map_or(1.0, |share| share.0), friction: friction.0 }
}

impl Wall {
    pub fn obstacle(&self, planar: bool) -> Flawed<Obstacle> {
        match planar && self.normal.0.z != 0.0 {
            true => Err("in a planar scene, a wall's normal has no z".to_owned()),
            false => Ok(obstacle(
                Shape::Wall { point: self.point.0, normal: self.normal.0 },
                self.restitution,
                self.friction,
            )),
        }
    }
}

impl Solid {
    /// A box with no depth is a rectangle: it reaches far above and below its plane.
    pub fn obstacle(&self, planar: bool) -> Flawed<Obstacle> {
        let mut min = self.min.0;
        let mut max = self.max.0;
        if planar || min.z == max.z {
            let depth = DVec3::Z * (max - min).truncate().max_element();
            let plane = DVec3::new(1.0, 1.0, f64::from(!planar));
            (min, max) = (min * plane - depth, max * plane + depth);
        }
        match min.cmplt(max).all() {
            true => Ok(obstacle(Shape::Box { min, max }, self.restitution, self.friction)),
            false => Err("each number in a box's min must be below the same one in its max".to_owned()),
        }
    }
}
