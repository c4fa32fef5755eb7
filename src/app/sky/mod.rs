//! The view of the bodies, and what is painted over it.

pub mod overlay;
pub mod viewpoint;
