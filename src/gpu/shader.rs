//! Expands a WGSL template from `shaders/`, and declares the buffers that it asks for.
//!
//! - `read(a, b)`, `write(a)` and `atomic(a)` bind buffers of the [`Scope`]. The strongest request for a buffer counts.
//! - An array gets `get_name(index)`, with `set_name(index, value)` if it is written. An atomic one also gets
//!   `atomic_add_name(index, value)` and the same for `min`, `max`, `or` and `exchange`, which give the old value.
//! - A block is a variable of its own name. `name_field()` loads a field, whether or not the block is atomic.
//! - A file that is included twice counts once.
//! - `entry(width)` declares a workgroup of `WIDTH` threads that calls `run(index, group, lane)`.

use super::array::Kind;
use super::{Binding, Gpu, Layout, Scope};
use crate::model::{Error, Result};
use include_dir::{Dir, include_dir};
use minijinja::value::Rest;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;
use wgpu::BufferBindingType;

static SHADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders");

/// The template functions leave lines that begin with this, for [`Shader::expand`] to collect.
const REQUEST: &str = "//!";

static TEMPLATES: LazyLock<Environment> = LazyLock::new(|| {
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.set_loader(|name| Ok(load(name).map(|text| format!("\n{REQUEST}begin {name}\n{text}\n{REQUEST}end\n"))));
    for verb in ["read", "write", "atomic", "entry"] {
        let request = move |word: &Value| format!("\n{REQUEST}{verb} {word}\n");
        templates.add_function(verb, move |words: Rest<Value>| words.iter().map(request).collect::<String>());
    }
    templates
});

/// A folder named in `HOLMBERG_SHADERS` replaces the built-in files, for tuning without a rebuild.
fn load(name: &str) -> Option<String> {
    match std::env::var_os("HOLMBERG_SHADERS") {
        Some(folder) => std::fs::read_to_string(Path::new(&folder).join(name)).ok(),
        None => SHADERS.get_file(name)?.contents_utf8().map(str::to_owned),
    }
}

