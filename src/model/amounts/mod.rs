//! Units, dates and numbers, as people write and read them.

pub mod date;
pub mod measure;
pub mod text;
pub mod units;
