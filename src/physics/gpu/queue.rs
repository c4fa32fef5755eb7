//! Keeps the device fed with short submissions, each of which sends back a status.

use super::blocks::{self, Status};
use crate::gpu::{Bindings, Cursor, Dispatcher, Gpu, Pacer, Pass, ReadBack, Storage};
use crate::model::Result;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// One runs while the next is recorded.
const IN_FLIGHT: usize = 2;
/// Bounds the time spent recording, when steps are tiny.
const MOST_SLICES: usize = 400;

struct Batch {
    status: ReadBack,
    work: f64,
    /// Steps that it finishes.
    rounds: u64,
    sent: Instant,
}

pub struct SubmissionQueue {
    gpu: Gpu,
    pub dispatcher: Dispatcher,
    pacer: Pacer,
    cursor: Cursor,
    clock: Storage,
    signals: Storage,
    batches: VecDeque<Batch>,
    spare: Vec<wgpu::Buffer>,
    last_arrival: Instant,
    pub submissions: u64,
}

impl SubmissionQueue {
    pub fn new(gpu: &Gpu, buffers: &Bindings, span: Duration) -> Self {
        Self {
            gpu: gpu.clone(),
            dispatcher: Dispatcher::new(gpu),
            pacer: Pacer::new(gpu, span),
            cursor: Cursor::default(),
            clock: buffers["clock"].clone(),
            signals: buffers["signals"].clone(),
            batches: VecDeque::new(),
            spare: Vec::new(),
            last_arrival: Instant::now(),
            submissions: 0,
        }
    }

    pub fn has_room(&self) -> bool {
        self.batches.len() < IN_FLIGHT
    }

    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    pub fn is_mid_round(&self) -> bool {
        !self.cursor.is_at_start()
    }

    pub fn rounds_in_flight(&self) -> u64 {
        self.batches.iter().map(|batch| batch.rounds).sum()
    }

    /// Submits the next part of at most `rounds` runs through `passes`.
    pub fn send(&mut self, passes: &[Pass], rounds: u64) -> Result<()> {
        let (mut budget, mut slices, mut finished) = (self.pacer.budget(), Vec::new(), 0);
        while finished < rounds && budget > 0.0 && slices.len() < MOST_SLICES {
            self.cursor.take(passes, &mut budget, &mut slices);
            finished += u64::from(self.cursor.is_at_start());
        }
        let mut encoder = self.dispatcher.record(slices)?;
        let staging = self.spare.pop().unwrap_or_else(|| self.gpu.staging(size_of::<Status>() as u64));
        let (clock, signals) = (size_of::<blocks::Clock>() as u64, size_of::<blocks::Signals>() as u64);
        encoder.copy_buffer_to_buffer(self.clock.block(), 0, &staging, 0, clock);
        encoder.copy_buffer_to_buffer(self.signals.block(), 0, &staging, clock, signals);
        self.submissions += 1;
        self.batches.push_back(Batch {
            sent: Instant::now(),
            status: self.gpu.read_back(encoder, staging),
            work: self.pacer.budget() - budget,
            rounds: finished,
        });
        self.gpu.check()
    }

    /// Waits for the oldest submission, while any later one keeps the device busy.
    pub fn receive(&mut self) -> Result<Option<Status>> {
        let Some(batch) = self.batches.pop_front() else {
            return Ok(None);
        };
        let mut status = Status::default();
        self.spare.push(batch.status.finish(&self.gpu, bytemuck::bytes_of_mut(&mut status))?);
        // Halted kernels return at once, which says nothing of their speed.
        if status.signals.halt == 0 {
            self.pacer.learn(batch.work, batch.sent.max(self.last_arrival).elapsed());
        }
        self.last_arrival = Instant::now();
        Ok(Some(status))
    }

    /// Finishes the round in progress, or runs a new one if `start`, and gives the last status.
    pub fn complete(&mut self, passes: &[Pass], mut start: bool) -> Result<Option<Status>> {
        let mut last: Option<Status> = None;
        loop {
            if last.is_some_and(|status| status.signals.halt != 0) {
                self.abandon_round();
            }
            if (start || self.is_mid_round()) && self.has_room() {
                self.send(passes, 1)?;
                start = false;
            } else if let Some(status) = self.receive()? {
                last = Some(status);
            } else {
                return Ok(last);
            }
        }
    }

    /// The seconds that `passes` take on the device, in submissions of the usual length.
    pub fn time(&mut self, passes: &[Pass]) -> Result<f64> {
        let (mut cursor, mut seconds) = (Cursor::default(), 0.0);
        loop {
            let mut slices = Vec::new();
            cursor.take(passes, &mut self.pacer.budget(), &mut slices);
            seconds += self.dispatcher.time(slices)?;
            if cursor.is_at_start() {
                return Ok(seconds);
            }
        }
    }

    /// Safe at any point, since only the last submission of a step changes the state.
    pub fn abandon_round(&mut self) {
        self.cursor = Cursor::default();
    }
}
