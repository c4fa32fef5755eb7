//! Games. Each is a set of rules over the library's own physics. `docs/games.md` has the rules.

pub mod artillery;
mod challenge;
pub mod pilot;

pub use challenge::{Challenge, Ending};
pub use pilot::Controls;
