//! Screenshots and films of a session.

use crate::film::{OffscreenRenderer, SimulationView, VideoWriter, write_png};
use crate::gpu::Gpu;
use crate::model::{Error, Result};
use crate::render::{Picture, Shot};
use std::path::{Path, PathBuf};

struct Recording {
    video: VideoWriter,
    path: PathBuf,
    renderer: OffscreenRenderer,
    shot: Shot,
    /// The time of the next frame.
    due: Option<f64>,
}

#[derive(Default)]
pub struct Recorder(Option<Recording>);

fn picture(view: &mut SimulationView, renderer: &mut OffscreenRenderer, shot: Shot) -> Result<Picture> {
    let (frame_data, sample) = view.present(shot.follow.as_slice())?;
    renderer.take(&frame_data, &sample, &Shot { time: sample.time, ..shot })
}

pub fn screenshot(gpu: &Gpu, view: &mut SimulationView, path: &Path, shot: Shot) -> Result<()> {
    write_png(path, &picture(view, &mut OffscreenRenderer::new(gpu, shot.size)?, shot)?)
}

impl Recorder {
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    pub(in crate::sandbox) fn start(&mut self, gpu: &Gpu, path: PathBuf, shot: Shot) -> Result<()> {
        let size = shot.size / 2 * 2;
        let video = VideoWriter::open(&path, size, true)?;
        let renderer = OffscreenRenderer::new(gpu, size)?;
        self.0 = Some(Recording { video, path, renderer, shot, due: None });
        Ok(())
    }

    /// Sets the camera and style of the film's next frames.
    pub fn aim(&mut self, shot: Shot) {
        self.0.iter_mut().for_each(|recording| recording.shot = shot);
    }

    /// Frames are `interval` apart however long each takes to compute.
    pub(in crate::sandbox) fn next_frame(&mut self, now: f64, interval: f64) -> Option<f64> {
        let due = &mut self.0.as_mut()?.due;
        Some(*due.insert(due.filter(|due| (now..=now + 2.0 * interval).contains(due)).unwrap_or(now + interval)))
    }

    /// A failure ends the recording.
    pub(in crate::sandbox) fn add_frame(&mut self, view: &mut SimulationView) -> Result<()> {
        let Some(mut recording) = self.0.take() else { return Ok(()) };
        recording.video.add(&picture(view, &mut recording.renderer, Shot { adapt: 0.08, ..recording.shot })?)?;
        self.0 = Some(Recording { due: None, ..recording });
        Ok(())
    }

    /// Gives the path of the film, if one was being recorded.
    pub(in crate::sandbox) fn stop(&mut self) -> Result<Option<PathBuf>> {
        let Some(Recording { video, path, .. }) = self.0.take() else { return Ok(None) };
        if video.frames() == 0 {
            return Err(Error::input("the film", "it has no frames, since time stood still"));
        }
        video.finish().map(|()| Some(path))
    }
}
