//! Where a scene is seen from.

use glam::DVec3;

/// Looks at `target` from a point on a sphere around it, with +z up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub target: DVec3,
    pub distance: f64,
    /// Degrees about +z; 0 looks along +y, so that +x points right.
    pub azimuth: f64,
    /// Degrees above the xy plane; 90 looks straight down.
    pub elevation: f64,
}

impl Camera {
    /// Tangent of half the vertical field of view.
    pub const HALF_VIEW: f64 = 0.36;

    /// A view that holds a sphere of `radius` about `target`.
    pub fn framing(target: DVec3, radius: f64) -> Self {
        Self {
            target,
            distance: 1.2 * radius / Self::HALF_VIEW,
            azimuth: 0.0,
            elevation: 55.0,
        }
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
