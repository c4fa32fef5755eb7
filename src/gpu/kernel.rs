//! A compute shader, compiled and bound to its buffers.

use super::dispatch::args_layout;
use super::{Bindings, Gpu, Pass, Shader};
use crate::model::{Error, Result};
use std::sync::{Arc, OnceLock};

#[derive(Clone)]
pub(super) struct Pipeline {
    pub compute: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
}

/// It compiles when first dispatched, so a kernel that a run never needs costs nothing.
#[derive(Clone)]
pub struct Kernel(Arc<Lazy>);

struct Lazy {
    name: &'static str,
    shader: Shader,
    compiled: OnceLock<(Pipeline, wgpu::BindGroup)>,
}

impl Kernel {
    pub fn new(gpu: &Gpu, name: &'static str, bindings: &Bindings, context: minijinja::Value) -> Result<Self> {
        let shader = Shader::expand(name, bindings, context)?;
        if !shader.fits(gpu) {
            return Err(Error::DeviceFull);
        }
        let compiled = OnceLock::new();
        Ok(Self(Arc::new(Lazy { name, shader, compiled })))
    }

    pub fn over(&self, threads: usize) -> Pass {
        self.in_groups(threads.div_ceil(self.0.shader.width as usize))
    }

    pub fn in_groups(&self, groups: usize) -> Pass {
        Pass { kernel: self.clone(), groups: groups as u32, args: [0; 3], work: 0.0, stage: "" }
    }

    pub(super) fn compiled(&self, gpu: &Gpu) -> &(Pipeline, wgpu::BindGroup) {
        let shader = &self.0.shader;
        self.0.compiled.get_or_init(|| {
            let known = gpu.pipelines().get(&shader.source).cloned();
            let pipeline = known.unwrap_or_else(|| self.compile(gpu));
            gpu.pipelines().insert(shader.source.clone(), pipeline.clone());
            let group = shader.bind_group(gpu, &pipeline.layout);
            (pipeline, group)
        })
    }

    fn compile(&self, gpu: &Gpu) -> Pipeline {
        let Lazy { name, shader, .. } = &*self.0;
        let layout = shader.layout(gpu, wgpu::ShaderStages::COMPUTE);
        let groups = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&layout), Some(&args_layout(gpu))],
            immediate_size: 0,
        });
        let compute = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(name),
            layout: Some(&groups),
            module: &shader.module(gpu, name),
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        });
        Pipeline { compute, layout }
    }
}
