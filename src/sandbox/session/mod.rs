//! One scene being watched and edited, and its clock.

pub mod capture;
pub mod editing;
pub mod files;
pub mod history;
pub mod link;
pub mod monitor;
pub mod playhead;
pub mod report;
pub mod unsaved;

use super::SessionEvent;
use crate::film::{FRAMES_A_SECOND, SimulationView};
use crate::games::{Challenge, Controls, pilot};
use crate::gpu::Gpu;
use crate::model::{BodyId, Presentation, Result, State, Units};
use crate::platform::Instant;
use crate::render::Shot;
use crate::simulation::{Hardware, Simulation, Target};
use capture::{Recorder, screenshot};
use files::{Source, empty_scene};
use history::{History, Timeline};
use monitor::{Monitor, Sorting};
use playhead::Playhead;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use unsaved::Unsaved;

/// Jobs wait at most this long, and one slice of a step.
const TURN: Duration = Duration::from_millis(12);

pub struct Session {
    pub(super) hardware: Hardware,
    pub(super) gpu: Gpu,
    pub(super) folder: PathBuf,
    pub(super) tell: Box<dyn Fn(SessionEvent) + Send>,
    pub(super) view: SimulationView,
    pub(super) source: Option<Source>,
    pub(super) opened: u64,
    /// How often it has gone to another time.
    pub(super) restored: u64,
    pub(super) is_edited: bool,
    /// The file that Save writes.
    pub(super) file: Option<PathBuf>,
    pub(super) playhead: Playhead,
    pub(super) selection: Arc<Vec<BodyId>>,
    pub(super) history: History,
    pub(super) timeline: Timeline,
    pub(super) monitor: Monitor,
    pub(super) unsaved: Unsaved,
    pub recorder: Recorder,
    pub(super) challenge: Option<Challenge>,
    /// How many bodies this adapter moves smoothly, once that has been measured.
    pub(super) fitted_bodies: Option<u64>,
    pub controls: Controls,
    /// The window's report is out of date.
    pub(super) stale: bool,
}

impl Session {
    pub(super) fn new(
        gpu: Gpu,
        hardware: Hardware,
        folder: PathBuf,
        tell: Box<dyn Fn(SessionEvent) + Send>,
    ) -> Result<Self> {
        let blank = State { presentation: Presentation::default(), ..empty_scene(Units::Solar) };
        Ok(Self {
            view: SimulationView::new(Simulation::new(blank, hardware.clone())?, &gpu)?,
            hardware,
            gpu,
            folder,
            tell,
            source: None,
            opened: 0,
            restored: 0,
            is_edited: false,
            file: None,
            playhead: Playhead::new(1.0),
            selection: Arc::default(),
            history: History::default(),
            timeline: Timeline::default(),
            monitor: Monitor::default(),
            unsaved: Unsaved::default(),
            recorder: Recorder::default(),
            challenge: None,
            fitted_bodies: None,
            controls: Controls::default(),
            stale: false,
        })
    }

    pub fn simulation(&mut self) -> &mut Simulation {
        &mut self.view.simulation
    }

    /// It always grows, so in a run that goes backwards it is the opposite of the user's.
    pub(super) fn time(&self) -> f64 {
        self.view.simulation.direction() * self.view.simulation.time()
    }

    /// Asks for `seconds` more of play at `speed`. Steps are as short as accuracy needs, whatever is asked.
    pub fn play(&mut self, seconds: f64, speed: f64) {
        self.playhead.play(self.time(), seconds, speed);
    }

    pub fn pause(&mut self) -> Result<()> {
        self.playhead.pause();
        self.stale = true;
        self.simulation().settle()
    }

    pub fn step(&mut self) -> Result<()> {
        self.pause()?;
        self.timeline.keep_up(&mut self.view.simulation)?;
        let next = Target::Steps(self.simulation().steps() + 1);
        while !self.view.advance(next, Instant::now() + TURN)? {}
        Ok(())
    }

    /// `None` stops the table being kept.
    pub fn sort_table(&mut self, sorting: Option<Sorting>) {
        self.monitor.sort(sorting);
        self.stale = true;
    }

    pub fn screenshot(&mut self, path: &Path, shot: Shot) -> Result<()> {
        screenshot(&self.gpu, &mut self.view, path, shot).map(|()| self.tell_saved(path))
    }

    pub fn start_recording(&mut self, path: PathBuf, shot: Shot) -> Result<()> {
        self.stale = true;
        self.recorder.start(&self.gpu, path, shot)
    }

    pub fn stop_recording(&mut self) -> Result<()> {
        self.stale = true;
        self.recorder.stop().map(|film| film.iter().for_each(|path| self.tell_saved(path)))
    }

    pub(super) fn tell_saved(&self, path: &Path) {
        (self.tell)(SessionEvent::Said(format!("Saved {}", path.display())));
    }

    pub(super) fn attempt(&mut self, job: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = job(self) {
            (self.tell)(SessionEvent::Refused(error.to_string()));
        }
    }

    pub(super) fn has_work(&self) -> bool {
        self.stale || self.is_behind()
    }

    pub(super) fn is_behind(&self) -> bool {
        let frame = if self.recorder.is_on() { self.playhead.speed / FRAMES_A_SECOND as f64 } else { 0.0 };
        self.playhead.goal > self.time() + frame
            && !pilot::has_won(self.view.simulation.last_state())
            && self.challenge.as_ref().is_none_or(|challenge| challenge.ending.is_none())
    }

    /// How long the thread may sleep.
    pub(super) fn rest(&self) -> Duration {
        self.unsaved.due_in().unwrap_or(Duration::from_secs(3600))
    }

    pub(super) fn work(&mut self) {
        if let Err(error) = self.move_on().and_then(|()| self.publish()) {
            self.playhead.pause();
            self.stale = false;
            (self.tell)(SessionEvent::Halted(error.to_string()));
        }
        if self.unsaved.due_in().is_some_and(|wait| wait.is_zero()) {
            self.attempt(Self::put_away);
        }
    }

    pub(super) fn close(mut self) {
        self.attempt(Self::stop_recording);
        self.attempt(Self::put_away);
    }

    fn move_on(&mut self) -> Result<()> {
        if !self.is_behind() {
            return Ok(());
        }
        self.timeline.keep_up(&mut self.view.simulation)?;
        let before = self.time();
        let frame = self.playhead.speed / FRAMES_A_SECOND as f64;
        let stop = self.recorder.next_frame(before, frame).unwrap_or(self.playhead.goal);
        let arrived = match self.view.simulation.last_state().presentation.pilot {
            Some(steering) => {
                if pilot::fly(&mut self.view, steering, self.controls, stop)? {
                    self.monitor.restart();
                    self.timeline.cut(self.time());
                }
                self.time() >= stop
            }
            None => self.view.advance(Target::Time(self.view.simulation.direction() * stop), Instant::now() + TURN)?,
        };
        self.stale |= self.time() > before;
        if arrived {
            self.attempt(|session| session.recorder.add_frame(&mut session.view));
        }
        Ok(())
    }
}
