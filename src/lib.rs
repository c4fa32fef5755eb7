pub mod gpu;
pub mod io;
pub mod model;
pub mod physics;
