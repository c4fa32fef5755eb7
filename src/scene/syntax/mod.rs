//! A scene's TOML, read and written.

pub mod document;
pub mod export;
pub mod file;
pub mod values;
