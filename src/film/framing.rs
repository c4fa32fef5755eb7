//! How a picture looks at a state, and single pictures of a simulation.

use super::{OffscreenRenderer, SimulationView};
use crate::model::{Error, Result, State, check};
use crate::render::{Colouring, Picture, Shot, Style};
use crate::simulation::Simulation;
use glam::{DVec3, UVec2};
use std::ops::RangeInclusive;

pub const SIDES: RangeInclusive<u32> = 16..=8192;

/// What a picture shows. Whatever is left out comes from the scene's camera.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Framing {
    /// The name or id of the body at the centre.
    pub follow: Option<String>,
    /// From what the camera looks at.
    pub distance: Option<f64>,
    /// Degrees about the z axis.
    pub azimuth: Option<f64>,
    /// Degrees above the xy plane.
    pub elevation: Option<f64>,
    /// Leaves out the starfield and all lettering.
    pub bare: bool,
    /// What the colours show.
    pub colour: Colouring,
    /// Shows the groups that are dark.
    pub dark_matter: bool,
    /// Stops of brightness above the scene's.
    pub exposure: f64,
}

impl Framing {
    pub(crate) fn shot(&self, state: &State, size: UVec2) -> Result<Shot> {
        let mut camera = state.camera();
        let named = self.follow.as_deref().map(|name| state.bodies.find(name)).transpose();
        let named = named.map_err(|cause| Error::input("`follow`", cause))?;
        let follow = named.map(|slot| state.bodies.id[slot]).or(state.presentation.follow);
        let checked =
            |name: &str, rule: check::Rule, value: f64| rule(value).map_err(|cause| Error::input(name, cause));
        camera.target = if follow.is_some() { DVec3::ZERO } else { camera.target };
        camera.distance = checked("`distance`", check::positive, self.distance.unwrap_or(camera.distance))?;
        camera.azimuth = checked("`azimuth`", check::finite, self.azimuth.unwrap_or(camera.azimuth))?;
        camera.elevation = checked("`elevation`", check::finite, self.elevation.unwrap_or(camera.elevation))?;
        let style = Style {
            colouring: self.colour,
            dark_matter: self.dark_matter,
            starfield: !self.bare && state.world.obstacles.is_empty(),
            labels: !self.bare,
            exposure: checked("`exposure`", check::stops, self.exposure)?,
            ..Style::default()
        };
        Ok(Shot { follow, style, ..Shot::new(size, camera, state.time) })
    }
}

impl Simulation {
    /// Draws the present state, without trails. It needs an adapter. `size` is the width and the height.
    pub fn picture(&mut self, size: [u32; 2], framing: &Framing) -> Result<Picture> {
        if !size.iter().all(|side| SIDES.contains(side)) {
            return Err(Error::input("`size`", format!("each side must be from {} to {}", SIDES.start(), SIDES.end())));
        }
        let shot = framing.shot(self.state()?, size.into())?;
        let gpu = self.open_gpu()?;
        let (frame_data, sample) = SimulationView::new(self, &gpu)?.present(shot.follow.as_slice())?;
        let shot = Shot { range: sample.range(framing.colour, framing.dark_matter), ..shot };
        OffscreenRenderer::new(&gpu, shot.size)?.take(&frame_data, &sample, &shot)
    }
}
