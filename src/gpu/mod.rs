//! Devices, shaders, buffers and dispatch. No physics.

mod device;
mod dispatch;
mod kernel;
mod pacer;
mod shader;
mod storage;

pub use device::{Gpu, instance};
pub use dispatch::{Dispatcher, Pass, Slice};
pub use kernel::Kernel;
pub use pacer::{Cursor, Pacer};
pub use shader::Shader;
pub use storage::{Bindings, ReadBack, Storage};
