//! A compute shader, compiled and bound to its buffers.

use super::dispatch::args_layout;
use super::shader::Shader;
use super::{Element, Gpu, Pass};
use crate::model::{Error, Result};
use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

#[derive(Clone)]
pub(super) struct Pipeline {
    #[cfg(command_line)]
    pub name: &'static str,
    pub compute: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
}

/// A kernel with arguments of type `A`. It compiles when first dispatched, so one that a run never needs costs nothing.
#[derive(Clone)]
pub struct Kernel<A = ()>(Arc<BoundShader>, PhantomData<A>);

pub(super) struct BoundShader {
    pub shader: Shader,
    compiled: OnceLock<(Pipeline, wgpu::BindGroup)>,
}

impl<A: Element> Kernel<A> {
    pub(super) fn new(gpu: &Gpu, shader: Shader) -> Result<Self> {
        match shader.fits(gpu) {
            true => Ok(Self(Arc::new(BoundShader { shader, compiled: OnceLock::new() }), PhantomData)),
            false => Err(Error::DeviceFull),
        }
    }

    /// A pass of at least `threads` threads.
    pub fn over(&self, threads: usize, args: A) -> Pass {
        self.in_groups(threads.div_ceil(self.0.shader.width as usize), args)
    }

    pub fn in_groups(&self, groups: usize, args: A) -> Pass {
        Pass::new(self.0.clone(), groups as u32, bytemuck::bytes_of(&args))
    }
}

impl BoundShader {
    pub fn compiled(&self, gpu: &Gpu) -> &(Pipeline, wgpu::BindGroup) {
        self.compiled.get_or_init(|| {
            let known = gpu.pipelines().get(&self.shader.source).cloned();
            let pipeline = known.unwrap_or_else(|| self.compile(gpu));
            gpu.pipelines().insert(self.shader.source.clone(), pipeline.clone());
            let group = self.shader.bind_group(gpu, &pipeline.layout);
            (pipeline, group)
        })
    }

    fn compile(&self, gpu: &Gpu) -> Pipeline {
        let layout = self.shader.layout(gpu, wgpu::ShaderStages::COMPUTE);
        let groups = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&layout), Some(&args_layout(gpu))],
            immediate_size: 0,
        });
        let compute = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(self.shader.name),
            layout: Some(&groups),
            module: &self.shader.module(gpu),
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        });
        Pipeline {
            #[cfg(command_line)]
            name: self.shader.name,
            compute,
            layout,
        }
    }
}
