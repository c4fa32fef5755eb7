//! The sums behind the editor's tools.

pub mod forecast;
pub mod kinds;
pub mod orbit;
pub mod recipe;
pub mod reduced_model;
