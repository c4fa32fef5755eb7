//! The editor without its window: a session on its own thread, and the sums behind each tool.

mod facts;
mod session;
mod tools;

pub use facts::facts;
pub use session::Session;
pub use session::files::{Source, empty_scene, unused_name};
pub use session::link::{Link, SessionEvent};
pub use session::monitor::{Column, Reading, Row, Sorting};
pub use session::report::Report;
pub use session::unsaved::unsaved_work;
pub use tools::forecast::{Approach, Forecast};
pub use tools::kinds::Kind;
pub use tools::orbit::{OrbitPlan, Primary};
pub use tools::recipe::Recipe;
pub use tools::reduced_model::ReducedModel;
