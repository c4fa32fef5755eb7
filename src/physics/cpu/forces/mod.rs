//! The forces on the CPU.

mod direct;
mod extra_terms;
mod jerk_sum;

pub use direct::{DirectSum, exact_field};
pub use extra_terms::ExtraTerms;
pub use jerk_sum::{Force, Particle, Sources};
