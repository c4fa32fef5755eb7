//! Types and constants that Rust and WGSL share, each declared once.

use bytemuck::Pod;
use glam::{UVec2, UVec4, Vec2, Vec4};

/// How WGSL sees a type.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub name: String,
    pub bytes: usize,
    /// A struct's fields, with their types.
    pub fields: Vec<(&'static str, String)>,
}

/// A type with the same bytes on the host and on the device.
pub trait Element: Pod {
    /// In WGSL, in bytes.
    const ALIGNMENT: usize;

    fn layout() -> Layout;
}

macro_rules! built_in {
    ($($rust:ty => $wgsl:literal $alignment:literal,)*) => {$(
        impl Element for $rust {
            const ALIGNMENT: usize = $alignment;

            fn layout() -> Layout {
                Layout { name: $wgsl.to_owned(), bytes: size_of::<Self>(), fields: Vec::new() }
            }
        }
    )*};
}

built_in! {
    () => "" 1,
    u32 => "u32" 4,
    i32 => "i32" 4,
    f32 => "f32" 4,
    [u32; 2] => "vec2u" 8,
    [f32; 2] => "vec2f" 8,
    [f32; 3] => "vec3f" 16,
    [u32; 4] => "vec4u" 16,
    [f32; 4] => "vec4f" 16,
    UVec2 => "vec2u" 8,
    Vec2 => "vec2f" 8,
    UVec4 => "vec4u" 16,
    Vec4 => "vec4f" 16,
}

impl<const N: usize, T> Element for [[T; 4]; N]
where
    [T; 4]: Element,
    Self: Pod,
{
    const ALIGNMENT: usize = 16;

    fn layout() -> Layout {
        let name = format!("array<{}, {N}>", <[T; 4]>::layout().name);
        Layout { name, bytes: size_of::<Self>(), fields: Vec::new() }
    }
}

/// Declares a struct for both languages. It compiles only if WGSL would lay it out as Rust does.
macro_rules! shared_struct {
    ($($(#[$about:meta])* $visible:vis struct $name:ident { $($(#[$note:meta])* $field:ident: $kind:ty),* $(,)? })*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        $(#[$about])*
        #[repr(C)]
        $visible struct $name { $($(#[$note])* pub $field: $kind,)* }

        const _: () = {
            use $crate::gpu::Element;
            $(assert!(std::mem::offset_of!($name, $field) % <$kind>::ALIGNMENT == 0);)*
            assert!(size_of::<$name>() % <$name>::ALIGNMENT == 0);
        };

        impl $crate::gpu::Element for $name {
            const ALIGNMENT: usize = 1 << (0 $(| <$kind as $crate::gpu::Element>::ALIGNMENT)*).ilog2();

            fn layout() -> $crate::gpu::Layout {
                $crate::gpu::Layout {
                    name: stringify!($name).to_owned(),
                    bytes: size_of::<Self>(),
                    fields: vec![$((stringify!($field), <$kind as $crate::gpu::Element>::layout().name)),*],
                }
            }
        }
    )*};
}

/// Declares `u32` constants, and a function that gives them as WGSL.
macro_rules! constants {
    ($visible:vis fn $wgsl:ident; $($(#[$note:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$note])* $visible const $name: u32 = $value;)*

        $visible fn $wgsl() -> String {
            [$(format!("const {} = {}u;\n", stringify!($name), $name)),*].concat()
        }
    };
}

pub(crate) use {constants, shared_struct};

/// An f64 in double-single form: the nearest f32, and what the rounding dropped.
pub fn split(value: f64) -> [f32; 2] {
    let high = value as f32;
    [high, (value - f64::from(high)) as f32]
}
