//! Where a step's time, work and memory go.

use super::program::Solver;
use super::tree::Work;
use super::{GpuEngine, blocks};
use crate::gpu::{Pass, Storage};
use crate::model::Result;
use crate::physics::{Engine, Goal};
use std::time::Instant;

#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// Seconds on the device, in the order of the step.
    pub stages: Vec<(&'static str, f64)>,
    pub dispatches: usize,
    pub bytes: u64,
    pub tree: Option<Work>,
}

impl GpuEngine {
    /// How many submissions have carried its steps so far.
    pub fn submissions(&self) -> u64 {
        self.conveyor.submissions
    }

    /// Times a trial step, stage by stage, and leaves the state as it is.
    pub fn profile(&mut self) -> Result<Profile> {
        self.advance(Goal { time: self.clock().time, steps: self.steps }, Instant::now())?;
        // The timed trial cannot grow a full list, so a twin goes first.
        self.previewed = None;
        self.preview(self.clock().time)?;
        self.previewed = None;
        // A preview's first pass starts a trial that no goal holds back.
        let step = &self.program.step;
        let passes =
            [&self.program.preview[..1], &step[1..step.len() - self.program.adopt.len()], &self.program.adopt].concat();
        let mut stages: Vec<(&'static str, f64)> = Vec::new();
        for run in passes.chunk_by(|a, b| a.stage == b.stage) {
            let seconds = self.conveyor.time(run)?;
            match stages.iter_mut().find(|(stage, _)| *stage == run[0].stage) {
                Some((_, total)) => *total += seconds,
                None => stages.push((run[0].stage, seconds)),
            }
        }
        let tree = match &self.solver {
            Solver::Tree(tree) => Some(tree.work(&self.gpu, &mut self.conveyor.dispatcher)?),
            _ => None,
        };
        if let Some((_, seconds)) = stages.iter_mut().find(|(stage, _)| *stage == "contacts") {
            *seconds = self.time_contacts()?;
        }
        Ok(Profile {
            stages,
            dispatches: self.program.step.len(),
            bytes: self.buffers.values().map(Storage::bytes).sum::<u64>() + self.solver.own_bytes(),
            tree,
        })
    }

    /// A trial of no length has no contacts to find, so these are timed on a whole one that is then dropped.
    fn time_contacts(&mut self) -> Result<f64> {
        self.set_goal(blocks::Goal { preview: self.status.clock.dt, ..self.goal });
        let contacts = self.program.step.iter().filter(|pass| pass.stage == "contacts");
        let passes: Vec<Pass> = self.program.preview[..1].iter().chain(contacts).cloned().collect();
        self.conveyor.time(&passes)
    }
}
