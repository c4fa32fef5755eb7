//! The ways to take a step.

pub mod leapfrog;
pub mod own_steps;
pub mod radau;
mod radau_constants;
pub mod wisdom_holman;
