//! Checks that the adapter draws.

use super::Verifier;
use crate::film::{OffscreenRenderer, SimulationView};
use crate::model::Result;
use crate::render::{Area, Shot, pick};
use crate::scene::Scene;
use glam::UVec2;

impl Verifier<'_> {
    /// A small cluster must light the pixel that it is projected to, and be picked there.
    pub fn drawing(&mut self) -> Result<()> {
        let scene = "camera = { target = [0, 0, 0], distance = 10 }
            plummer = [{ bodies = 5000, scale_radius = 0.02, position = [2, 1, 0.5] }]
            body = [{ name = 'Star', radius = 0.3, position = [-2, -1, 0] }]";
        let state = Scene::parse(scene, "a check")?.build()?;
        let gpu = self.device.gpu.clone();
        let size = UVec2::new(320, 200);
        let mut shot = Shot::new(size, state.camera(), 0.0);
        (shot.style.starfield, shot.style.labels) = (false, false);
        let places = [state.bodies.median_position(), state.bodies.position[0], glam::DVec3::new(-2.0, 3.0, 0.0)];
        let pixels = places.map(|place| shot.project(place).unwrap_or_default().0);
        let (frame_data, sample) = SimulationView::new(self.start(state)?, &gpu)?.present(&[])?;
        let picture = OffscreenRenderer::new(&gpu, size)?.take(&frame_data, &sample, &shot)?;
        let red = pixels
            .map(|pixel| f64::from(picture.pixels[pixel.y as usize * size.x as usize + pixel.x as usize][0]) / 255.0);
        self.check("drawing: darkness at a cluster".to_owned(), 1.0 - red[0], 0.4);
        self.check("drawing: darkness at a star".to_owned(), 1.0 - red[1], 0.1);
        self.check("drawing: light in the empty sky".to_owned(), red[2], 0.05);
        let picked = [
            pick(&gpu, &frame_data, &shot, Area::Near(pixels[1]))?,
            pick(&gpu, &frame_data, &shot, Area::Between(pixels[1] - 3.0, pixels[1] + 3.0))?,
        ];
        self.check(
            "picking: clicks that missed the star".to_owned(),
            picked.iter().filter(|ids| **ids != [0]).count() as f64,
            1.0,
        );
        Ok(())
    }
}
