//! The editor without its window: a session on its own thread, and the sums behind each tool.

mod capture;
mod editing;
mod facts;
mod files;
mod forecast;
mod history;
mod kinds;
mod link;
mod monitor;
mod orbit;
mod playhead;
mod recipe;
mod reduced_model;
mod report;
mod session;
mod unsaved;

pub use facts::facts;
pub use files::{Source, empty_scene, unused_name};
pub use forecast::{Approach, Forecast};
pub use kinds::Kind;
pub use link::{Link, SessionEvent};
pub use monitor::{Column, Reading, Row, Sorting};
pub use orbit::{OrbitPlan, Primary};
pub use recipe::Recipe;
pub use reduced_model::ReducedModel;
pub use report::Report;
pub use session::Session;
pub use unsaved::unsaved_work;
