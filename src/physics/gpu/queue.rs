//! Keeps the device fed with short submissions, each of which sends back a status. It never blocks.

use super::blocks::{Blocks, Status};
use crate::gpu::{Cursor, Dispatcher, Download, Fence, Gpu, Pacer, Pass};
use crate::model::Result;
use std::collections::VecDeque;
use std::time::Duration;

/// One runs while the next is recorded.
const IN_FLIGHT: usize = 2;
/// Bounds the time spent recording, when steps are tiny.
const MOST_SLICES: usize = 400;

struct Submission {
    status: Download,
    work: f64,
    /// Runs through the passes that it finishes.
    rounds: u64,
    sent: Duration,
}

pub struct SubmissionQueue {
    gpu: Gpu,
    pub dispatcher: Dispatcher,
    pacer: Pacer,
    cursor: Cursor,
    blocks: Blocks,
    in_flight: VecDeque<Submission>,
    last_arrival: Duration,
    /// The caller's clock at the latest poll.
    pub now: Duration,
    pub submissions: u64,
}

impl SubmissionQueue {
    pub fn new(gpu: &Gpu, blocks: &Blocks, span: Duration) -> Self {
        Self {
            gpu: gpu.clone(),
            dispatcher: Dispatcher::new(gpu),
            pacer: Pacer::new(gpu, span),
            cursor: Cursor::default(),
            blocks: blocks.clone(),
            in_flight: VecDeque::new(),
            last_arrival: Duration::ZERO,
            now: Duration::ZERO,
            submissions: 0,
        }
    }

    pub fn has_room(&self) -> bool {
        self.in_flight.len() < IN_FLIGHT
    }

    /// The oldest submission in flight.
    pub fn fence(&self) -> Option<Fence> {
        self.in_flight.front().map(|oldest| oldest.status.fence.clone())
    }

    pub fn is_mid_round(&self) -> bool {
        !self.cursor.is_at_start()
    }

    pub fn rounds_in_flight(&self) -> u64 {
        self.in_flight.iter().map(|submission| submission.rounds).sum()
    }

    /// Submits the next part of at most `rounds` runs through `passes`.
    pub fn send(&mut self, passes: &[Pass], rounds: u64) -> Result<()> {
        let mut budget = self.pacer.budget();
        let mut slices = Vec::new();
        let mut finished = 0;
        while finished < rounds && budget > 0.0 && slices.len() < MOST_SLICES {
            self.cursor.take(passes, &mut budget, &mut slices);
            finished += u64::from(self.cursor.is_at_start());
        }
        let encoder = self.dispatcher.record(slices)?;
        let status = Download::of(&self.gpu, encoder, &[(&self.blocks.clock, 0..1), (&self.blocks.signals, 0..1)])?;
        self.submissions += 1;
        self.in_flight.push_back(Submission {
            status,
            work: self.pacer.budget() - budget,
            rounds: finished,
            sent: self.now,
        });
        self.gpu.check()
    }

    /// The status of the oldest submission, if it has arrived.
    pub fn receive(&mut self) -> Result<Option<Status>> {
        let Some(oldest) = self.in_flight.front() else { return Ok(None) };
        let Some(&[status]) = oldest.status.poll::<Status>()?.as_deref() else { return Ok(None) };
        let took = self.now.saturating_sub(oldest.sent.max(self.last_arrival));
        // Halted kernels return at once, which says nothing of their speed. Nor does a status that was waiting already.
        if status.signals.halt == 0 && !took.is_zero() {
            self.pacer.learn(oldest.work, took);
        }
        self.in_flight.pop_front();
        self.last_arrival = self.now;
        Ok(Some(status))
    }

    /// Safe at any point, since only the last submission of a trial changes the state.
    pub fn abandon_round(&mut self) {
        self.cursor = Cursor::default();
    }
}