/// Keeps only the first copy of each included file.
fn without_repeats(source: &str) -> String {
    // Whether each open file is a first copy.
    let mut seen = BTreeSet::new();
    let mut open = Vec::new();
    let mut is_kept =
        |line: &str| match line.strip_prefix(REQUEST).map(|rest| rest.split_once(' ').unwrap_or((rest, ""))) {
            Some(("begin", name)) => {
                open.push(seen.insert(name.to_owned()));
                false
            }
            Some(("end", _)) => {
                open.pop();
                false
            }
            _ => !line.trim().is_empty() && open.iter().all(|&first| first),
        };
    source.lines().filter(|line| is_kept(line)).flat_map(|line| [line, "\n"]).collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Access {
    Read,
    Write,
    Atomic,
}

#[derive(Clone, Default)]
pub(super) struct Shader {
    pub name: &'static str,
    pub source: String,
    /// Threads in a workgroup.
    pub width: u32,
    /// Where each packed array starts. They are sent with the arguments, so the source does not depend on lengths.
    pub bases: Vec<u32>,
    /// Whether blocks are bound as storage, and how many were. Inner loops read `params`, so it stays a uniform.
    avoids_uniforms: bool,
    stand_ins: usize,
    /// What group 0 binds, in order.
    bound: Vec<(wgpu::Buffer, BufferBindingType)>,
}

impl Shader {
    pub fn expand(scope: &Scope, name: &'static str, args: &Layout) -> Result<Self> {
        let refuse = |cause: String| Error::Device(format!("shader {name}: {cause}"));
        let names: Value = scope.bindings.keys().map(|&name| (name, name)).collect();
        let source = TEMPLATES
            .get_template(&format!("{name}.wgsl"))
            .and_then(|template| template.render(context! { ..names, ..scope.values.clone() }))
            .map(|source| without_repeats(&source))
            .map_err(|cause| refuse(format!("{cause:#}")))?;
        let mut width = 0;
        let mut requests = BTreeMap::new();
        for (verb, word) in source.lines().filter_map(|line| line.strip_prefix(REQUEST)?.split_once(' ')) {
            let access = match verb {
                "read" => Access::Read,
                "write" => Access::Write,
                "atomic" => Access::Atomic,
                _ => {
                    width = word.parse().map_err(|_| refuse(format!("{word:?} is no width")))?;
                    continue;
                }
            };
            let (&name, _) = scope.bindings.get_key_value(word).ok_or_else(|| refuse(format!("no buffer {word:?}")))?;
            requests.entry(name).and_modify(|known| *known = access.max(*known)).or_insert(access);
        }
        let requests: Vec<Request> = requests
            .into_iter()
            .map(|(name, access)| Request { name, access, binding: &scope.bindings[name] })
            .collect();
        let avoids_uniforms = super::device::mishandles_uniforms(&scope.gpu.info);
        let mut shader = Self { name, source: source + &scope.declarations, width, avoids_uniforms, ..Self::default() };
        shader.declare_buffers(&requests).map_err(refuse)?;
        if width > 0 {
            shader.declare_entry(args, &requests, scope.gpu.has_subgroups());
        }
        Ok(shader)
    }

    fn declare_buffers(&mut self, requests: &[Request]) -> std::result::Result<(), String> {
        let mut structs = BTreeSet::new();
        for (index, request) in requests.iter().enumerate() {
            let Request { name, binding, .. } = request;
            let sharing = || requests.iter().filter(|other| other.binding.memory == binding.memory);
            let overlaps = |other: &&Request| other.binding.kind != Kind::Packed || other.binding.base == binding.base;
            if let Some(other) = sharing().filter(overlaps).find(|other| other.name != *name) {
                return Err(format!("{name} and {} are aliases", other.name));
            }
            let access = sharing().map(|other| other.access).max().unwrap_or(Access::Read);
            let first = requests.iter().position(|other| other.binding.memory == binding.memory).unwrap_or(index);
            let variable = requests[first].name;
            if first == index {
                self.bind(request, access);
            }
            if !binding.layout.fields.is_empty() {
                structs.insert(struct_declaration(&binding.layout, access));
            }
            self.source += &match binding.kind {
                Kind::Block => field_loads(request),
                Kind::Array | Kind::Packed => accessors(request, variable, access),
            };
        }
        self.source.extend(structs);
        Ok(())
    }

    fn bind(&mut self, Request { name, binding, .. }: &Request, access: Access) {
        let (space, kind) = match (access, binding.kind) {
            (Access::Read, Kind::Block) if self.avoids_uniforms && *name != "params" => {
                self.stand_ins += 1;
                ("storage, read", BufferBindingType::Storage { read_only: true })
            }
            (Access::Read, Kind::Block) => ("uniform", BufferBindingType::Uniform),
            (Access::Read, _) => ("storage, read", BufferBindingType::Storage { read_only: true }),
            _ => ("storage, read_write", BufferBindingType::Storage { read_only: false }),
        };
        for (index, page) in binding.memory.pages.iter().enumerate() {
            let variable = match (binding.kind, access) {
                (Kind::Block, _) => format!("{name}: {}", binding.layout.name),
                (_, Access::Atomic) => format!("{name}_page{index}: array<atomic<{}>>", stored_type(binding)),
                _ => format!("{name}_page{index}: array<{}>", stored_type(binding)),
            };
            self.source += &format!("@group(0) @binding({}) var<{space}> {variable};\n", self.bound.len());
            self.bound.push((page.clone(), kind));
        }
    }

    /// `args` holds the kernel's own arguments, then the words that [`super::Dispatcher`] appends.
    fn declare_entry(&mut self, args: &Layout, requests: &[Request], subgroups: bool) {
        let packed = || requests.iter().filter(|request| request.binding.kind == Kind::Packed);
        self.bases = packed().map(|request| request.binding.base as u32).collect();
        let own: String = args.fields.iter().map(|(name, kind)| format!("{name}: {kind}, ")).collect();
        let bases: String = packed().map(|request| format!("{}_base: u32, ", request.name)).collect();
        let (input, lane) = match subgroups && self.source.contains("fn team_lane") {
            true => ("@builtin(num_subgroups) subgroups: u32", "team_lane(invocation, subgroups)"),
            false => ("", "invocation"),
        };
        self.source += &format!(
            "const WIDTH = {}u;
            struct Args {{ {own}first_group: u32, end_group: u32, zero: u32, {bases}}}
            @group(1) @binding(0) var<uniform> args: Args;
            @compute @workgroup_size(WIDTH)
            fn main(@builtin(workgroup_id) cell: vec3u, @builtin(num_workgroups) grid: vec3u,
                    @builtin(local_invocation_index) invocation: u32, {input}) {{
                let lane = {lane};
                let group = args.first_group + cell.y * grid.x + cell.x;
                if group < args.end_group {{ run(group * WIDTH + lane, group, lane); }}
            }}\n",
            self.width
        );
    }

    pub fn module(&self, gpu: &Gpu) -> wgpu::ShaderModule {
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: Some(self.name),
            source: wgpu::ShaderSource::Wgsl(self.source.as_str().into()),
        };
        gpu.note_shader(&self.source, self.name);
        let checks = match gpu.checked {
            true => wgpu::ShaderRuntimeChecks::checked(),
            false => wgpu::ShaderRuntimeChecks::unchecked(),
        };
        // SAFETY: every shader guards its own indices and ends its loops. A list that is full
        // raises a fault before anything is written, and later kernels then do nothing.
        unsafe { gpu.device.create_shader_module_trusted(descriptor, checks) }
    }

    pub fn layout(&self, gpu: &Gpu, visibility: wgpu::ShaderStages) -> wgpu::BindGroupLayout {
        let entry = |(binding, &(_, ty)): (u32, &(wgpu::Buffer, BufferBindingType))| wgpu::BindGroupLayoutEntry {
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

    pub fn workgroup_bytes(&self) -> u32 {
        let module = naga::front::wgsl::parse_str(&self.source).unwrap_or_default();
        let variables = module.global_variables.iter().map(|(_, variable)| variable);
        let shared = variables.filter(|variable| variable.space == naga::AddressSpace::WorkGroup);
        shared.map(|variable| module.types[variable.ty].inner.size(module.to_ctx())).sum()
    }

    pub fn storage_bindings(&self) -> usize {
        self.bound.iter().filter(|(_, kind)| *kind != BufferBindingType::Uniform).count()
    }

    /// Whether the adapter can bind this many pages at once.
    pub fn fits(&self, gpu: &Gpu) -> bool {
        let limits = gpu.device.limits();
        // The arguments take one more.
        self.storage_bindings() <= limits.max_storage_buffers_per_shader_stage as usize
            && self.storage_bindings() - self.stand_ins <= gpu.storage_bindings
            && self.bound.len() < limits.max_buffers_and_acceleration_structures_per_shader_stage as usize
    }
}

struct Request<'a> {
    name: &'static str,
    access: Access,
    binding: &'a Binding,
}

/// Packed arrays are stored as unsigned words, whatever they hold.
fn stored_type(binding: &Binding) -> &str {
    match (binding.kind, binding.layout.bytes) {
        (Kind::Packed, 4) => "u32",
        (Kind::Packed, 8) => "vec2u",
        (Kind::Packed, _) => "vec4u",
        _ => &binding.layout.name,
    }
}

fn is_atomic(kind: &str, access: Access) -> bool {
    access == Access::Atomic && matches!(kind, "u32" | "i32")
}

fn struct_declaration(layout: &Layout, access: Access) -> String {
    let field = |(name, kind): &(&str, String)| match is_atomic(kind, access) {
        true => format!("{name}: atomic<{kind}>, "),
        false => format!("{name}: {kind}, "),
    };
    format!("struct {} {{ {}}}\n", layout.name, layout.fields.iter().map(field).collect::<String>())
}

fn field_loads(Request { name, access, binding }: &Request) -> String {
    let load = |(field, kind): &(&str, String)| match is_atomic(kind, *access) {
        true => format!("fn {name}_{field}() -> {kind} {{ return atomicLoad(&{name}.{field}); }}\n"),
        false => format!("fn {name}_{field}() -> {kind} {{ return {name}.{field}; }}\n"),
    };
    binding.layout.fields.iter().filter(|(_, kind)| is_atomic(kind, Access::Atomic)).map(load).collect()
}

/// `variable` names the pages, which are bound for `bound`. Packed neighbours may have made that stronger than the request.
fn accessors(Request { name, access, binding }: &Request, variable: &str, bound: Access) -> String {
    let kind = &binding.layout.name;
    let stored = stored_type(binding);
    let length = binding.memory.page_bytes / binding.layout.bytes;
    let last = binding.memory.pages.len() - 1;
    let base = if binding.kind == Kind::Packed { format!("args.{name}_base + ") } else { String::new() };
    let in_its_page = |statement: &dyn Fn(String) -> String| -> String {
        let at = |page: usize| statement(format!("{variable}_page{page}[{base}index - {}u]", page * length));
        let earlier = (0..last).map(|page| format!("if index < {}u {{ {} }} else ", (page + 1) * length, at(page)));
        format!("{}{{ {} }}", earlier.collect::<String>(), at(last))
    };
    let cast = |to: &str, value: String| if kind == stored { value } else { format!("bitcast<{to}>({value})") };
    let value = cast(stored, "value".to_owned());
    let (load, store) = match bound {
        Access::Atomic => (
            in_its_page(&|at| format!("return {};", cast(kind, format!("atomicLoad(&{at})")))),
            in_its_page(&|at| format!("atomicStore(&{at}, {value});")),
        ),
        _ => (in_its_page(&|at| format!("return {};", cast(kind, at))), in_its_page(&|at| format!("{at} = {value};"))),
    };
    let mut text = format!("fn get_{name}(index: u32) -> {kind} {{ {load} }}\n");
    if *access >= Access::Write {
        text += &format!("fn set_{name}(index: u32, value: {kind}) {{ {store} }}\n");
    }
    for operation in ["Add", "Min", "Max", "Or", "Exchange"].into_iter().filter(|_| *access == Access::Atomic) {
        let verb = operation.to_lowercase();
        let body = in_its_page(&|at| format!("return atomic{operation}(&{at}, value);"));
        text += &format!("fn atomic_{verb}_{name}(index: u32, value: {kind}) -> {kind} {{ {body} }}\n");
    }
    text
}
