//! Where a step's time, work and memory go. It is for the benchmark, and waits for the device.

use super::program::{Gravity, Trial};
use super::{GpuEngine, Work, blocks};
use crate::gpu::{Resources, Stopwatch};
use crate::model::Result;
use crate::physics::{Request, complete};

/// One kernel's share of a step.
#[derive(Clone, Debug)]
pub struct KernelTime {
    pub name: &'static str,
    pub stage: &'static str,
    pub seconds: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// In the order of the step.
    pub kernels: Vec<KernelTime>,
    pub dispatches: usize,
    pub bytes: u64,
    pub tree: Option<Work>,
}

impl GpuEngine {
    /// How many submissions have carried its steps so far.
    pub fn submissions(&self) -> u64 {
        self.queue.submissions
    }

    /// Times one step, kernel by kernel. The step is kept if it passes.
    pub fn profile(&mut self) -> Result<Profile> {
        let mut stopwatch = Stopwatch::new(&self.device.gpu);
        let (passes, seconds) = loop {
            complete(self, Request::Settle, |_| {})?;
            let (passes, steps) = (self.program(Trial::Step)?, self.status.clock.steps.wrapping_add(2));
            self.set_goal(blocks::Goal { time: [1e37, 0.0], steps, partial_span: 0.0 });
            self.previewed = None;
            let seconds = stopwatch.time(&passes)?;
            self.queue.send(&[], 1)?;
            let (fence, known) = (self.queue.fence(), self.programs.len());
            fence.map(|fence| fence.wait()).transpose()?;
            complete(self, Request::Settle, |_| {})?;
            // Recovering from a fault drops the programs, and the step that met it was cut short.
            if self.programs.len() == known {
                break (passes, seconds);
            }
        };
        let mut kernels: Vec<KernelTime> = Vec::new();
        let reordered =
            if self.status.clock.reordering == 0 { 1.0 } else { 1.0 / f64::from(self.params.reorder_every) };
        for (pass, seconds) in passes.iter().zip(seconds) {
            let (name, stage) = (pass.name(), pass.stage);
            let seconds = seconds * if stage == "reorder" { reordered } else { 1.0 };
            match kernels.iter_mut().find(|known| (known.name, known.stage) == (name, stage)) {
                Some(known) => known.seconds += seconds,
                None => kernels.push(KernelTime { name, stage, seconds }),
            }
        }
        let tree = match &self.gravity {
            Gravity::Tree(tree) => Some(tree.work(&self.scope())?),
            _ => None,
        };
        let of_contacts = self.contacts.as_ref().map_or(0, |contacts| contacts.bytes());
        let bytes = self.store.bytes()
            + self.work.field.bytes()
            + self.work.exported.bytes()
            + self.gravity.bytes()
            + of_contacts;
        Ok(Profile { kernels, dispatches: passes.len(), bytes, tree })
    }
}
