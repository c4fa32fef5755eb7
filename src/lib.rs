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

#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used))]

#[cfg(feature = "window")]
pub mod app;
pub mod audio;
pub mod benchmark;
pub mod cli;
pub mod film;
pub mod games;
pub mod gpu;
pub mod io;
pub mod model;
pub mod physics;
pub mod render;
pub mod sandbox;
pub mod scene;
pub mod simulation;
pub mod verify;

pub use model::{Backend, Body, Error, Result, State};
pub use scene::Scene;
pub use simulation::Simulation;
