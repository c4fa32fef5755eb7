//! One body, as a user describes it.

use crate::model::Look;
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// Names a body for life. Ids are never reused.
pub type BodyId = u64;

/// The Plummer length between two bodies that have these.
pub fn pair_softening(a: f64, b: f64) -> f64 {
    if a == b { a } else { a.hypot(b) * std::f64::consts::FRAC_1_SQRT_2 }
}

/// What a body has of its own, in place of the world's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Material {
    /// The rate at which its speed decays.
    pub drag: Option<f64>,
    /// Against obstacles. Between two bodies, the lower one counts.
    pub restitution: Option<f64>,
}

impl Material {
    pub(crate) fn or_negative(self) -> [f64; 2] {
        [self.drag, self.restitution].map(|own| own.unwrap_or(-1.0))
    }
}

/// One body, in the units of the state that it goes into.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    /// Zero makes a tracer, which feels gravity and exerts none.
    pub mass: f64,
    /// Of its centre.
    pub position: DVec3,
    /// Must be zero if it is pinned.
    pub velocity: DVec3,
    /// What collides and is drawn. Zero makes a point.
    pub radius: f64,
    /// Its Plummer length. A pair is softened by the root mean square of their two.
    pub softening: f64,
    /// A pinned body pulls on others and never moves.
    pub pinned: bool,
    /// May be empty.
    pub name: String,
    /// The name of its population, which may be empty.
    pub group: String,
    /// How it is drawn.
    pub look: Look,
    /// Its own drag and restitution.
    pub material: Material,
}

impl Body {
    /// A point at rest at the origin.
    pub fn new(mass: f64) -> Self {
        Self { mass, ..Self::default() }
    }

    /// Sets its position.
    pub fn at(mut self, position: impl Into<DVec3>) -> Self {
        self.position = position.into();
        self
    }

    /// Sets its velocity.
    pub fn moving(mut self, velocity: impl Into<DVec3>) -> Self {
        self.velocity = velocity.into();
        self
    }

    /// Sets its radius.
    pub fn sized(mut self, radius: f64) -> Self {
        self.radius = radius;
        self
    }

    /// Sets its softening.
    pub fn softened(mut self, length: f64) -> Self {
        self.softening = length;
        self
    }

    /// Sets its name.
    pub fn named(mut self, name: &str) -> Self {
        self.name = name.to_owned();
        self
    }

    /// Fixes it where it is.
    pub fn pinned(mut self) -> Self {
        self.pinned = true;
        self
    }

    /// Its name, or failing that its group and id.
    pub fn label(&self, id: BodyId) -> String {
        match (self.name.as_str(), self.group.as_str()) {
            ("", "") => format!("Body {id}"),
            ("", group) => format!("{group} {id}"),
            (name, _) => name.to_owned(),
        }
    }

    /// The cause, if no simulation can hold this body.
    #[inline]
    pub fn flaw(&self) -> Option<&'static str> {
        if !(self.mass.is_finite() && self.mass >= 0.0) {
            Some("mass must be a finite number, zero or more")
        } else if !(self.radius.is_finite() && self.radius >= 0.0) {
            Some("radius must be a finite number, zero or more")
        } else if !(self.softening.is_finite() && self.softening >= 0.0) {
            Some("softening must be a finite number, zero or more")
        } else if !self.position.is_finite() {
            Some("position must be finite")
        } else if !self.velocity.is_finite() {
            Some("velocity must be finite")
        } else if self.pinned && self.velocity != DVec3::ZERO {
            Some("a pinned body cannot have a velocity")
        } else if self.material.drag.is_some_and(|drag| !(drag.is_finite() && drag >= 0.0)) {
            Some("drag must be a finite number, zero or more")
        } else if self.material.restitution.is_some_and(|share| !(0.0..=1.0).contains(&share)) {
            Some("restitution must be between 0 and 1")
        } else {
            None
        }
    }
}
