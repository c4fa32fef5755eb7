//! Devices, typed buffers, kernels and dispatch, with a sort and a scan. No physics.

mod array;
mod device;
mod dispatch;
mod download;
mod drawing;
mod element;
mod kernel;
mod memory;
mod pacer;
mod scan;
mod scope;
mod shader;
mod sort;
mod timing;

pub use array::{Array, Binding, Block, pack};
pub use device::Gpu;
#[cfg(command_line)]
pub use device::adapter_names;
#[cfg(test)]
pub use device::instance;
#[cfg(feature = "window")]
pub use device::instance_with;
pub use dispatch::{Dispatcher, Pass, Slice};
pub use download::{Download, Fence};
pub use drawing::{DEPTH_FORMAT, Drawing, Finish, PipelineCache};
pub use element::{Element, Layout, split};
pub(crate) use element::{constants, shared_struct};
pub use kernel::Kernel;
pub use pacer::{Cursor, Pacer};
pub use scan::RowScan;
pub(crate) use scope::resources;
pub use scope::{Resource, Resources, Scope};
pub use sort::{KeyValue, RadixSort, SortShape};
pub use timing::Stopwatch;
