//! Times passes, for the benchmark. It waits for the device.

use super::{Cursor, Dispatcher, Download, Gpu, Pacer, Pass, Slice};
use crate::model::Result;
use crate::platform::Instant;
use std::time::Duration;

/// Well under the two seconds after which Windows resets a driver.
const SUBMISSION: Duration = Duration::from_millis(100);
/// A query set holds 4,096 timestamps.
const MOST_SLICES: usize = 2048;

pub struct Stopwatch {
    gpu: Gpu,
    dispatcher: Dispatcher,
    pacer: Pacer,
    /// False if the adapter has no timestamps, or once they have shown no time passing, as they do on some Macs.
    trusts_timestamps: bool,
}

impl Stopwatch {
    pub fn new(gpu: &Gpu) -> Self {
        let trusts_timestamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        Self {
            gpu: gpu.clone(),
            dispatcher: Dispatcher::new(gpu),
            pacer: Pacer::new(gpu, SUBMISSION),
            trusts_timestamps,
        }
    }

    /// The seconds that each of `passes` takes. They may be run twice.
    pub fn time(&mut self, passes: &[Pass]) -> Result<Vec<f64>> {
        passes.iter().for_each(|pass| pass.compile(&self.gpu));
        let mut cursor = Cursor::default();
        let mut seconds = vec![0.0; passes.len()];
        loop {
            let mut slices = Vec::new();
            let mut budget = self.pacer.budget();
            let began = Instant::now();
            let first = cursor.pass();
            cursor.take(passes, &mut budget, &mut slices);
            let mut times = Vec::new();
            for slices in slices.chunks(MOST_SLICES) {
                times.extend(if self.trusts_timestamps { self.by_device(slices)? } else { self.by_host(slices)? });
            }
            let is_sound = |(&time, (_, groups)): (&f64, &Slice)| {
                (time > 0.0 || groups.is_empty()) && time < 2.0 * began.elapsed().as_secs_f64()
            };
            if self.trusts_timestamps && !times.iter().zip(&slices).all(is_sound) {
                self.trusts_timestamps = false;
                return self.time(passes);
            }
            seconds[first..].iter_mut().zip(times).for_each(|(total, time)| *total += time);
            self.pacer.learn(self.pacer.budget() - budget, began.elapsed());
            if cursor.is_at_start() {
                return Ok(seconds);
            }
        }
    }

    fn by_host(&mut self, slices: &[Slice]) -> Result<Vec<f64>> {
        let time = |slice: &Slice| {
            let encoder = self.dispatcher.record([slice.clone()])?;
            let start = Instant::now();
            self.gpu.wait(self.gpu.submit(encoder)).map(|()| start.elapsed().as_secs_f64())
        };
        slices.iter().map(time).collect()
    }

    fn by_device(&mut self, slices: &[Slice]) -> Result<Vec<f64>> {
        let gpu = &self.gpu;
        let count = 2 * slices.len() as u32;
        let ty = wgpu::QueryType::Timestamp;
        let size = u64::from(count * wgpu::QUERY_SIZE);
        let stamps = gpu.device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count });
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let resolved =
            gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let mut encoder = self.dispatcher.record_timed(slices, Some(&stamps))?;
        let staging = gpu.staging(size)?;
        encoder.resolve_query_set(&stamps, 0..count, &resolved, 0);
        encoder.copy_buffer_to_buffer(&resolved, 0, &staging, 0, size);
        let ticks: Vec<[u64; 2]> = Download::from_staging(gpu, encoder, vec![staging]).wait()?;
        let tick = f64::from(gpu.queue.get_timestamp_period()) * 1e-9;
        Ok(ticks.into_iter().map(|[begin, end]| end.saturating_sub(begin) as f64 * tick).collect())
    }
}
