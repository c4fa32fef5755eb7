//! How a scene looks. None of it affects the motion.

pub mod camera;
pub mod look;
