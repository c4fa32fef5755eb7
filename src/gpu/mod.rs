//! Devices, shaders, buffers and dispatch. No physics.

mod block;
mod device;
mod dispatch;
mod drawing;
mod kernel;
mod pacer;
mod shader;
mod storage;

pub use block::Field;
pub(crate) use block::shared_block;
pub use device::{Gpu, adapter_names, instance};
pub use dispatch::{Dispatcher, Pass, Slice};
pub use drawing::{DEPTH_FORMAT, Drawing, Finish, PipelineCache};
pub use kernel::Kernel;
pub use pacer::{Cursor, Pacer};
pub use shader::Shader;
pub use storage::{Bindings, ReadBack, Storage};
