//! What a shader template can name: buffers, template values and WGSL declarations.

use super::shader::Shader;
use super::{Array, Binding, Block, Element, Gpu, Kernel};
use crate::model::Result;
use minijinja::{Value, context};
use std::collections::BTreeMap;

/// A buffer, or one that a run may lack.
pub trait Resource {
    fn binding(&self) -> Option<&Binding>;
}

impl Resource for Binding {
    fn binding(&self) -> Option<&Binding> {
        Some(self)
    }
}

impl<T> Resource for Array<T> {
    fn binding(&self) -> Option<&Binding> {
        Some(self)
    }
}

impl<T> Resource for Block<T> {
    fn binding(&self) -> Option<&Binding> {
        Some(self)
    }
}

impl<R: Resource> Resource for Option<R> {
    fn binding(&self) -> Option<&Binding> {
        self.as_ref()?.binding()
    }
}

/// Buffers, with the names that shaders know them by.
pub trait Resources {
    fn named(&self) -> Vec<(&'static str, &Binding)>;

    fn bytes(&self) -> u64 {
        self.named().iter().map(|(_, binding)| binding.bytes()).sum()
    }

    /// Frees them now, so that they and their replacements need not fit at once.
    fn release(&self, gpu: &Gpu) -> Result<()> {
        self.named().into_iter().for_each(|(_, binding)| binding.release());
        gpu.flush()
    }
}

/// Declares a struct of buffers. Shaders know each by its field's name.
macro_rules! resources {
    ($($(#[$about:meta])* $visible:vis struct $name:ident { $($(#[$note:meta])* $field:ident: $kind:ty,)* })*) => {$(
        $(#[$about])*
        #[derive(Clone)]
        $visible struct $name { $($(#[$note])* pub $field: $kind,)* }

        impl $crate::gpu::Resources for $name {
            fn named(&self) -> Vec<(&'static str, &$crate::gpu::Binding)> {
                let fields = [$((stringify!($field), $crate::gpu::Resource::binding(&self.$field))),*];
                fields.into_iter().filter_map(|(name, binding)| Some((name, binding?))).collect()
            }
        }
    )*};
}

pub(crate) use resources;

#[derive(Clone)]
pub struct Scope {
    pub(super) gpu: Gpu,
    pub(super) bindings: BTreeMap<&'static str, Binding>,
    pub(super) values: Value,
    pub(super) declarations: String,
}

impl Scope {
    pub fn new(gpu: &Gpu) -> Self {
        let values =
            context! { subgroups => gpu.has_subgroups(), least_subgroup => 0, is_software => gpu.is_software() };
        Self { gpu: gpu.clone(), bindings: BTreeMap::new(), values, declarations: String::new() }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn with(&self, resources: &impl Resources) -> Self {
        let mut scope = self.clone();
        scope.bindings.extend(resources.named().into_iter().map(|(name, binding)| (name, binding.clone())));
        scope
    }

    /// They hide any earlier values of the same names.
    pub fn with_values(&self, values: Value) -> Self {
        Self { values: context! { ..values, ..self.values.clone() }, ..self.clone() }
    }

    /// Adds WGSL, such as constants, to every shader.
    pub fn declaring(&self, wgsl: &str) -> Self {
        Self { declarations: self.declarations.clone() + wgsl, ..self.clone() }
    }

    /// The compute shader `shaders/{name}.wgsl`, which sees the fields of `A` in `args`.
    pub fn kernel<A: Element>(&self, name: &'static str) -> Result<Kernel<A>> {
        Kernel::new(&self.gpu, Shader::expand(self, name, &A::layout())?)
    }
}
