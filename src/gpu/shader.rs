//! Expands a WGSL template from `shaders/`: includes, unrolled loops and bindings by name.
//!
//! - `array(name, type, access)` declares `get_name(i)` and, for "write", `set_name(i, value)`.
//!   For "atomic" it adds `add_`, `lower_`, `raise_`, `mark_` and `swap_name(i, value)`, which give the old value.
//!   They find the right page of a large array.
//! - `block(name, type, access)` declares one struct: "uniform", "read" or "write".
//! - `entry(width)` declares a workgroup that calls `run(index, group, lane)`.

use super::{Bindings, Gpu};
use crate::model::{Error, Result};
use include_dir::{Dir, include_dir};
use minijinja::{Environment, ErrorKind, UndefinedBehavior, Value};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use wgpu::BufferBindingType as Kind;

static SHADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders");

#[derive(Clone, Default)]
pub struct Shader {
    pub source: String,
    /// Threads in a workgroup.
    pub width: u32,
    /// What group 0 binds, in order.
    bound: Vec<(wgpu::Buffer, Kind)>,
}

type Expansion = std::result::Result<String, minijinja::Error>;

/// A folder named in `HOLMBERG_SHADERS` replaces the built-in files, for tuning without a rebuild.
fn load(name: &str) -> Option<String> {
    match std::env::var_os("HOLMBERG_SHADERS") {
        Some(folder) => std::fs::read_to_string(Path::new(&folder).join(name)).ok(),
        None => SHADERS.get_file(name)?.contents_utf8().map(str::to_owned),
    }
}

impl Shader {
    pub fn expand(name: &str, bindings: &Bindings, context: Value) -> Result<Self> {
        let shared = Arc::new(Mutex::new((Self::default(), bindings.clone())));
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        templates.set_loader(|name| Ok(load(name)));
        for (function, declare) in [("array", Self::array as Declare), ("block", Self::block)] {
            let shared = shared.clone();
            templates.add_function(function, move |name: &str, kind: &str, access: &str| -> Expansion {
                let (shader, bindings) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
                let missing = || minijinja::Error::new(ErrorKind::UndefinedError, format!("no buffer {name}"));
                Ok(declare(shader, bindings.get(name).ok_or_else(missing)?, name, kind, access))
            });
        }
        let for_entry = shared.clone();
        templates.add_function("entry", move |width: u32| {
            for_entry.lock().unwrap_or_else(PoisonError::into_inner).0.width = width;
            load("gpu/entry.wgsl").unwrap_or_default() + &format!("const WIDTH = {width}u;")
        });
        let source = templates
            .get_template(&format!("{name}.wgsl"))
            .and_then(|template| template.render(context))
            .map_err(|cause| Error::Device(format!("shader {name}: {cause:#}")))?;
        let shader = shared.lock().unwrap_or_else(PoisonError::into_inner).0.clone();
        Ok(Self { source, ..shader })
    }

    fn bind(&mut self, buffer: &wgpu::Buffer, name: &str, kind: &str, access: &str) -> String {
        let (space, binding) = match access {
            "uniform" => ("uniform", Kind::Uniform),
            "read" => ("storage, read", Kind::Storage { read_only: true }),
            _ => ("storage, read_write", Kind::Storage { read_only: false }),
        };
        self.bound.push((buffer.clone(), binding));
        format!("@group(0) @binding({}) var<{space}> {name}: {kind};\n", self.bound.len() - 1)
    }

    fn block(&mut self, storage: &super::Storage, name: &str, kind: &str, access: &str) -> String {
        self.bind(storage.block(), name, kind, access)
    }

    fn array(&mut self, storage: &super::Storage, name: &str, kind: &str, access: &str) -> String {
        let element = match access {
            "atomic" => format!("array<atomic<{kind}>>"),
            _ => format!("array<{kind}>"),
        };
        let pages = storage.pages.iter().enumerate();
        let mut text: String =
            pages.map(|(page, buffer)| self.bind(buffer, &format!("{name}_page{page}"), &element, access)).collect();

        let words = if kind.starts_with("vec4") {
            4
        } else if kind.starts_with("vec2") {
            2
        } else {
            1
        };
        let (length, last) = (storage.page_bytes / 4 / words, storage.pages.len() as u64 - 1);
        let in_its_page = |statement: &dyn Fn(String) -> String| -> String {
            let at = |page: u64| statement(format!("{name}_page{page}[i - {}u]", page * length));
            let earlier = (0..last).map(|page| format!("if i < {}u {{ {} }} else ", (page + 1) * length, at(page)));
            format!("{}{{ {} }}", earlier.collect::<String>(), at(last))
        };
        if access == "atomic" {
            for (verb, operation) in
                [("add", "Add"), ("lower", "Min"), ("raise", "Max"), ("mark", "Or"), ("swap", "Exchange")]
            {
                let body = in_its_page(&|at| format!("return atomic{operation}(&{at}, value);"));
                text += &format!("fn {verb}_{name}(i: u32, value: {kind}) -> {kind} {{ {body} }}\n");
            }
            let load = in_its_page(&|at| format!("return atomicLoad(&{at});"));
            let store = in_its_page(&|at| format!("atomicStore(&{at}, value);"));
            return text
                + &format!(
                    "fn get_{name}(i: u32) -> {kind} {{ {load} }}\nfn set_{name}(i: u32, value: {kind}) {{ {store} }}\n"
                );
        }
        let body = in_its_page(&|at| format!("return {at};"));
        text += &format!("fn get_{name}(i: u32) -> {kind} {{ {body} }}\n");
        if access == "write" {
            let body = in_its_page(&|at| format!("{at} = value;"));
            text += &format!("fn set_{name}(i: u32, value: {kind}) {{ {body} }}\n");
        }
        text
    }

    pub fn module(&self, gpu: &Gpu, name: &str) -> wgpu::ShaderModule {
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: Some(name),
            source: wgpu::ShaderSource::Wgsl(self.source.as_str().into()),
        };
        gpu.note_shader(&self.source, name);
        let checks = match gpu.checked {
            true => wgpu::ShaderRuntimeChecks::checked(),
            false => wgpu::ShaderRuntimeChecks::unchecked(),
        };
        // SAFETY: every shader guards its own indices and ends its loops. A list that is full
        // raises a fault before anything is written, and later kernels then do nothing.
        unsafe { gpu.device.create_shader_module_trusted(descriptor, checks) }
    }

    pub fn layout(&self, gpu: &Gpu, visibility: wgpu::ShaderStages) -> wgpu::BindGroupLayout {
        let entry = |(binding, &(_, ty)): (u32, &(wgpu::Buffer, Kind))| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        };
        let entries: Vec<_> = (0..).zip(&self.bound).map(entry).collect();
        gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    pub fn bind_group(&self, gpu: &Gpu, layout: &wgpu::BindGroupLayout) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(&self.bound)
            .map(|(binding, (buffer, _))| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// Whether the adapter can bind this many pages at once.
    pub(super) fn fits(&self, gpu: &Gpu) -> bool {
        let pages = self.bound.iter().filter(|(_, kind)| *kind != Kind::Uniform);
        let limits = gpu.device.limits();
        // The arguments take one more.
        pages.count() <= limits.max_storage_buffers_per_shader_stage as usize
            && self.bound.len() < limits.max_buffers_and_acceleration_structures_per_shader_stage as usize
    }
}

type Declare = fn(&mut Shader, &super::Storage, &str, &str, &str) -> String;
