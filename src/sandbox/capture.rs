//! Screenshots and films of a session.

use super::{Session, SessionEvent};
use crate::film::{OffscreenRenderer, VideoWriter, write_png};
use crate::model::{Error, Result};
use crate::render::Shot;
use std::path::{Path, PathBuf};

pub struct Recording {
    video: VideoWriter,
    path: PathBuf,
    renderer: OffscreenRenderer,
    shot: Shot,
    due: Option<f64>,
}

impl Recording {
    /// Frames are `interval` apart however long each takes to compute.
    pub fn next_frame(&mut self, now: f64, interval: f64) -> f64 {
        *self.due.insert(self.due.filter(|due| (now..=now + 2.0 * interval).contains(due)).unwrap_or(now + interval))
    }
}

impl Session {
    pub fn screenshot(&mut self, path: &Path, shot: Shot) -> Result<()> {
        let (frame_data, sample, _) = self.look(shot.follow)?;
        write_png(
            path,
            &OffscreenRenderer::new(&self.gpu, shot.size)?.take(
                &frame_data,
                &sample,
                &Shot { time: sample.time, ..shot },
            )?,
        )?;
        (self.tell)(SessionEvent::Said(format!("Saved {}", path.display())));
        Ok(())
    }

    pub fn start_recording(&mut self, path: PathBuf, shot: Shot) -> Result<()> {
        let size = shot.size / 2 * 2;
        let (video, renderer) = (VideoWriter::open(&path, size, true)?, OffscreenRenderer::new(&self.gpu, size)?);
        (self.recording, self.stale) = (Some(Recording { video, path, renderer, shot, due: None }), true);
        Ok(())
    }

    /// The camera and style of the film's next frames.
    pub fn aim_recording(&mut self, shot: Shot) {
        self.recording.iter_mut().for_each(|recording| recording.shot = shot);
    }

    pub(super) fn record_frame(&mut self) -> Result<()> {
        let Some(mut recording) = self.recording.take() else { return Ok(()) };
        let (frame_data, sample, _) = self.look(recording.shot.follow)?;
        let shot = Shot { time: sample.time, adapt: 0.08, ..recording.shot };
        recording.video.add(&recording.renderer.take(&frame_data, &sample, &shot)?)?;
        self.recording = Some(Recording { due: None, ..recording });
        Ok(())
    }

    pub fn stop_recording(&mut self) -> Result<()> {
        self.stale = true;
        let Some(Recording { video, path, .. }) = self.recording.take() else { return Ok(()) };
        if video.frames() == 0 {
            return Err(Error::input("the film", "it has no frames, since time stood still"));
        }
        video.finish().map(|()| (self.tell)(SessionEvent::Said(format!("Saved {}", path.display()))))
    }
}
