//! Writing so that nothing is lost, to a kill or to a second run.

pub mod file_set;
pub mod journal;
pub mod lock;
pub mod replace;
