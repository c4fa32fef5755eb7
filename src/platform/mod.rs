//! What differs between a desktop and a browser: threads, clocks, memory and files.

#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "desktop.rs")]
mod own;

pub use own::*;
pub use web_time::Instant;
#[cfg(feature = "window")]
pub use web_time::SystemTime;

/// A browser has no folders to choose from, no HDF5 and no ffmpeg.
pub const IS_BROWSER: bool = cfg!(target_family = "wasm");
