//! A gravitational N-body simulator for any GPU.
//!
//! ```
//! use holmberg::{Backend, Body, Scene, Simulation};
//!
//! # fn main() -> holmberg::Result<()> {
//! let state = Scene::load("figure-eight")?.build()?;
//! let mut simulation = Simulation::new(state, Backend::Auto)?;
//! let probe = simulation.add(Body::new(1e-6).at([5.0, 0.0, 0.0]).moving([0.0, 0.8, 0.0]))?;
//! simulation.run_until(2.0)?;
//! println!("{}", simulation.totals()?.energy());
//! let bodies = &simulation.state()?.bodies;
//! assert!(bodies.slot(probe).is_some_and(|slot| bodies.position[slot].y > 1.5));
//! # Ok(())
//! # }
//! ```

//!
//! `examples/` has more: edits while a run goes on, snapshots, and a loop that never waits.

#![warn(missing_docs)]
#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used))]

#[cfg(feature = "window")]
mod app;
#[cfg(feature = "window")]
mod audio;
mod benchmark;
#[cfg(command_line)]
mod cli;
mod film;
mod games;
mod gpu;
mod io;
mod model;
mod physics;
mod platform;
mod ranks;
mod render;
#[cfg(feature = "window")]
mod sandbox;
mod scene;
mod simulation;
#[cfg(test)]
mod tests;
mod verify;

#[cfg(command_line)]
pub use cli::{Options, main as command_line, run_command};
pub use film::Framing;
pub use glam::{DVec3, DVec4};
pub use io::{read, write};
pub use model::{
    Backend, Bodies, Body, BodyId, Camera, Checkpoint, Collision, Collisions, Colour, Drift, Edit, Error, Frame,
    Gravity, Group, Heat, Identity, Impact, Integrator, Look, Material, Obstacle, Orbit, Pilot, Potential,
    Presentation, Profile, Quantity, Result, Scale, Settings, Shape, Skin, State, Totals, Units, World,
};
pub use render::{Colouring, Picture};
pub use scene::{BodyKeys, Scene};
pub use simulation::{EnergyGuard, ForceError, Hardware, Simulation, Target, Task};
