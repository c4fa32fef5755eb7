//! Writes bodies as CSV, with numbers that read back exactly.

use super::columns::{Column, Shared, VECTORS};
use crate::model::{Choice, State, Units};
use glam::DVec4;
use rayon::prelude::*;
use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;

/// Rows that one thread turns into text at once, and how many such parts are made before they are written.
const ROWS_IN_PART: usize = 2048;
const PARTS_AT_ONCE: usize = 64;

const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];
/// A spreadsheet that splits on these does not see quotes between commas, so it starts a cell after each.
const OTHER_SEPARATORS: [char; 4] = [';', '\t', '\n', '\r'];

/// `is_first` among the parts of a text. The reader would trim the blanks that lead that one.
fn needs_apostrophe(part: &str, is_first: bool) -> bool {
    let starts_blank = part.trim_start_matches('\'').starts_with([' ', '\t', '\r']);
    part.trim_start_matches(['\'', '"', ' ']).starts_with(FORMULA_STARTS) || (is_first && starts_blank)
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe leads it.
pub fn protect(text: &str) -> Cow<'_, str> {
    if !text.contains(OTHER_SEPARATORS) && !needs_apostrophe(text, true) {
        return text.into();
    }
    let lead = |(index, part)| [if needs_apostrophe(part, index == 0) { "'" } else { "" }, part];
    text.split_inclusive(OTHER_SEPARATORS).enumerate().flat_map(lead).collect()
}

pub fn unprotect(text: &str) -> Cow<'_, str> {
    if !text.contains('\'') {
        return text.into();
    }
    let mut plain = String::new();
    for (index, part) in text.split_inclusive(OTHER_SEPARATORS).enumerate() {
        plain += part.strip_prefix('\'').filter(|rest| needs_apostrophe(rest, index == 0)).unwrap_or(part);
    }
    plain.into()
}

/// What every row has in this column, if the table needs it to reopen as the same system.
fn shared_cell(state: &State, kind: Shared) -> Option<String> {
    let units = state.units();
    let shown = &state.presentation;
    match kind {
        Shared::Units => (units != Units::Nbody).then(|| units.word().to_owned()),
        Shared::G => state.settings.g.filter(|&g| g != units.g()).map(|g| format!("{g:?}")),
        Shared::Date => state.date().map(|date| format!("{date:?}")),
        Shared::Frame => shown.frame.map(|frame| frame.word().to_owned()),
        Shared::Centre => shown.measured_from.as_deref().map(|name| protect(name).into_owned()),
        Shared::Time => None,
    }
}

pub fn write_table(mut output: impl Write, state: &State, field: Option<&[DVec4]>) -> std::io::Result<()> {
    let bodies = &state.bodies;
    let in_use = |column: &Column| match column {
        Column::Name => bodies.identities.values().any(|own| !own.name.is_empty()),
        Column::Group => bodies.groups.iter().any(|group| !group.name.is_empty()),
        Column::Radius => bodies.radius.iter().any(|&radius| radius != 0.0),
        Column::Pinned => bodies.pinned.contains(&true),
        Column::Softening => state.softening_range()[1] > 0.0,
        Column::Field(_) => field.is_some(),
        Column::Shared(kind) => shared_cell(state, *kind).is_some(),
        _ => true,
    };
    let columns: Vec<Column> = VECTORS.iter().map(|&(column, _)| column).filter(in_use).collect();
    writeln!(output, "{}", Vec::from_iter(columns.iter().map(|column| column.name())).join(","))?;
    let starts = Vec::from_iter((0..bodies.len()).step_by(ROWS_IN_PART));
    let part = |&start: &usize| rows_as_text(state, field, &columns, start..bodies.len().min(start + ROWS_IN_PART));
    for starts in starts.chunks(PARTS_AT_ONCE) {
        for text in starts.par_iter().map(part).collect::<Vec<_>>() {
            output.write_all(&text?)?;
        }
    }
    output.flush()
}

fn rows_as_text(
    state: &State,
    field: Option<&[DVec4]>,
    columns: &[Column],
    slots: Range<usize>,
) -> std::io::Result<Vec<u8>> {
    let bodies = &state.bodies;
    let mut table = csv::Writer::from_writer(Vec::new());
    let fixed_cell = |column: &Column| if let Column::Shared(kind) = column { shared_cell(state, *kind) } else { None };
    let fixed_cells: Vec<String> = columns.iter().map(|column| fixed_cell(column).unwrap_or_default()).collect();
    let mut digits = zmij::Buffer::new();
    for slot in slots {
        for (&column, fixed_cell) in columns.iter().zip(&fixed_cells) {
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
                Column::Shared(_) | Column::Element(_) => table.write_field(fixed_cell),
            }?;
        }
        table.write_record(None::<&[u8]>)?;
    }
    table.into_inner().map_err(csv::IntoInnerError::into_error)
}
