//! The bodies, their state, and what is measured of them.

pub mod bodies;
pub mod body;
pub mod checkpoint;
pub mod collision;
pub mod edit;
pub mod extent;
pub mod memory;
pub mod parallel;
pub mod state;
pub mod totals;
