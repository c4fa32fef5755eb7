//! Writes bodies as CSV, with numbers that read back exactly.

use super::columns::{Column, VECTORS};
use crate::model::State;
use glam::DVec4;
use std::borrow::Cow;
use std::io::Write;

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

pub fn write_table(output: impl Write, state: &State, field: Option<&[DVec4]>) -> std::io::Result<()> {
    let bodies = &state.bodies;
    let in_use = |column: &Column| match column {
        Column::Name => bodies.identities.values().any(|own| !own.name.is_empty()),
        Column::Group => bodies.groups.iter().any(|group| !group.name.is_empty()),
        Column::Radius => bodies.radius.iter().any(|&radius| radius != 0.0),
        Column::Pinned => bodies.pinned.contains(&true),
        Column::Softening => state.softening_range()[1] > 0.0,
        Column::Field(_) => field.is_some(),
        Column::Time => false,
        _ => true,
    };
    let columns: Vec<Column> = VECTORS.iter().map(|&(column, _)| column).filter(in_use).collect();
    let mut table = csv::WriterBuilder::new().buffer_capacity(1 << 20).from_writer(output);
    table.write_record(columns.iter().map(|column| column.name()))?;
    let mut digits = zmij::Buffer::new();
    for slot in 0..bodies.len() {
        for &column in &columns {
            match column {
                Column::Id => table.write_field(bodies.id[slot].to_string()),
                Column::Name => table.write_field(&*protect(bodies.name(slot))),
                Column::Group => table.write_field(&*protect(&bodies.group_of(slot).name)),
                Column::Pinned => table.write_field(if bodies.pinned[slot] { "1" } else { "0" }),
                Column::Mass => table.write_field(digits.format(bodies.mass[slot])),
                Column::Radius => table.write_field(digits.format(bodies.radius[slot])),
                Column::Softening => table.write_field(digits.format(state.softening(slot))),
                Column::Position(axis) => table.write_field(digits.format(bodies.position[slot][axis])),
                Column::Velocity(axis) => table.write_field(digits.format(bodies.velocity[slot][axis])),
                Column::Field(axis) => table.write_field(digits.format(field.map_or(0.0, |field| field[slot][axis]))),
                Column::Time | Column::Element(_) => Ok(()),
            }?;
        }
        table.write_record(None::<&[u8]>)?;
    }
    table.flush()
}
