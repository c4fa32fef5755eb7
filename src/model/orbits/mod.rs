//! Orbits about one body, and which body that is.

pub mod orbit;
pub mod primary;
