//! The columns that describe the whole table, and so must say the same in every row.

use super::columns::{Column, Shared, Title};
use super::{dates, number};
use crate::model::{Choice, Frame, State, Units, check, show_date};

/// The first cell that is not empty, for each column.
pub struct SharedCells(Vec<Option<String>>);

fn word<T: Choice>(cell: &str) -> Option<T> {
    T::all().find(|case| case.word().eq_ignore_ascii_case(cell))
}

impl SharedCells {
    pub fn new(columns: usize) -> Self {
        Self(vec![None; columns])
    }

    pub fn take(&mut self, index: usize, kind: Shared, cell: &str) -> Result<(), String> {
        if cell.is_empty() {
            return Ok(());
        }
        let first = self.0[index].get_or_insert_with(|| cell.to_owned());
        if first == cell || number::parse(first).is_some_and(|value| Some(value) == number::parse(cell)) {
            return Ok(());
        }
        let differing = match kind {
            Shared::Time => "times",
            Shared::Date => "dates",
            Shared::Frame => "frames",
            Shared::Centre => "centres",
            Shared::Units | Shared::G => "units",
        };
        Err(format!("the rows are of different {differing}; keep those of one, or remove the column"))
    }

    /// Gives `state` what the columns say. The result is what the user should be told.
    pub fn apply(self, titles: &[Title], state: &mut State) -> Vec<String> {
        let mut notes = Vec::new();
        for (title, cell) in titles.iter().zip(self.0) {
            let (Some(Column::Shared(kind)), Some(cell)) = (title.column, cell) else { continue };
            let settings = &mut state.settings;
            let shown = &mut state.presentation;
            let used = match kind {
                Shared::Time => Some(()),
                Shared::Date => dates::read(&cell, title).ok().map(|date| shown.epoch = shown.epoch.or(Some(date))),
                Shared::Frame => word::<Frame>(&cell).map(|frame| shown.frame = Some(frame)),
                Shared::Centre => {
                    shown.measured_from = Some(super::writer::unprotect(&cell).into_owned());
                    Some(())
                }
                // The units in the titles are those of the numbers.
                Shared::Units => word::<Units>(&cell).map(|units| settings.units = settings.units.or(Some(units))),
                Shared::G => {
                    number::parse(&cell).and_then(|g| check::not_negative(g).ok()).map(|g| settings.g = Some(g))
                }
            };
            match (used, shown.epoch) {
                (None, _) => notes.push(format!("{cell:?}, in the column {:?}, is passed over", title.written)),
                // Our own title leaves no doubt.
                (Some(()), Some(date)) if kind == Shared::Date && title.written != Column::Shared(kind).name() => {
                    notes.push(format!("its date is taken to be {}", show_date(date)))
                }
                _ => {}
            }
        }
        notes
    }
}
