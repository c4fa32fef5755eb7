//! Writing so that nothing is lost, to a kill or to a second run.

pub mod file_set;
#[cfg(command_line)]
pub mod journal;
#[cfg(command_line)]
pub mod lock;
pub mod replace;
