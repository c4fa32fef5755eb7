//! Bodies from other files, brought to the scene's units, date and frame.

pub mod arrivals;
pub mod dating;
pub mod include;
pub mod moons;
