//! A finished run, seen through its snapshots. Between two of them, each body follows the cubic through its two ends.

use super::hosted::Hosted;
use crate::gpu::Gpu;
use crate::io;
use crate::model::{BodyId, Error, Result, State};
use crate::render::{FrameData, Sample};
use glam::DVec3;
use std::path::{Path, PathBuf};

pub struct Replay {
    gpu: Gpu,
    /// Those yet to be read, the next one last.
    later: Vec<PathBuf>,
    /// The snapshots on either side of the present, and the bodies at the present.
    before: State,
    after: Option<State>,
    pub now: State,
    /// The time of the last snapshot.
    pub end: f64,
    frame_data: FrameData,
    hosted: Hosted,
}

/// The files in `folder` whose names start with "snap", in the order of their numbers.
fn snapshots(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().map_err(Error::file(folder))?.flatten().map(|entry| entry.path());
    let is_snapshot = |path: &PathBuf| {
        path.is_file() && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"snap"))
    };
    let mut paths: Vec<PathBuf> = entries.filter(is_snapshot).collect();
    // A snapshot in several files is read whole from its first.
    let is_later_part = |path: &PathBuf| {
        path.to_string_lossy().rsplit('.').take(2).any(|piece| piece.parse::<u32>().is_ok_and(|part| part > 0))
    };
    paths.retain(|path| !is_later_part(path));
    paths.sort_by_key(|path| (path.as_os_str().len(), path.clone()));
    Ok(paths)
}

/// The position, velocity and acceleration at the share `s` of `span`.
fn between([start, end]: [DVec3; 2], [leaving, arriving]: [DVec3; 2], span: f64, s: f64) -> [DVec3; 3] {
    let chord = end - start;
    let u = 1.0 - s;
    // A body that went round much of its orbit between two snapshots would be thrown far out of it.
    let [early, late] =
        [leaving * span - chord, chord - arriving * span].map(|bend| bend.clamp_length_max(1.5 * chord.length()));
    let velocity = chord + early * (u * (1.0 - 3.0 * s)) + late * (s * (2.0 - 3.0 * s));
    let acceleration = early * (6.0 * s - 4.0) + late * (2.0 - 6.0 * s);
    [start + chord * s + early.lerp(late, s) * (s * u), velocity / span, acceleration / (span * span)]
}

impl Replay {
    pub fn open(folder: &Path, gpu: &Gpu) -> Result<Self> {
        let mut later = snapshots(folder)?;
        later.reverse();
        let (Some(last), Some(first)) = (later.first().cloned(), later.pop()) else {
            return Err(Error::input(
                folder.display(),
                "this folder has no snapshots; run saves them with --every and --snapshots",
            ));
        };
        let end = io::read(last)?.time;
        let mut before = io::read(first)?;
        (before.settings.backwards, before.checkpoint) = (end < before.time, None);
        let (frame_data, hosted) = Hosted::new(gpu, &before, None)?;
        Ok(Self { gpu: gpu.clone(), later, now: before.clone(), before, after: None, end, frame_data, hosted })
    }

    /// Gives the accelerations.
    fn move_to(&mut self, time: f64) -> Result<Vec<DVec3>> {
        let direction = self.now.settings.direction();
        while self.after.as_ref().is_none_or(|after| direction * (time - after.time) >= 0.0) {
            if let Some(after) = self.after.take() {
                self.now.bodies = after.bodies.clone();
                self.before = after;
            }
            let Some(path) = self.later.pop() else { break };
            let next = State { checkpoint: None, ..io::read(&path)? };
            if direction * (next.time - self.before.time) <= 0.0 || next.units() != self.before.units() {
                return Err(Error::input(
                    path.display(),
                    "it does not follow the snapshot before it, in time or in units",
                ));
            }
            self.after = Some(next);
        }
        let before = &self.before.bodies;
        let elapsed = time - self.before.time;
        let now = &mut self.now.bodies;
        let moved = |slot: usize| {
            let position = before.position[slot];
            let velocity = before.velocity[slot];
            let ahead = self
                .after
                .as_ref()
                .and_then(|after| Some((after, after.bodies.slot(before.id[slot])?, after.time - self.before.time)));
            let acceleration;
            // A body that is about to merge away flies straight on.
            [now.position[slot], now.velocity[slot], acceleration] = match ahead {
                Some((after, end, span)) => between(
                    [position, after.bodies.position[end]],
                    [velocity, after.bodies.velocity[end]],
                    span,
                    elapsed / span,
                ),
                None => [position + velocity * elapsed, velocity, DVec3::ZERO],
            };
            acceleration
        };
        let accelerations = (0..before.len()).map(moved).collect();
        self.now.time = time;
        Ok(accelerations)
    }

    /// What to draw at `time`, which is no earlier in the run than the last.
    pub fn present(&mut self, time: f64, wanted: &[BodyId]) -> Result<(FrameData, Sample)> {
        while let Some((number, sampled)) = self.frame_data.trails.next_sample(self.now.time, time) {
            self.move_to(sampled)?;
            Hosted::sample_trails(&self.gpu, &mut self.frame_data.trails, number, &self.now.bodies);
        }
        let accelerations = self.move_to(time)?;
        if !self.hosted.holds(&self.now.bodies) {
            (self.frame_data, self.hosted) = Hosted::new(&self.gpu, &self.now, Some(&self.frame_data.trails))?;
        }
        Ok(self.hosted.present(&self.frame_data, (&self.now.bodies, time), accelerations, wanted))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_follows_its_orbit_between_snapshots_and_never_leaves_it_far() {
        let at = |angle: f64| (DVec3::new(angle.cos(), angle.sin(), 0.0), DVec3::new(-angle.sin(), angle.cos(), 0.0));
        for (span, allowed) in [(0.5, 1e-3), (1.5, 0.02), (6.0, 1.0), (40.0, 1.0)] {
            for share in [0.0, 0.2, 0.5, 0.9, 1.0] {
                let [position, ..] = between([at(0.0).0, at(span).0], [at(0.0).1, at(span).1], span, share);
                assert!((position.length() - 1.0).abs() < allowed, "{span}, {share}");
            }
        }
    }
}
