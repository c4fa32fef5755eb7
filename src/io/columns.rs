//! The columns of a table, and how text is kept from a spreadsheet's formulas.

use crate::model::nearest;
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Id,
    Name,
    Group,
    Mass,
    Radius,
    Softening,
    Position(usize),
    Velocity(usize),
    Pinned,
    /// Written by `forces`, and worked out afresh after reading.
    Field(usize),
}

/// In the order of writing.
pub const COLUMNS: [(&str, Column); 17] = [
    ("id", Column::Id),
    ("name", Column::Name),
    ("group", Column::Group),
    ("mass", Column::Mass),
    ("radius", Column::Radius),
    ("x", Column::Position(0)),
    ("y", Column::Position(1)),
    ("z", Column::Position(2)),
    ("vx", Column::Velocity(0)),
    ("vy", Column::Velocity(1)),
    ("vz", Column::Velocity(2)),
    ("pinned", Column::Pinned),
    ("softening", Column::Softening),
    ("ax", Column::Field(0)),
    ("ay", Column::Field(1)),
    ("az", Column::Field(2)),
    ("potential", Column::Field(3)),
];

pub const REQUIRED: [&str; 5] = ["mass", "x", "y", "vx", "vy"];

pub fn find(title: &str) -> Option<(&'static str, Column)> {
    let title = title.trim().trim_start_matches('#').trim().trim_matches('"');
    COLUMNS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(title))
}

pub fn unknown(title: &str) -> String {
    let guess = nearest(title, COLUMNS.map(|(name, _)| name)).unwrap_or_default();
    format!("unknown column {title:?}; remove it, or if it is mistyped, the nearest known one is {guess:?}")
}

fn needs_apostrophe(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r', ' '])
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe leads it.
pub fn protect(text: &str) -> Cow<'_, str> {
    match needs_apostrophe(text) {
        true => format!("'{text}").into(),
        false => text.into(),
    }
}

pub fn unprotect(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_apostrophe(rest)).unwrap_or(text)
}
