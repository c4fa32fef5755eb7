//! Reads bodies from CSV, as programs write it and as people save it.

use super::columns::{self, Column, REQUIRED, unprotect};
use super::table_header::{Header, NOT_TEXT};
use crate::model::{Bodies, Body, BodyId, Error, Result, State, check};
use csv::StringRecord;
use std::cell::Cell;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

/// `path` names the table in messages.
pub fn read_table(input: impl Read, path: &Path) -> Result<State> {
    let mut input = BufReader::new(input);
    let header = Header::find(&mut input, path)?;
    let place = |line: u64| format!("{}, line {}", path.display(), header.line + line - 1);
    let input = Cursor::new(&header.text).chain(input);
    let mut rows = rows(input, header.delimiter)
        .map(|(line, row)| Ok((line, row.map_err(|cause| Error::input(place(line), cause))?)));
    let titles = match header.implied_titles {
        Some(titles) => StringRecord::from(titles),
        None => rows.next().transpose()?.map(|(_, titles)| titles).unwrap_or_default(),
    };
    let layout = Layout::new(&titles, &header).map_err(|cause| Error::input(place(1), cause))?;

    let mut bodies = Bodies::default();
    for row in rows {
        let (line, row): (u64, StringRecord) = row?;
        if !layout.is_remark(&row) {
            let (id, body) = layout.body(&row).map_err(|cause| Error::input(place(line), cause))?;
            bodies.push_as(id.unwrap_or(bodies.len() as u64), body);
        }
    }
    bodies.sort_by_id();
    if let Some(twins) = bodies.id.windows(2).find(|pair| pair[0] == pair[1]) {
        let cause = format!("two rows have the id {}", twins[0]);
        return Err(Error::input(path.display(), cause));
    }
    if bodies.is_empty() {
        return Err(Error::input(path.display(), "the table has no rows of bodies"));
    }
    let softening_is_settled = layout.columns.contains(&columns::find("softening"));
    Ok(State { softening_is_settled, ..State::new(bodies) })
}

type Row = (u64, std::result::Result<StringRecord, String>);

/// Each row with its line, counted from the table's first.
fn rows<'a>(input: impl BufRead + 'a, delimiter: u8) -> Box<dyn Iterator<Item = Row> + 'a> {
    if delimiter == b' ' {
        let split = |line: String| line.split_whitespace().collect();
        return Box::new((1..).zip(input.lines().map(move |line| line.map(split).map_err(|_| NOT_TEXT.to_owned()))));
    }
    let table = csv::ReaderBuilder::new().delimiter(delimiter).flexible(true).has_headers(false).from_reader(input);
    let line = |position: Option<&csv::Position>| position.map_or(1, csv::Position::line);
    Box::new(table.into_records().map(move |row| match row {
        Ok(row) => (line(row.position()), Ok(row)),
        Err(error) if error.is_io_error() => (line(error.position()), Err(error.to_string())),
        Err(error) => (line(error.position()), Err(NOT_TEXT.to_owned())),
    }))
}

struct Layout {
    /// `None` stands for a column with no title, which must stay empty.
    columns: Vec<Option<(&'static str, Column)>>,
    /// The first that a number has used.
    decimal_mark: Cell<Option<char>>,
    headerless: bool,
    delimiter: u8,
}

impl Layout {
    fn new(titles: &StringRecord, header: &Header) -> std::result::Result<Self, String> {
        let mut columns = Vec::new();
        for title in titles.iter().map(str::trim) {
            let column = columns::find(title);
            if column.is_none() && !title.is_empty() {
                return Err(columns::unknown(title));
            }
            if column.is_some() && columns.contains(&column) {
                return Err(format!("the column {title:?} appears twice"));
            }
            columns.push(column);
        }
        match REQUIRED.iter().find(|name| !columns.contains(&columns::find(name))) {
            Some(name) => Err(format!("the column {name:?} is missing")),
            None => Ok(Self {
                columns,
                delimiter: header.delimiter,
                decimal_mark: Cell::new(None),
                headerless: header.implied_titles.is_some(),
            }),
        }
    }

