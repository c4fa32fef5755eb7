//! What a session tells the window.

use crate::games::Challenge;
use crate::model::{Body, BodyId, Presentation, Result, Settings, State, World};
use crate::render::{FrameData, Sample, SampledBody};
use crate::sandbox::{Reading, ReducedModel, Row, Session, SessionEvent};
use std::sync::Arc;

/// A large selection is seen through this many of its bodies.
pub const SELECTION_SAMPLE: usize = 1500;

/// The session at one moment.
#[derive(Clone)]
pub struct Report {
    pub frame_data: FrameData,
    pub sample: Sample,
    pub model: ReducedModel,
    pub count: usize,
    pub settings: Settings,
    pub world: World,
    pub presentation: Presentation,
    /// How many scenes have been opened, and the latest one's usual time for each second.
    pub opened: u64,
    pub usual_speed: f64,
    /// How often the session has gone to another time.
    pub restored: u64,
    /// The file that Save writes.
    pub file: Option<std::path::PathBuf>,
    pub pilot_has_won: bool,
    pub selection: Arc<Vec<BodyId>>,
    /// The selection as one body, and in full if it is one body.
    pub selected: Option<SampledBody>,
    pub only_selected: Option<Body>,
    /// The name and distance of that body's nearest neighbour.
    pub neighbour: Option<(String, f64)>,
    pub can_undo: bool,
    pub can_redo: bool,
    pub checkpoints: Vec<f64>,
    pub readings: Arc<Vec<Reading>>,
    pub rows: Arc<Vec<Row>>,
    pub on_gpu: bool,
    pub uses_tree: bool,
    pub recording: bool,
    pub challenge: Option<Challenge>,
}

impl Session {
    /// What the device shows now, with a sample of the selection in the sample.
    pub(in crate::sandbox) fn look(&mut self, follow: Option<BodyId>) -> Result<(FrameData, Sample, ReducedModel)> {
        let sample = self.selection.iter().step_by(self.selection.len().div_ceil(SELECTION_SAMPLE).max(1));
        let (frame_data, sample) =
            self.view.present(&sample.copied().chain(follow).chain(self.monitor.followed).collect::<Vec<_>>())?;
        let model = ReducedModel::new(&self.view.simulation, &frame_data.scene, &sample);
        Ok((frame_data, sample, model))
    }

    /// Keeps this body in every sample, for a camera that follows it.
    pub fn keep_in_sight(&mut self, id: Option<BodyId>) {
        (self.monitor.followed, self.stale) = (id, true);
    }

    pub(in crate::sandbox) fn publish(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.stale) || self.opened == 0 {
            return Ok(());
        }
        let resting = !self.is_behind() && self.playhead.goal < self.time();
        if let Some(notice) = self.view.simulation.fragment_notice()
            && !std::mem::replace(&mut self.monitor.has_told_of_fragments, true)
        {
            (self.tell)(SessionEvent::Said(notice.replace('`', "")));
        }
        if let Some(loss) = self.monitor.keep_up(&mut self.view.simulation, resting)? {
            self.playhead.pause();
            (self.tell)(SessionEvent::Halted(loss.to_string().replace('`', "")));
        }
        let (frame_data, sample, model) = self.look(None)?;
        let collisions = self.simulation().take_collisions()?;
        if let Some(challenge) = &mut self.challenge {
            challenge.judge(&sample.bodies, &collisions, |body| {
                model.primary(body, &[body.id]).map(|primary| primary.position)
            });
            if let Err(error) = challenge.keep_score(&self.folder) {
                (self.tell)(SessionEvent::Refused(error.to_string()));
            }
        }
        let simulation = &self.view.simulation;
        let State { bodies, settings, world, presentation, .. } = simulation.last_state();
        let selected = sample.as_one(&self.selection, SELECTION_SAMPLE);
        let report = Report {
            only_selected: selected.filter(|_| self.selection.len() == 1).and_then(|seen| seen.completed(bodies)),
            selected,
            neighbour: self.monitor.neighbour.clone(),
            selection: self.selection.clone(),
            count: simulation.count(),
            settings: *settings,
            world: world.clone(),
            presentation: presentation.clone(),
            opened: self.opened,
            restored: self.restored,
            file: self.file.clone(),
            pilot_has_won: crate::games::pilot::has_won(simulation.last_state()),
            usual_speed: self.playhead.usual_speed,
            can_undo: self.history.can_undo(),
            can_redo: self.history.can_redo(),
            checkpoints: self.timeline.times(),
            readings: self.monitor.readings.clone(),
            rows: self.monitor.rows.clone(),
            on_gpu: simulation.gpu().is_some(),
            uses_tree: simulation.method().tree_accuracy.is_some(),
            recording: self.recorder.is_on(),
            challenge: self.challenge.clone(),
            frame_data,
            sample,
            model,
        };
        (self.tell)(SessionEvent::Report(Box::new(report)));
        if !collisions.is_empty() {
            (self.tell)(SessionEvent::Collisions(collisions));
        }
        Ok(())
    }
}
