//! Reads the rows of a table into bodies.

use super::cells::{Flaw, comment, is_rule, split};
use super::columns::Column;
use super::elements::{DatedOrbit, Values};
use super::header::{Header, Kind};
use super::layout::Layout;
use super::lines::{LONGEST_ROW, Lines};
use super::number::{self, Numbers};
use super::shared::SharedCells;
use super::writer::unprotect;
use super::{dates, suspects};
use crate::io::Loaded;
use crate::model::{Bodies, Body, BodyId, Error, Frame, Result, State, Unit, check, check_memory, show_date};
use std::borrow::Cow;
use std::f64::consts::TAU;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

type Flawed<T> = std::result::Result<T, String>;

/// `input` is UTF-8, and `path` names the table in messages.
pub fn read(input: impl Read, path: &Path) -> Result<Loaded> {
    let mut lines = Lines::new(BufReader::with_capacity(1 << 18, input), path);
    let mut header = Header::find(&mut lines)?;
    take_row_of_units(&mut header, &mut lines)?;
    let kind = header.kind;
    let line = header.line;
    let numbers = Numbers::new(header.delimiter);
    let layout = Layout::new(header).map_err(|cause| lines.refuse(line, cause))?;
    let mut table = Table {
        kind,
        shared: SharedCells::new(layout.titles.len()),
        layout,
        numbers,
        bodies: Bodies::default(),
        orbits: Vec::new(),
        largest_angle: 0.0,
        has_row_names: None,
        commented_out: None,
        totals: None,
    };
    let mut text = String::new();
    while kind != (Kind::Princeton { bodies: table.bodies.len() }) && lines.append_to(&mut text)? {
        table.take(&mut text, &mut lines)?;
        text.clear();
    }
    table.finish(path)
}

/// Spreadsheets often have the units in a row under the titles.
fn take_row_of_units(header: &mut Header, lines: &mut Lines<impl BufRead>) -> Result<()> {
    let mut text = String::new();
    if !matches!(header.kind, Kind::Vectors | Kind::Orbits) || !lines.append_to(&mut text)? {
        return Ok(());
    }
    let cells = split(comment(&text).unwrap_or(&text), header.delimiter, |_| true).unwrap_or_default();
    let units: Vec<&str> = cells.iter().map(|cell| cell.trim_matches(['(', ')', '[', ']', '-', ' '])).collect();
    let is_unit = |unit: &&&str| {
        ["deg", "rad"].contains(unit) || (unit.contains(char::is_alphabetic) && unit.parse::<Unit>().is_ok())
    };
    if units.iter().any(|unit| number::parse(unit).is_some()) || units.iter().filter(is_unit).count() < 2 {
        lines.give_back(text);
        return Ok(());
    }
    // Between spaces, a column that has no unit leaves no cell.
    let is_sparse = header.delimiter == ' ' && units.len() < header.titles.len();
    let mut titles: Vec<_> = header
        .titles
        .iter_mut()
        .filter(|title| !is_sparse || title.column.is_some_and(|own| own.quantity().is_some() || own.is_angle()))
        .collect();
    if header.delimiter == ' ' && titles.len() != units.len() {
        return Err(lines.refuse(lines.number, "these units do not line up with the titles; write them as in x(km)"));
    }
    titles
        .iter_mut()
        .zip(units)
        .filter(|(_, unit)| !unit.is_empty())
        .for_each(|(title, unit)| title.unit = Some(unit.to_owned()));
    Ok(())
}

struct Table {
    kind: Kind,
    layout: Layout,
    numbers: Numbers,
    bodies: Bodies,
    orbits: Vec<DatedOrbit>,
    shared: SharedCells,
    /// As written, whatever its unit.
    largest_angle: f64,
    /// R leaves its row names without a title. The first row tells.
    has_row_names: Option<bool>,
    /// The first comment that would pass for a row.
    commented_out: Option<u64>,
    /// The first line that sums up the others.
    totals: Option<u64>,
}

