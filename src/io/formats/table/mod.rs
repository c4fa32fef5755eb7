//! Tables of bodies, as programs write them and as people save them. `docs/formats.md` has the rules.

mod cells;
mod columns;
mod dates;
mod elements;
mod header;
mod layout;
mod lines;
mod number;
mod reader;
mod shared;
mod suspects;
mod writer;

pub use elements::DatedOrbit;
pub use reader::read;
#[cfg(command_line)]
pub use writer::protect;
pub use writer::write_table;
