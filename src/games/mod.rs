//! Games. Each is a set of rules over the library's own physics. `docs/games.md` has the rules.

pub mod artillery;
#[cfg(feature = "window")]
mod challenge;
#[cfg(feature = "window")]
pub mod pilot;

#[cfg(feature = "window")]
pub use challenge::{Challenge, Ending};
#[cfg(feature = "window")]
pub use pilot::Controls;
