//! Recording passes, whole or in slices, and timing them.

use super::{Gpu, Kernel, Storage};
use crate::model::Result;
use std::ops::Range;
use std::time::Instant;

/// The widest alignment that an adapter asks of a uniform offset, in bytes.
const ARGS_STRIDE: usize = 256;
const MAX_GROUPS: u32 = 65_535;

#[derive(Clone)]
pub struct Pass {
    pub kernel: Kernel,
    pub groups: u32,
    /// `args.a`, `args.b` and `args.c` in the shader.
    pub args: [u32; 3],
    /// Rough cost of the whole pass, in pair interactions. A pass without one is never cut, and
    /// goes in the same submission as the pass before it.
    pub work: f64,
    pub stage: &'static str,
}

impl Pass {
    pub fn with(mut self, args: [u32; 3]) -> Self {
        self.args = args;
        self
    }

    pub fn costing(mut self, work: f64) -> Self {
        self.work = work;
        self
    }

    pub fn in_stage(mut self, stage: &'static str) -> Self {
        self.stage = stage;
        self
    }

    pub fn whole(&self) -> Slice<'_> {
        (self, 0..self.groups)
    }
}

/// Some of a pass's workgroups.
pub type Slice<'a> = (&'a Pass, Range<u32>);

pub(super) fn args_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &[wgpu::BindGroupLayoutEntry {
            binding: 0,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Uniform,
                has_dynamic_offset: true,
                min_binding_size: None,
            },
            count: None,
        }],
    })
}

/// Holds the arguments of one submission at a time, so each thread needs its own.
pub struct Dispatcher {
    gpu: Gpu,
    args: Option<(Storage, wgpu::BindGroup)>,
}

impl Dispatcher {
    pub fn new(gpu: &Gpu) -> Self {
        let gpu = gpu.clone();
        Self { gpu, args: None }
    }

    /// Commands for `slices`. Submit them before recording more.
    pub fn record<'a>(&mut self, slices: impl IntoIterator<Item = Slice<'a>>) -> Result<wgpu::CommandEncoder> {
        self.record_timed(slices, None)
    }

    /// Submits whole passes without waiting.
    pub fn run(&mut self, passes: &[Pass]) -> Result<()> {
        let encoder = self.record(passes.iter().map(Pass::whole))?;
        self.gpu.submit(encoder);
        self.gpu.check()
    }

    /// Runs `slices` and gives the seconds they took: by timestamps, where the adapter has them.
    pub fn time<'a>(&mut self, slices: impl IntoIterator<Item = Slice<'a>>) -> Result<f64> {
        let gpu = self.gpu.clone();
        if !gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            let (encoder, start) = (self.record(slices)?, Instant::now());
            gpu.wait(gpu.submit(encoder))?;
            return Ok(start.elapsed().as_secs_f64());
        }
        let stamps = gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2,
        });
        let resolved = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 16,
            usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: false,
        });
        let (mut encoder, staging) = (self.record_timed(slices, Some(&stamps))?, gpu.staging(16));
        encoder.resolve_query_set(&stamps, 0..2, &resolved, 0);
        encoder.copy_buffer_to_buffer(&resolved, 0, &staging, 0, 16);
        let mut ticks = [0u64; 2];
        gpu.read_back(encoder, staging).finish(&gpu, bytemuck::bytes_of_mut(&mut ticks))?;
        Ok(ticks[1].saturating_sub(ticks[0]) as f64 * f64::from(gpu.queue.get_timestamp_period()) * 1e-9)
    }

    fn record_timed<'a>(
        &mut self,
        slices: impl IntoIterator<Item = Slice<'a>>,
        stamps: Option<&wgpu::QuerySet>,
    ) -> Result<wgpu::CommandEncoder> {
        let within_limit = |(pass, groups): Slice<'a>| {
            let starts = groups.clone().step_by(MAX_GROUPS as usize);
            starts.map(move |start| (pass, start..groups.end.min(start + MAX_GROUPS)))
        };
        let slices: Vec<Slice> = slices.into_iter().flat_map(within_limit).collect();
        let args = self.write_args(&slices)?;
        let mut encoder = self.gpu.encoder();
        let mut compute = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: None,
            timestamp_writes: stamps.map(|query_set| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(0),
                end_of_pass_write_index: Some(1),
            }),
        });
        for (index, (pass, groups)) in slices.iter().enumerate() {
            let (pipeline, buffers) = pass.kernel.compiled(&self.gpu);
            compute.set_pipeline(&pipeline.compute);
            compute.set_bind_group(0, buffers, &[]);
            compute.set_bind_group(1, &args, &[(index * ARGS_STRIDE) as u32]);
            compute.dispatch_workgroups(groups.end - groups.start, 1, 1);
        }
        drop(compute);
        Ok(encoder)
    }

    fn write_args(&mut self, slices: &[Slice]) -> Result<wgpu::BindGroup> {
        let mut words = vec![0u32; slices.len() * ARGS_STRIDE / 4];
        for (words, (pass, groups)) in words.chunks_mut(ARGS_STRIDE / 4).zip(slices) {
            words[0] = groups.start;
            words[1..4].copy_from_slice(&pass.args);
        }
        let (storage, group) = match self.args.take() {
            Some(args) if args.0.bytes() >= 4 * words.len() as u64 => args,
            _ => self.allocate_args(words.len().next_power_of_two())?,
        };
        storage.write(&self.gpu, 0, &words);
        self.args = Some((storage, group.clone()));
        Ok(group)
    }

    fn allocate_args(&self, words: usize) -> Result<(Storage, wgpu::BindGroup)> {
        let storage = Storage::new::<u32>(&self.gpu, words)?;
        let group = self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &args_layout(&self.gpu),
            entries: &[wgpu::BindGroupEntry {
                binding: 0,
                resource: wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    buffer: storage.block(),
                    offset: 0,
                    size: wgpu::BufferSize::new(16),
                }),
            }],
        });
        Ok((storage, group))
    }
}
