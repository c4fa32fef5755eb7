//! Bodies that touch each other, or obstacles.

mod bounce;
mod merge;
mod pairs;
mod swept_motion;

pub use bounce::Flights;
pub use merge::Mergers;
pub use swept_motion::SweptMotion;
