//! The populations that a scene draws at random, from its seed.

pub mod clusters;
pub mod disc;
pub mod encounter;
pub mod galaxy;
pub mod king;
pub mod mass_function;
pub mod ring;
pub mod sampling;
pub mod scatter;
pub mod sphere;
