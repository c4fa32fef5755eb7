//! Recording passes, whole or in slices.

use super::kernel::BoundShader;
use super::{Array, Gpu};
use crate::model::Result;
use std::ops::Range;
use std::sync::Arc;

/// The room for one dispatch's arguments: the widest alignment that an adapter asks of a uniform offset.
const ARGS_BYTES: usize = 256;
/// Along one axis of a dispatch.
const MAX_GROUPS: u32 = 65_535;

/// Where a submission may end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slicing {
    /// Neither before this pass nor within it.
    JoinsPrevious,
    /// Before any of its workgroups. `work` is the rough cost of them all, in pair interactions.
    Divisible { work: f64 },
}

/// A kernel with its arguments and its number of workgroups.
#[derive(Clone)]
pub struct Pass {
    kernel: Arc<BoundShader>,
    args: Arc<[u8]>,
    pub groups: u32,
    pub slicing: Slicing,
    /// The part of a step that the benchmark counts it in.
    pub stage: &'static str,
}

impl Pass {
    pub(super) fn new(kernel: Arc<BoundShader>, groups: u32, args: &[u8]) -> Self {
        Self { kernel, args: args.into(), groups, slicing: Slicing::JoinsPrevious, stage: "" }
    }

    /// Lets the pass be cut into slices. It costs about `each` pair interactions for each of `items`.
    pub fn costing(self, each: usize, items: usize) -> Self {
        Self { slicing: Slicing::Divisible { work: (each as f64 * items as f64).max(1.0) }, ..self }
    }

    pub fn in_stage(self, stage: &'static str) -> Self {
        Self { stage, ..self }
    }

    pub fn threads(&self) -> u64 {
        u64::from(self.groups) * u64::from(self.kernel.shader.width)
    }

    /// The workgroup memory that its kernel declares, in bytes for each thread.
    pub fn workgroup_bytes_each(&self) -> f64 {
        let shader = &self.kernel.shader;
        f64::from(shader.workgroup_bytes()) / f64::from(shader.width)
    }

    pub fn whole(&self) -> Slice<'_> {
        (self, 0..self.groups)
    }

    pub(super) fn compile(&self, gpu: &Gpu) {
        self.kernel.compiled(gpu);
    }

    /// The shader's path under `shaders/`.
    pub fn name(&self) -> &'static str {
        self.kernel.shader.name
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
    args: Option<(Array<u32>, wgpu::BindGroup)>,
}

impl Dispatcher {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), args: None }
    }

    /// Commands for `slices`. Submit them before recording more.
    pub fn record<'a>(&mut self, slices: impl IntoIterator<Item = Slice<'a>>) -> Result<wgpu::CommandEncoder> {
        self.record_timed(&slices.into_iter().collect::<Vec<Slice>>(), None)
    }

    /// Submits whole passes without waiting.
    pub fn run(&mut self, passes: &[Pass]) -> Result<()> {
        let encoder = self.record(passes.iter().map(Pass::whole))?;
        self.gpu.submit(encoder);
        self.gpu.check()
    }

    /// With `stamps`, each slice writes the times at which it begins and ends.
    pub(super) fn record_timed(
        &mut self,
        slices: &[Slice],
        stamps: Option<&wgpu::QuerySet>,
    ) -> Result<wgpu::CommandEncoder> {
        let args = self.write_args(slices)?;
        let mut encoder = self.gpu.encoder();
        let numbered: Vec<(u32, &Slice)> = (0..).zip(slices).collect();
        for together in numbered.chunk_by(|_, _| stamps.is_none()) {
            let timestamp_writes = stamps.map(|query_set| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(2 * together[0].0),
                end_of_pass_write_index: Some(2 * together[0].0 + 1),
            });
            let mut compute =
                encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
            for (index, (pass, groups)) in together.iter().filter(|(_, (_, groups))| !groups.is_empty()) {
                let (pipeline, buffers) = pass.kernel.compiled(&self.gpu);
                compute.set_pipeline(&pipeline.compute);
                compute.set_bind_group(0, buffers, &[]);
                compute.set_bind_group(1, &args, &[index * ARGS_BYTES as u32]);
                let count = groups.end - groups.start;
                let rows = count.div_ceil(MAX_GROUPS);
                compute.dispatch_workgroups(count.div_ceil(rows), rows, 1);
            }
        }
        Ok(encoder)
    }

    fn write_args(&mut self, slices: &[Slice]) -> Result<wgpu::BindGroup> {
        let mut bytes = Vec::with_capacity(slices.len() * ARGS_BYTES);
        for (pass, groups) in slices {
            bytes.extend_from_slice(&pass.args);
            bytes.extend_from_slice(bytemuck::cast_slice(&[groups.start, groups.end, 0]));
            bytes.extend_from_slice(bytemuck::cast_slice(&pass.kernel.shader.bases));
            bytes.resize(bytes.len().next_multiple_of(ARGS_BYTES), 0);
        }
        let (array, group) = match self.args.take() {
            Some(args) if args.0.bytes() >= bytes.len() as u64 => args,
            _ => self.allocate_args(bytes.len().max(ARGS_BYTES).next_power_of_two())?,
        };
        array.write_bytes(&self.gpu, 0, &bytes);
        self.args = Some((array, group.clone()));
        Ok(group)
    }

    fn allocate_args(&self, bytes: usize) -> Result<(Array<u32>, wgpu::BindGroup)> {
        let array = Array::new(&self.gpu, bytes / 4)?;
        let group = self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &args_layout(&self.gpu),
            entries: &[wgpu::BindGroupEntry {
                binding: 0,
                resource: wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    buffer: &array.memory.pages[0],
                    offset: 0,
                    size: wgpu::BufferSize::new(ARGS_BYTES as u64),
                }),
            }],
        });
        Ok((array, group))
    }
}
