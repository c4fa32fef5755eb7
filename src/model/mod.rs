//! Plain data in f64 and the user's units, shared by every other module.

mod amounts;
mod appearance;
mod error;
mod orbits;
mod setup;
mod system;

pub use amounts::date::{Frame, MJD_ZERO, check_time_scale, julian_date, read_date, show_date};
pub use amounts::measure::{Measure, Unit};
pub use amounts::text::{brief, counted_bodies, digest, grouped, mixed, suggestion};
pub use amounts::units::{Quantity, Scale, Units};
pub use appearance::camera::Camera;
pub use appearance::look::{Colour, Group, Heat, Look, Skin};
pub use error::{Error, Result};
pub use orbits::orbit::{Elements, Orbit};
pub use setup::choice::Choice;
pub(crate) use setup::choice::choice;
pub use setup::potential::{CUSP_CORE, ExternalField, MAX_POTENTIALS, Potential, Profile};
pub use setup::settings::{Backend, Collisions, Gravity, Integrator, Settings, check};
pub use setup::step_choice::StepChoice;
pub use setup::world::{MAX_OBSTACLES, Obstacle, Shape, World};
pub use system::bodies::{Bodies, FEW, Identity, MAX_BODIES, quantile, slot_among};
pub use system::body::{Body, BodyId, Material, pair_softening};
pub use system::checkpoint::{Checkpoint, Column, Values};
pub use system::collision::{Collision, Impact};
pub use system::edit::Edit;
pub use system::extent::Extent;
pub use system::memory::check_memory;
pub use system::parallel;
pub use system::state::{Pilot, Presentation, State};
pub use system::totals::{Drift, Totals};
