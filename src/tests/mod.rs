//! Tests of the library's parts together, which need its private modules. `tests/` has those of the binary.

pub mod common;
mod files;
mod games;
mod physics;
mod pictures;
#[cfg(feature = "window")]
mod sandbox;
mod tuning;
