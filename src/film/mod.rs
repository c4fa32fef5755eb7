//! Pictures and films, made without a window.

mod lettering;
mod reel;
mod show;

pub use reel::{FRAMES_A_SECOND, Reel, write_png};
pub use show::Show;

use crate::gpu::Gpu;
use crate::model::Result;
use crate::render::{Canvas, Cast, Glimpse, Picture, Renderer, Shot, annotations};
use glam::UVec2;

/// Takes pictures of one size.
pub struct Photographer {
    gpu: Gpu,
    renderer: Renderer,
    canvas: Canvas,
}

impl Photographer {
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        let (renderer, canvas) = (Renderer::new(gpu, Canvas::FORMAT)?, Canvas::new(gpu, size)?);
        Ok(Self { gpu: gpu.clone(), renderer, canvas })
    }

    /// Submits the drawing alone, without waiting for it.
    pub fn draw(&mut self, cast: &Cast, shot: &Shot) -> Result<()> {
        self.renderer.draw(cast, &Shot { size: self.canvas.size(), ..*shot }, &self.canvas.view)
    }

    pub fn take(&mut self, cast: &Cast, glimpse: &Glimpse, shot: &Shot) -> Result<Picture> {
        let shot = Shot { size: self.canvas.size(), ..*shot };
        self.draw(cast, &shot)?;
        let mut picture = self.canvas.read(&self.gpu)?;
        if shot.style.labels {
            lettering::annotate(&mut picture, &annotations::for_picture(&cast.stage, glimpse, &shot))?;
        }
        Ok(picture)
    }
}
