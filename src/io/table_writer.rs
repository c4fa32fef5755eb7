//! Writes bodies as CSV, with numbers that read back exactly.

use super::columns::{COLUMNS, Column, protect};
use crate::model::State;
use glam::DVec4;
use std::io::Write;

pub fn write_table(output: impl Write, state: &State, field: Option<&[DVec4]>) -> std::io::Result<()> {
    let bodies = &state.bodies;
    let in_use = |column: Column| match column {
        Column::Name => bodies.identities.values().any(|own| !own.name.is_empty()),
        Column::Group => bodies.groups.iter().any(|group| !group.name.is_empty()),
        Column::Radius => bodies.radius.iter().any(|&radius| radius != 0.0),
        Column::Pinned => bodies.pinned.contains(&true),
        Column::Softening => state.softening_range()[1] > 0.0,
        Column::Field(_) => field.is_some(),
        _ => true,
    };
    let columns: Vec<_> = COLUMNS.into_iter().filter(|&(_, column)| in_use(column)).collect();
    let mut table = csv::WriterBuilder::new().buffer_capacity(1 << 20).from_writer(output);
    table.write_record(columns.iter().map(|(name, _)| name))?;
    let mut digits = zmij::Buffer::new();
    for slot in 0..bodies.len() {
        for &(_, column) in &columns {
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
            }?;
        }
        table.write_record(None::<&[u8]>)?;
    }
    table.flush()
}
