//! What one picture shows: from where, when, and in what style.

use super::Sample;
use crate::model::{BodyId, Camera, Colour, choice};
use glam::{DVec2, DVec3, UVec2, Vec2};

/// From low values to high.
pub const RAMP: [Colour; 5] = [
    Colour([95, 80, 255]),
    Colour([50, 175, 255]),
    Colour([140, 245, 170]),
    Colour([255, 210, 80]),
    Colour([255, 85, 60]),
];

choice! {
    /// What the colours of a picture show.
    #[derive(Default)]
    pub enum Colouring {
        /// Each body's own colour, or its group's
        #[default]
        Group = "group",
        /// From slow in blue to fast in red
        Speed = "speed",
        /// From light in blue to heavy in red
        Mass = "mass",
        /// From weak in blue to strong in red
        Acceleration = "acceleration",
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub colouring: Colouring,
    pub dark_matter: bool,
    pub starfield: bool,
    pub trails: bool,
    pub labels: bool,
    /// Stops above the automatic exposure.
    pub exposure: f64,
}

impl Default for Style {
    fn default() -> Self {
        let colouring = Colouring::Group;
        Self { colouring, dark_matter: false, starfield: true, trails: true, labels: true, exposure: 0.0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    pub size: UVec2,
    /// Where the camera's target is, in pixels from the middle of the picture.
    pub shift: Vec2,
    /// Pixels in one point, the unit of line widths and lettering.
    pub point: f32,
    /// While a body is followed, the target is an offset from it.
    pub camera: Camera,
    pub follow: Option<BodyId>,
    pub time: f64,
    pub style: Style,
    /// The values at the two ends of the colour ramp.
    pub range: [f64; 2],
    /// How far the exposure moves towards what this picture needs, from 0 to 1.
    pub adapt: f32,
}

impl Shot {
    pub fn new(size: UVec2, camera: Camera, time: f64) -> Self {
        let point = (size.min_element() as f32 / 720.0).max(0.75);
        Self {
            size,
            shift: Vec2::ZERO,
            point,
            camera,
            follow: None,
            time,
            style: Style::default(),
            range: [1.0, 2.0],
            adapt: 1.0,
        }
    }

    /// The same picture, with the camera on the followed body's present place.
    pub fn unfollowed(mut self, sample: &Sample) -> Self {
        let followed = self.follow.take().and_then(|id| sample.body(id));
        self.camera.target += followed.map_or(DVec3::ZERO, |body| body.position);
        self
    }

    pub(super) fn middle(&self) -> DVec2 {
        0.5 * self.size.as_dvec2() + self.shift.as_dvec2()
    }

    /// A tall picture keeps the view's width, and a wide one its height.
    pub(super) fn focal(&self) -> f64 {
        0.5 * f64::from(self.size.min_element()) / Camera::HALF_VIEW
    }

    /// Pixels for a unit of length at the target.
    pub fn scale(&self) -> f64 {
        self.focal() / self.camera.distance
    }

    /// The pixel of a point in front of the eye, and the pixels for a unit of length there.
    pub fn project(&self, point: DVec3) -> Option<(DVec2, f64)> {
        let [right, up, back] = self.camera.axes();
        let offset = point - self.camera.target;
        let scale = self.focal() / (self.camera.distance - offset.dot(back));
        let pixel = self.middle() + DVec2::new(offset.dot(right), -offset.dot(up)) * scale;
        (scale > 0.0 && pixel.is_finite()).then_some((pixel, scale))
    }

    /// The point under `pixel` on the plane through `anchor` with this `normal`.
    #[cfg(feature = "window")]
    pub fn unproject(&self, pixel: DVec2, anchor: DVec3, normal: DVec3) -> Option<DVec3> {
        let [right, up, back] = self.camera.axes();
        let slope = (pixel - self.middle()) / self.focal();
        let eye = self.camera.target + back * self.camera.distance;
        let ray = right * slope.x - up * slope.y - back;
        let reach = (anchor - eye).dot(normal) / ray.dot(normal);
        let point = eye + ray * reach;
        (reach > 0.0 && reach.is_finite()).then(|| point - normal * (point - anchor).dot(normal))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{Rng, SeedableRng};

    #[test]
    fn a_point_is_under_its_own_pixel() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        for _ in 0..500 {
            let mut camera = Camera::framing(random.random::<[f64; 3]>().into(), 3.0);
            camera.orbit(random.random_range(0.0..360.0), random.random_range(-30.0..30.0));
            let (shot, point) = (Shot::new(UVec2::new(800, 600), camera, 0.0), random.random::<[f64; 3]>().into());
            let (pixel, _) = shot.project(point).unwrap();
            assert!(shot.unproject(pixel, point, DVec3::Z).unwrap().distance(point) < 1e-12);
        }
    }
}
