//! The physics that a user chooses, and the world around the bodies.

pub mod choice;
pub mod potential;
pub mod settings;
pub mod step_choice;
pub mod world;
