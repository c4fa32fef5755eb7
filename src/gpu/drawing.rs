//! A vertex and a fragment shader, compiled and bound to their buffers.

use super::shader::Shader;
use super::{Gpu, Layout, Scope};
use crate::model::Result;
use std::collections::HashMap;

/// Depth runs from 1 at the eye to 0 at infinity, where floats are densest.
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// How a drawing meets what is there already.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Finish {
    /// Covers what is behind it, by premultiplied alpha.
    Solid,
    /// The same, but hides nothing that is drawn later.
    Veil,
    /// Adds light, without passing white, where nothing solid is nearer.
    Light,
}

/// Triangle strips, with entry points `vertex` and `fragment`.
pub struct Drawing {
    pipeline: wgpu::RenderPipeline,
    buffers: wgpu::BindGroup,
}

impl Drawing {
    pub fn bind(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.buffers, &[]);
    }
}

/// Makes drawings for one format of target, and compiles each shader once.
pub struct PipelineCache {
    gpu: Gpu,
    format: wgpu::TextureFormat,
    compiled: HashMap<(String, Finish), (wgpu::RenderPipeline, wgpu::BindGroupLayout)>,
}

impl PipelineCache {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self { gpu: gpu.clone(), format, compiled: HashMap::new() }
    }

    pub fn drawing(&mut self, scope: &Scope, name: &'static str, finish: Finish) -> Result<Drawing> {
        let shader = Shader::expand(scope, name, &Layout::default())?;
        let gpu = &self.gpu;
        let format = self.format;
        let entry = self.compiled.entry((shader.source.clone(), finish));
        let (pipeline, layout) = entry.or_insert_with(|| compile(gpu, &shader, format, finish));
        let drawing = Drawing { pipeline: pipeline.clone(), buffers: shader.bind_group(gpu, layout) };
        gpu.check().map(|()| drawing)
    }
}

fn compile(
    gpu: &Gpu,
    shader: &Shader,
    format: wgpu::TextureFormat,
    finish: Finish,
) -> (wgpu::RenderPipeline, wgpu::BindGroupLayout) {
    let module = shader.module(gpu);
    let layout = shader.layout(gpu, wgpu::ShaderStages::VERTEX_FRAGMENT);
    let groups = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &[Some(&layout)],
        immediate_size: 0,
    });
    let dst_factor = match finish {
        Finish::Solid | Finish::Veil => wgpu::BlendFactor::OneMinusSrcAlpha,
        Finish::Light => wgpu::BlendFactor::OneMinusSrc,
    };
    let color = wgpu::BlendComponent { dst_factor, ..wgpu::BlendComponent::REPLACE };
    let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(shader.name),
        layout: Some(&groups),
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: Some("vertex"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: Some("fragment"),
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState {
                format,
                blend: Some(wgpu::BlendState { color, alpha: wgpu::BlendComponent::OVER }),
                write_mask: wgpu::ColorWrites::ALL,
            })],
        }),
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(finish == Finish::Solid),
            depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    (pipeline, layout)
}