impl Table {
    /// Takes the row that starts with the line `text`.
    fn take(&mut self, text: &mut String, lines: &mut Lines<impl BufRead>) -> Result<()> {
        let line = lines.number;
        let delimiter = self.numbers.delimiter;
        let width = self.layout.titles.len();
        let other_comment = text.starts_with(['%', '!']) && !self.layout.holds_text(0);
        if let Some(remark) = comment(text).or(other_comment.then_some("")) {
            let cells = split(remark, delimiter, |_| true).unwrap_or_default();
            let is_row = cells.len() == width && cells.iter().filter(|cell| number::parse(cell).is_some()).count() >= 5;
            self.commented_out = self.commented_out.or(is_row.then_some(line));
            return Ok(());
        } else if is_rule(text) {
            return Ok(());
        }
        let mut cells = loop {
            let cause = match split(text, delimiter, |index| self.layout.holds_text(index)) {
                Ok(cells) => break cells,
                Err(Flaw::OpenQuote) => "a quote is never closed",
                Err(Flaw::TextAfterQuote) => {
                    return Err(lines.refuse(line, "a quote is never closed, or text follows it"));
                }
            };
            // Only a line with a quote can close it.
            let known = text.len();
            let mut searched = known;
            while !text[searched..].contains('"') {
                searched = text.len();
                if searched > LONGEST_ROW || !lines.append_to(text)? {
                    return Err(lines.refuse(line, cause));
                }
            }
        };
        if *self
            .has_row_names
            .get_or_insert(cells.len() == width + 1 && text.starts_with('"') && !cells[width].is_empty())
        {
            cells.remove(0);
        }
        let is_labelled_totals = cells.iter().take(3).any(|cell| suspects::labels_totals(cell));
        match self.add(&cells) {
            Err(_) if is_labelled_totals => self.totals = self.totals.or(Some(line)),
            Err(cause) => return Err(lines.refuse(line, cause)),
            Ok(()) if is_labelled_totals && suspects::last_mass_sums_up(&self.bodies) => {
                return Err(lines.refuse(line, "this row is a total of those above, and no body; remove it"));
            }
            Ok(()) => {}
        }
        let count = self.bodies.len() as u64;
        // The columns double when they grow.
        if count.is_power_of_two() {
            check_memory(count + 1, 2 * Bodies::BYTES_EACH, count * Bodies::BYTES_EACH)
        } else {
            Ok(())
        }
    }

    fn add(&mut self, cells: &[Cow<str>]) -> Flawed<()> {
        let mut id = None;
        let mut body = Body::default();
        let mut values = Values::default();
        let width = self.layout.titles.len();
        // Between spaces, a missing cell would move the others into the wrong columns.
        if self.numbers.delimiter == ' ' && cells.len() != width {
            let advice = if cells.len() > width { "; put a name that has spaces in quotes" } else { "" };
            return Err(format!("this row has {} cells, and the table has {width} columns{advice}", cells.len()));
        }
        for index in 0..width.max(cells.len()) {
            let cell = cells.get(index).map_or("", |cell| cell.trim_matches(' '));
            let title = self.layout.titles.get(index);
            match title.and_then(|title| title.column) {
                Some(column) => {
                    let filled = self.fill(column, cell, index, (&mut id, &mut body, &mut values));
                    filled.map_err(|cause| format!("column {}: {cause}", column.name()))?
                }
                // The first column of pandas and R is their index.
                None if cell.is_empty() || index == 0 || title.is_some_and(|title| !title.written.is_empty()) => {}
                None => return Err(format!("cell {} ({cell:?}) has no column title", index + 1)),
            }
        }
        if self.kind == Kind::Orbits {
            self.orbits.push(DatedOrbit::new(&values, &mut body, self.layout.units)?);
        } else if let (Kind::Princeton { .. }, Some((stem, _))) = (self.kind, body.name.rsplit_once('.')) {
            body.name = stem.to_owned();
        }
        body.flaw().map_or(Ok(()), |flaw| Err(flaw.to_owned()))?;
        self.bodies.push_as(id.unwrap_or(self.bodies.len() as u64), body);
        Ok(())
    }

    fn fill(
        &mut self,
        column: Column,
        cell: &str,
        index: usize,
        row: (&mut Option<BodyId>, &mut Body, &mut Values),
    ) -> Flawed<()> {
        let (id, body, values) = row;
        let factor = self.layout.factors[index];
        let mut number = || self.numbers.read(cell).map(|value| value * factor);
        match column {
            Column::Id if self.kind == Kind::Headerless && number::whole(cell) == Some(-1) => {}
            Column::Id => {
                let value = number::whole(cell).and_then(|whole| BodyId::try_from(whole).ok());
                *id = Some(value.ok_or_else(|| format!("{cell:?} is not a whole number from 0"))?);
            }
            Column::Name => body.name = unprotect(cell).into_owned(),
            Column::Group => body.group = unprotect(cell).into_owned(),
            Column::Radius | Column::Softening | Column::Element(_) if cell.is_empty() => {}
            Column::Mass if cell.is_empty() && self.kind == Kind::Orbits => {}
            Column::Mass => body.mass = check::not_negative(number()?)?,
            Column::Softening => body.softening = check::not_negative(number()?)?,
            Column::Radius => body.radius = check::not_negative(number()?)?,
            Column::Position(axis) => body.position[axis] = check::finite(number()?)?,
            Column::Velocity(axis) => body.velocity[axis] = check::finite(number()?)?,
            Column::Element(element) if column.is_date() => {
                values[element as usize] = Some(dates::read(cell, &self.layout.titles[index])?)
            }
            Column::Element(element) => {
                let value = check::finite(number()?)?;
                values[element as usize] = Some(value);
                if column.is_angle() {
                    self.largest_angle = self.largest_angle.max(value.abs() / factor);
                }
            }
            Column::Pinned => match &*cell.to_lowercase() {
                "1" | "1.0" | "true" | "t" | "yes" => body.pinned = true,
                "0" | "0.0" | "false" | "f" | "no" | "" => {}
                _ => return Err(format!("{cell:?} is not 1, 0, true or false")),
            },
            Column::Shared(kind) => self.shared.take(index, kind, cell)?,
            Column::Field(_) => {}
        }
        Ok(())
    }

