//! Answers a fault: grows what was full, so that the trial can be taken again, or says why the run must stop.

use super::blocks::{halt, id_of};
use super::program::Gravity;
use super::{GpuEngine, Round};
use crate::gpu::Fence;
use crate::model::{Error, Result};
use crate::physics::{ContactLimit, Engine, Relativity};

impl GpuEngine {
    /// Nothing may be in flight. It must be called again after any fence that it gives.
    pub(super) fn recover(&mut self) -> Result<Option<Fence>> {
        let time = self.clock().time;
        let faults = self.status.faults();
        let gpu = self.device.gpu.clone();
        if faults & halt::NOT_FINITE != 0 {
            return Err(Error::not_finite(time, format!("body {}", id_of(self.status.signals.not_finite_id))));
        } else if faults & halt::STEP_VANISHED != 0 {
            return Err(Error::step_vanished(time));
        } else if faults & halt::PLUNGED != 0 {
            return Err(Relativity::plunged(time, "a body"));
        } else if faults & halt::CROWDED != 0 {
            let cause = "tens of thousands of bodies are within one step's reach of another; try a shorter `dt`";
            return Err(Error::Stopped { time, cause: cause.to_owned() });
        }
        let limits = [
            (halt::TOO_MANY_IMPACTS, ContactLimit::Impacts),
            (halt::TOO_MANY_BOUNCES, ContactLimit::Bounces),
            (halt::DEEP_OVERLAP, ContactLimit::Overlap),
        ];
        if let Some((_, limit)) = limits.into_iter().find(|(bit, _)| faults & bit != 0) {
            return Err(limit.error(time));
        }
        match (&mut self.contacts, &mut self.gravity) {
            _ if faults & halt::COMPACTION_DUE != 0 => self.agenda.push_front(Round::Compact),
            (Some(contacts), _) if faults & (halt::ROUNDS_SHORT | halt::MERGERS_FULL) != 0 => {
                contacts.grow(&gpu, faults)?;
                self.fit_sum_for_few()?;
            }
            (Some(contacts), _) if faults & halt::EVENTS_FULL != 0 => {
                if let Some(fence) = contacts.events.fetch(&gpu, self.status.clock.events)? {
                    return Ok(Some(fence));
                }
                contacts.events.fit(&gpu, self.status.signals.events as usize)?;
            }
            (_, Gravity::Tree(tree)) => {
                let download = self.level_sizes.take().map_or_else(|| tree.index.download_level_sizes(&gpu), Ok)?;
                match download.poll()? {
                    Some(sizes) => tree.grow(&gpu, faults, &sizes)?,
                    None => return Ok(Some(self.level_sizes.insert(download).fence.clone())),
                }
            }
            _ => return Err(Error::Device("this driver cut a long loop short".to_owned())),
        }
        self.programs.clear();
        self.status.signals.halt = 0;
        self.blocks.signals.prefix::<u32>().write(&gpu, 0);
        Ok(None)
    }
}
