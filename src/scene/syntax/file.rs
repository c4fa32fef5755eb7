//! The top-level keys of a scene file. Each generator declares its own table.

use super::values::{Accuracy, Date, Duration, Finite, NotNegative, Positive, Share, Step, Vector};
use crate::model::{Bodies, Camera, Collisions, Frame, Gravity, Integrator, Units};
use crate::scene::generators::clusters::{Cloud, Plummer};
use crate::scene::generators::encounter::Encounter;
use crate::scene::generators::galaxy::Galaxy;
use crate::scene::generators::king::King;
use crate::scene::generators::ring::Ring;
use crate::scene::generators::scatter::Scatter;
use crate::scene::included::include::Include;
use crate::scene::listed::BodyKeys;
use crate::scene::obstacles::{Solid, Wall};
use crate::scene::potential::External;
use serde::Deserialize;
use toml::Spanned;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SceneFile {
    pub title: Option<String>,
    pub description: String,
    pub units: Option<Units>,
    pub seed: u64,
    pub duration: Option<Spanned<Duration>>,
    pub trail_time: Option<Spanned<Duration>>,
    /// The date of time zero, and the axes, for joining dated files.
    pub epoch: Option<Date>,
    pub frame: Option<Frame>,
    pub include: Vec<Spanned<Include>>,
    pub planar: bool,
    pub click_restarts: bool,
    pub pilot: Option<Steering>,
    pub physics: Physics,
    pub camera: Option<View>,
    pub encounter: Option<Spanned<Encounter>>,
    pub body: Vec<Spanned<BodyKeys>>,
    pub galaxy: Vec<Spanned<Galaxy>>,
    pub plummer: Vec<Spanned<Plummer>>,
    pub king: Vec<Spanned<King>>,
    pub potential: Vec<Spanned<External>>,
    pub cloud: Vec<Spanned<Cloud>>,
    pub ring: Vec<Spanned<Ring>>,
    pub scatter: Vec<Spanned<Scatter>>,
    pub wall: Vec<Spanned<Wall>>,
    #[serde(rename = "box")]
    pub solid: Vec<Spanned<Solid>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Steering {
    pub body: Spanned<String>,
    #[serde(default)]
    pub thrust: NotNegative,
    #[serde(default)]
    pub walk: NotNegative,
    #[serde(default)]
    pub jump: NotNegative,
    pub goal: Option<Spanned<String>>,
    #[serde(default)]
    pub reach: NotNegative,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Physics {
    #[serde(rename = "G")]
    pub g: Option<NotNegative>,
    pub softening: Option<NotNegative>,
    pub gravity: Gravity,
    pub accuracy: Option<Accuracy>,
    pub integrator: Option<Integrator>,
    pub dt: Option<Spanned<Step>>,
    pub collisions: Collisions,
    pub restitution: Option<Share>,
    pub fragments: Option<u32>,
    pub relativity: bool,
    pub uniform_gravity: Vector,
    pub drag: NotNegative,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct View {
    target: Option<Vector>,
    distance: Option<Positive>,
    azimuth: Finite,
    elevation: Option<Finite>,
    exposure: Finite,
    pub follow: Option<Spanned<String>>,
}

impl View {
    /// Whatever is left out comes from a view of most of the bodies.
    pub fn complete(&self, bodies: &Bodies) -> Camera {
        let fitted = Camera::fitting(bodies);
        Camera {
            target: self.target.map_or(fitted.target, |target| target.0),
            distance: self.distance.map_or(fitted.distance, |distance| distance.0),
            azimuth: self.azimuth.0,
            elevation: self.elevation.map_or(fitted.elevation, |angle| angle.0.clamp(-90.0, 90.0)),
            exposure: self.exposure.0,
        }
    }
}
