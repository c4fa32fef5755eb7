//! Plain data in f64 and the user's units, shared by every other module.

mod bodies;
mod body;
mod camera;
mod checkpoint;
mod collision;
mod edit;
mod error;
mod look;
mod memory;
mod settings;
mod state;
mod text;
mod time_span;
mod totals;
mod units;
mod world;

pub use bodies::{Bodies, FEW, Identity, MAX_BODIES};
pub use body::{Body, BodyId, Material};
pub use camera::Camera;
pub use checkpoint::Checkpoint;
pub use collision::{Collision, Impact};
pub use edit::Edit;
pub use error::{Error, Result};
pub use look::{Colour, Group, Look, Skin};
pub use memory::check_memory;
pub use settings::{ACCURACY_RANGE, Backend, Collisions, DEFAULT_ACCURACY, Gravity, Integrator, Settings, check};
pub use state::{Pilot, Presentation, State};
pub use text::{brief, counted_bodies, grouped, nearest};
pub use time_span::TimeSpan;
pub use totals::{Drift, Totals};
pub use units::{Quantity, Scale, Units};
pub use world::{MAX_OBSTACLES, Obstacle, Shape, World};
