//! Structs that host and device share, declared once.

/// A field of a shared struct.
pub trait Field {
    const WGSL: &'static str;
}

macro_rules! fields {
    ($($rust:ty => $wgsl:literal),*) => {$(
        impl Field for $rust {
            const WGSL: &'static str = $wgsl;
        }
    )*};
}

fields!(u32 => "u32", f32 => "f32", [f32; 2] => "vec2f", [f32; 4] => "vec4f", [u32; 4] => "vec4u");

/// Declares a struct whose `wgsl()` is its twin. It compiles only if the two layouts agree.
macro_rules! shared_block {
    ($(#[$about:meta])* pub struct $name:ident { $($(#[$note:meta])* $field:ident: $kind:ty,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct $name { $($(#[$note])* pub $field: $kind,)* }

        const _: () = { $(assert!(std::mem::offset_of!($name, $field) % size_of::<$kind>() == 0);)* };

        impl $name {
            pub fn wgsl() -> String {
                let fields = [$(format!("{}: {}", stringify!($field), <$kind as $crate::gpu::Field>::WGSL)),*];
                format!("struct {} {{ {} }}\n", stringify!($name), fields.join(", "))
            }
        }
    };
}

pub(crate) use shared_block;