    /// Why the rows, each of which is sound, cannot be taken as they stand.
    fn flaw(&self) -> Option<String> {
        let bodies = &self.bodies;
        let cause = match self.kind {
            _ if bodies.is_empty() => "the table has no rows of bodies",
            Kind::Princeton { bodies: count } if count > bodies.len() => {
                return Some(format!("its first line says {count} bodies, and it has {}", bodies.len()));
            }
            Kind::Headerless if suspects::are_row_numbers(&bodies.mass) => {
                "the column that would be the mass looks like a row number; add a header that names the columns"
            }
            Kind::Orbits if self.layout.may_have_radians && self.largest_angle > 0.0 && self.largest_angle <= TAU => {
                "every angle is within 2π, and may be in radians; give the unit, as in \"inc (rad)\" or \"inc (deg)\""
            }
            Kind::Orbits if has_body_at_two_dates(bodies, &self.orbits) => {
                "one body has rows of different dates; keep one row for each"
            }
            Kind::Vectors | Kind::Headerless if suspects::last_row_sums_up(bodies) => {
                "its last row is a total of those above, and no body; remove it"
            }
            _ => return None,
        };
        Some(cause.to_owned())
    }

    fn finish(self, path: &Path) -> Result<Loaded> {
        self.flaw().map_or(Ok(()), |flaw| Err(Error::input(path.display(), flaw)))?;
        let Self { kind, layout, mut bodies, orbits, .. } = self;
        bodies.sort_by_id();
        if let Some(twins) = bodies.id.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::input(path.display(), format!("two rows have the id {}", twins[0])));
        }
        let mut state = State { softening_is_settled: layout.has(Column::Softening), ..State::new(bodies) };
        state.settings.units = layout.units;
        let mut notes = layout.notes;
        notes.extend(self.shared.apply(&layout.titles, &mut state));
        notes.extend(
            self.commented_out.map(|line| format!("rows that start with #, as line {line} does, are passed over")),
        );
        notes.extend(self.totals.map(|line| format!("rows of totals, as line {line} is, are passed over")));
        let orbits = (kind == Kind::Orbits).then_some(orbits);
        if let Some(orbits) = &orbits {
            put_round_a_sun(&mut state, orbits);
            notes.extend(state.date().map(|date| format!("its commonest date is taken to be {}", show_date(date))));
        }
        let lacks_units = state.settings.units.is_none() && state.settings.g.is_none();
        Ok(Loaded { state, notes, orbits, lacks_units, unknown_frame: None })
    }
}

fn has_body_at_two_dates(bodies: &Bodies, orbits: &[DatedOrbit]) -> bool {
    let mut dates = std::collections::HashMap::new();
    let mut named = orbits.iter().enumerate().filter(|&(slot, _)| !bodies.name(slot).is_empty());
    named.any(|(slot, orbit)| *dates.entry(bodies.name(slot)).or_insert(orbit.epoch) != orbit.epoch)
}

/// For a table of orbits that is read alone. The Sun is the last body, and a scene puts its own in its place.
fn put_round_a_sun(state: &mut State, orbits: &[DatedOrbit]) {
    let usual = DatedOrbit::usual_epoch(orbits);
    let g = state.units().g();
    let sun = state.units().in_si().map_or(1.0, |own| crate::model::Units::Solar.scale().mass / own.mass);
    for (slot, orbit) in orbits.iter().enumerate() {
        let span = usual.zip(orbit.epoch).map_or(0.0, |(usual, own)| usual - own);
        let bodies = &mut state.bodies;
        (bodies.position[slot], bodies.velocity[slot]) = orbit.vectors(g * (sun + bodies.mass[slot]), span);
    }
    state.bodies.push(Body::new(sun).named("Sun"));
    state.presentation.epoch = usual;
    state.presentation.frame = usual.map(|_| Frame::Ecliptic);
}
