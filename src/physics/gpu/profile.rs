//! Where a step's time, work and memory go. It is for the benchmark, and waits for the device.

use super::program::{Gravity, Trial};
use super::{GpuEngine, Load, Work, blocks};
use crate::gpu::{Resources, Stopwatch};
use crate::model::Result;
use crate::physics::{Request, complete};

/// One kernel's share of a step.
#[derive(Clone, Debug)]
pub struct KernelTime {
    pub name: &'static str,
    pub stage: &'static str,
    pub seconds: f64,
    pub threads: u64,
    pub dispatches: u64,
    /// Of workgroup memory, for each thread.
    pub workgroup_bytes: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// In the order of the step.
    pub kernels: Vec<KernelTime>,
    pub dispatches: usize,
    /// The share of the bodies that got a force.
    pub active: f64,
    pub bytes: u64,
}

impl GpuEngine {
    /// How many submissions have carried its steps so far.
    pub fn submissions(&self) -> u64 {
        self.queue.submissions
    }

    /// Those of its next step.
    #[cfg(test)]
    pub fn dispatches(&self) -> Result<usize> {
        self.trial_passes(Trial::Step).map(|passes| passes.len())
    }

    /// Takes a step, and counts how each of its kernels fills a GPU.
    pub fn kernel_loads(&mut self) -> Result<Vec<(KernelTime, Load)>> {
        complete(self, Request::Settle, |_| {})?;
        if let Gravity::Tree(tree) = &mut self.gravity {
            tree.start_recording(&self.device.gpu)?;
            self.programs.clear();
        }
        let kernels = self.profile()?.kernels;
        let counted = if let Gravity::Tree(tree) = &self.gravity { tree.loads(&self.scope())? } else { Vec::new() };
        let with_load = |kernel: KernelTime| {
            let load = counted.iter().find(|(name, _)| *name == kernel.name).map(|&(_, load)| load);
            let load = load.unwrap_or_else(|| self.regular_load(&kernel));
            let load = Load { workgroup_bytes: kernel.workgroup_bytes, ..load };
            (kernel, load)
        };
        Ok(kernels.into_iter().map(with_load).collect())
    }

    /// For a kernel that reads no list, from the loop and the accesses in its source.
    fn regular_load(&self, kernel: &KernelTime) -> Load {
        let bodies = self.slots() as f64;
        let tuning = &self.device.tuning;
        let dispatches = kernel.dispatches as f64;
        let threads = kernel.threads as f64 / dispatches;
        let row = super::Store::bytes_each(self.store.features) as f64;
        // Items in a dispatch, and bytes for each body in a dispatch.
        let (items, bytes_each) = match kernel.name.rsplit('/').next().unwrap_or_default() {
            "keys" => (bodies, 64.0),
            "sort_count" | "sort_scatter" => (bodies, if kernel.name.ends_with("count") { 8.0 } else { 24.0 }),
            "next_word" => (bodies, 20.0),
            "sorted_keys" => (bodies, 40.0),
            "mark" => (bodies, 32.0),
            "criterion" => (bodies, if self.method.dt.is_none() && !self.method.own_steps { 36.0 } else { 16.0 }),
            "kick" => (bodies, 128.0),
            "probe_sum" => (bodies, 56.0),
            "sources" => (bodies, 88.0),
            "sum" => (
                bodies * bodies / dispatches / tuning.targets as f64,
                16.0 * bodies / dispatches / (tuning.width * tuning.targets) as f64,
            ),
            _ if kernel.stage == "reorder" => (bodies, 2.0 * row / dispatches / f64::from(self.params.reorder_every)),
            _ => (threads, 0.0),
        };
        let turns = (items / threads).ceil();
        Load {
            busy_lanes: items / (turns * threads.max(32.0)),
            longest_chain: (turns * dispatches) as u64,
            bytes_moved: bytes_each * bodies * dispatches,
            ..Load::default()
        }
    }

    /// Times one step, kernel by kernel. The step is kept if it passes.
    pub fn profile(&mut self) -> Result<Profile> {
        let mut stopwatch = Stopwatch::new(&self.device.gpu);
        let (passes, seconds) = loop {
            complete(self, Request::Settle, |_| {})?;
            let has_few = self.for_few.is_some() && self.status.clock.due <= self.params.few_targets;
            let passes = self.program(if has_few { Trial::StepOfFew } else { Trial::Step })?;
            let steps = self.status.clock.steps.wrapping_add(2);
            self.set_goal(blocks::Goal { time: [super::stepping::LATEST_TIME as f32, 0.0], steps, partial_span: 0.0 });
            self.previewed = None;
            let seconds = stopwatch.time(&passes)?;
            self.queue.send(&[], 1)?;
            let fence = self.queue.fence();
            let known = self.programs.len();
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
            let name = pass.name();
            let stage = pass.stage;
            let seconds = seconds * if stage == "reorder" { reordered } else { 1.0 };
            match kernels.iter_mut().find(|known| (known.name, known.stage) == (name, stage)) {
                Some(known) => {
                    (known.seconds, known.threads) = (known.seconds + seconds, known.threads + pass.threads());
                    known.dispatches += 1;
                }
                None => {
                    let workgroup_bytes = pass.workgroup_bytes_each();
                    kernels.push(KernelTime {
                        name,
                        stage,
                        seconds,
                        threads: pass.threads(),
                        dispatches: 1,
                        workgroup_bytes,
                    });
                }
            }
        }
        let active = f64::from(self.status.clock.targets) / self.slots() as f64;
        Ok(Profile { kernels, dispatches: passes.len(), active, bytes: self.bytes() })
    }

    /// That of the latest evaluation, if there is a tree.
    pub fn tree_work(&self) -> Result<Option<Work>> {
        let Gravity::Tree(tree) = &self.gravity else { return Ok(None) };
        tree.work(&self.scope()).map(Some)
    }

    /// What it holds on the device.
    pub(super) fn bytes(&self) -> u64 {
        let of_contacts = self.contacts.as_ref().map_or(0, |contacts| contacts.bytes());
        self.store.bytes() + self.work.field.bytes() + self.work.exported.bytes() + self.gravity.bytes() + of_contacts
    }
}
