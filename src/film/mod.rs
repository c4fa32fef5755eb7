//! Pictures and films, made without a window.

mod framing;
mod hosted;
mod lettering;
#[cfg(command_line)]
mod replay;
mod video;
mod view;

pub use framing::Framing;
#[cfg(command_line)]
pub use framing::SIDES;
#[cfg(command_line)]
pub use replay::Replay;
pub use video::VideoWriter;
#[cfg(feature = "window")]
pub use video::{FRAMES_A_SECOND, write_png};
pub use view::SimulationView;

use crate::gpu::Gpu;
use crate::model::Result;
use crate::render::{Canvas, FrameData, Picture, Renderer, Sample, Shot, annotations};
use glam::UVec2;

/// Takes pictures of one size.
pub struct OffscreenRenderer {
    gpu: Gpu,
    renderer: Renderer,
    canvas: Canvas,
}

impl OffscreenRenderer {
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        let renderer = Renderer::new(gpu, Canvas::FORMAT)?;
        let canvas = Canvas::new(gpu, size)?;
        Ok(Self { gpu: gpu.clone(), renderer, canvas })
    }

    /// Submits the drawing alone, without waiting for it.
    pub fn draw(&mut self, frame_data: &FrameData, shot: &Shot) -> Result<()> {
        self.renderer.draw(frame_data, &Shot { size: self.canvas.size(), ..*shot }, &self.canvas.view)
    }

    pub fn take(&mut self, frame_data: &FrameData, sample: &Sample, shot: &Shot) -> Result<Picture> {
        let shot = Shot { size: self.canvas.size(), shift: glam::Vec2::ZERO, ..*shot };
        self.draw(frame_data, &shot)?;
        let mut picture = self.canvas.read(&self.gpu)?;
        if shot.style.labels {
            lettering::annotate(&mut picture, &annotations::for_picture(&frame_data.scene, sample, &shot))?;
        }
        Ok(picture)
    }
}
