//! Bodies that touch each other, or obstacles.

mod bounce;
mod merge;
mod pairs;
mod spheres;
mod step;
mod swept_motion;

pub use bounce::Flights;
pub use merge::{Meeting, Mergers};
pub use pairs::{Path, meetings};
pub use spheres::{Sphere, Spheres};
pub use step::Step;
pub use swept_motion::SweptMotion;
