//! A scene's TOML, read and written.

pub mod document;
#[cfg(feature = "window")]
pub mod export;
pub mod file;
pub mod values;
