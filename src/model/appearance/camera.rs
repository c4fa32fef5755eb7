//! Where a scene is seen from.

use crate::model::Bodies;
use glam::DVec3;

/// Looks at `target` from a point on a sphere around it, with +z up.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Camera {
    /// The point in the middle of the picture.
    pub target: DVec3,
    /// From the target to the eye.
    pub distance: f64,
    /// Degrees about +z; 0 looks along +y, so that +x points right.
    pub azimuth: f64,
    /// Degrees above the xy plane; 90 looks straight down.
    pub elevation: f64,
    /// Stops above the automatic exposure.
    #[serde(default)]
    pub exposure: f64,
}

impl Camera {
    /// Tangent of half the vertical field of view.
    pub const HALF_VIEW: f64 = 0.36;

    /// A view that holds a sphere of `radius` about `target`.
    pub fn framing(target: DVec3, radius: f64) -> Self {
        Self { target, distance: 1.2 * radius / Self::HALF_VIEW, azimuth: 0.0, elevation: 55.0, exposure: 0.0 }
    }

    /// A view straight down.
    pub fn overhead(target: DVec3, distance: f64) -> Self {
        Self { target, distance, azimuth: 0.0, elevation: 90.0, exposure: 0.0 }
    }

    /// A view of all of a few bodies, or most of a crowd.
    pub fn fitting(bodies: &Bodies) -> Self {
        let centre = bodies.median_position();
        let lit = |slot: usize| !bodies.group_of(slot).dark;
        let dark = (0..bodies.len()).filter(|&slot| !lit(slot)).count() as f64 / bodies.len().max(1) as f64;
        let share = if bodies.len() > 100 { 0.9 } else { 1.0 };
        // Dark matter ranks as nearest, so that the share counts only what is seen.
        let reach = |slot: usize| match lit(slot) || dark == 1.0 {
            true => bodies.position[slot].distance(centre) + bodies.radius[slot],
            false => 0.0,
        };
        let radius = bodies.quantile(dark.fract() + share * (1.0 - dark.fract()), reach);
        Self::framing(centre, if radius.is_normal() { radius } else { 1.0 })
    }

    /// Unit vectors: right, up, and from the target towards the eye.
    pub fn axes(&self) -> [DVec3; 3] {
        let (sin_azimuth, cos_azimuth) = self.azimuth.to_radians().sin_cos();
        let (height, reach) = self.elevation.to_radians().sin_cos();
        let back = DVec3::new(reach * sin_azimuth, -reach * cos_azimuth, height);
        let right = DVec3::new(cos_azimuth, sin_azimuth, 0.0);
        [right, back.cross(right), back]
    }

    /// The length that the picture's height spans at the target.
    pub fn view_height(&self) -> f64 {
        2.0 * self.distance * Self::HALF_VIEW
    }

    /// Turns about the target by these angles, in degrees.
    pub fn orbit(&mut self, azimuth: f64, elevation: f64) {
        self.azimuth = (self.azimuth + azimuth).rem_euclid(360.0);
        self.elevation = (self.elevation + elevation).clamp(-90.0, 90.0);
    }

    /// Moves the target by fractions of the picture's height.
    pub fn pan(&mut self, rightward: f64, upward: f64) {
        let [right, up, _] = self.axes();
        self.target += (right * rightward + up * upward) * self.view_height();
    }

    /// A factor above 1 moves closer.
    pub fn zoom(&mut self, factor: f64) {
        self.distance = (self.distance / factor).clamp(1e-30, 1e30);
    }
}