    /// An empty row or a comment. A row whose first cell is a name may start with `#`.
    fn is_remark(&self, row: &StringRecord) -> bool {
        let starts_with_text = matches!(self.columns[0], Some((_, Column::Name | Column::Group)));
        let is_body = starts_with_text && row.len() >= REQUIRED.len();
        row.iter().all(|cell| cell.trim().is_empty()) || (row[0].starts_with('#') && !is_body)
    }

    fn body(&self, row: &StringRecord) -> std::result::Result<(Option<BodyId>, Body), String> {
        let (mut id, mut body) = (None, Body::default());
        for index in 0..self.columns.len().max(row.len()) {
            let cell = row.get(index).unwrap_or_default().trim();
            match self.columns.get(index).copied().flatten() {
                Some((name, column)) => {
                    self.fill(column, cell, &mut id, &mut body).map_err(|cause| format!("column {name}: {cause}"))?
                }
                None if cell.is_empty() => {}
                None => return Err(format!("cell {} ({cell:?}) has no column title", index + 1)),
            }
        }
        body.flaw().map_or(Ok((id, body)), |flaw| Err(flaw.to_owned()))
    }

    fn fill(
        &self,
        column: Column,
        cell: &str,
        id: &mut Option<BodyId>,
        body: &mut Body,
    ) -> std::result::Result<(), String> {
        match column {
            Column::Id if self.headerless && cell == "-1" => {}
            Column::Id => {
                let whole = cell.strip_suffix(".0").unwrap_or(cell).parse::<i64>().ok();
                let value = whole.and_then(|whole| BodyId::try_from(whole).ok());
                *id = Some(value.ok_or_else(|| format!("{cell:?} is not a whole number from 0"))?);
            }
            Column::Name => body.name = unprotect(cell).to_owned(),
            Column::Group => body.group = unprotect(cell).to_owned(),
            Column::Mass => body.mass = check::not_negative(self.number(cell)?)?,
            Column::Radius | Column::Softening if cell.is_empty() => {}
            Column::Softening => body.softening = check::not_negative(self.number(cell)?)?,
            Column::Radius => body.radius = check::not_negative(self.number(cell)?)?,
            Column::Position(axis) => body.position[axis] = check::finite(self.number(cell)?)?,
            Column::Velocity(axis) => body.velocity[axis] = check::finite(self.number(cell)?)?,
            Column::Pinned => match cell.to_lowercase().as_str() {
                "1" | "true" => body.pinned = true,
                "0" | "false" | "" => {}
                _ => return Err(format!("{cell:?} is not 1, 0, true or false")),
            },
            Column::Field(_) => {}
        }
        Ok(())
    }

    fn number(&self, cell: &str) -> std::result::Result<f64, String> {
        if cell.is_empty() {
            return Err("the number is missing".to_owned());
        }
        // A quoted "1,234" between commas may be a thousand or nearly one.
        if self.delimiter == b','
            && cell
                .split_once(',')
                .is_some_and(|(whole, rest)| rest.len() == 3 && !whole.trim_start_matches(['-', '0']).is_empty())
        {
            return Err(format!(
                "{cell:?} is ambiguous; save the table with decimal points and no thousands separators"
            ));
        }
        let mark = cell.chars().find(|&letter| letter == '.' || letter == ',');
        self.decimal_mark.set(self.decimal_mark.get().or(mark));
        if mark.is_some_and(|mark| Some(mark) != self.decimal_mark.get()) {
            return Err(format!(
                "{cell:?} is ambiguous, since the table has both . and , in numbers; save it with no thousands separators"
            ));
        }
        let read = match mark == Some(',') || !cell.is_ascii() {
            true => cell.replace(',', ".").replace('\u{2212}', "-").parse(),
            false => cell.parse(),
        };
        read.map_err(|_| format!("{cell:?} is not a number"))
    }
}
