//! Screenshots and films of a session.

use super::{News, Session};
use crate::film::{Photographer, Reel, write_png};
use crate::model::{Error, Result};
use crate::render::Shot;
use std::path::{Path, PathBuf};

pub struct Recording {
    reel: Reel,
    path: PathBuf,
    photographer: Photographer,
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
        let (cast, glimpse, _) = self.look(shot.follow)?;
        write_png(
            path,
            &Photographer::new(&self.gpu, shot.size)?.take(&cast, &glimpse, &Shot { time: glimpse.time, ..shot })?,
        )?;
        (self.tell)(News::Said(format!("Saved {}", path.display())));
        Ok(())
    }

    pub fn start_recording(&mut self, path: PathBuf, shot: Shot) -> Result<()> {
        let size = shot.size / 2 * 2;
        let (reel, photographer) = (Reel::open(&path, size, true)?, Photographer::new(&self.gpu, size)?);
        (self.recording, self.stale) = (Some(Recording { reel, path, photographer, shot, due: None }), true);
        Ok(())
    }

    /// The camera and style of the film's next frames.
    pub fn aim_recording(&mut self, shot: Shot) {
        self.recording.iter_mut().for_each(|recording| recording.shot = shot);
    }

    pub(super) fn record_frame(&mut self) -> Result<()> {
        let Some(mut recording) = self.recording.take() else { return Ok(()) };
        let (cast, glimpse, _) = self.look(recording.shot.follow)?;
        let shot = Shot { time: glimpse.time, adapt: 0.08, ..recording.shot };
        recording.reel.add(&recording.photographer.take(&cast, &glimpse, &shot)?)?;
        self.recording = Some(Recording { due: None, ..recording });
        Ok(())
    }

    pub fn stop_recording(&mut self) -> Result<()> {
        self.stale = true;
        let Some(Recording { reel, path, .. }) = self.recording.take() else { return Ok(()) };
        if reel.frames() == 0 {
            return Err(Error::input("the film", "it has no frames, since time stood still"));
        }
        reel.finish().map(|()| (self.tell)(News::Said(format!("Saved {}", path.display()))))
    }
}
