//! Reads bodies from CSV, as programs write it and as people save it.

use super::columns::{self, Column, REQUIRED, unprotect};
use crate::model::{Bodies, Body, BodyId, Error, Result, check};
use csv::StringRecord;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

/// The header must start within this many bytes; titles and comments may come before it.
const PREAMBLE_LIMIT: u64 = 1 << 16;
const NOT_TEXT: &str = "this is not UTF-8 text; save the table as \"CSV UTF-8\"";

/// `path` names the table in messages.
pub fn read_table(input: impl Read, path: &Path) -> Result<Bodies> {
    let mut input = BufReader::new(input);
    let header = Header::find(&mut input, path)?;
    let place = |position: Option<&csv::Position>| {
        let line = header.line + position.map_or(1, csv::Position::line) - 1;
        format!("{}, line {line}", path.display())
    };
    let failure = |error: csv::Error| match error.kind() {
        csv::ErrorKind::Utf8 { .. } => Error::input(place(error.position()), NOT_TEXT),
        _ => Error::input(place(error.position()), &error),
    };
    let mut table = csv::ReaderBuilder::new()
        .delimiter(header.delimiter)
        .flexible(true)
        .from_reader(Cursor::new(&header.text).chain(input));
    let layout = Layout::new(table.headers().map_err(failure)?, header.delimiter)
        .map_err(|cause| Error::input(place(None), cause))?;

    let (mut bodies, mut row) = (Bodies::default(), StringRecord::new());
    while table.read_record(&mut row).map_err(failure)? {
        if !layout.is_remark(&row) {
            let read = layout.body(&row);
            let (id, body) = read.map_err(|cause| Error::input(place(row.position()), cause))?;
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
    Ok(bodies)
}

struct Header {
    text: String,
    line: u64,
    delimiter: u8,
}

impl Header {
    /// The first line that names three columns or more.
    fn find(input: &mut impl BufRead, path: &Path) -> Result<Self> {
        let mut preamble = input.take(PREAMBLE_LIMIT);
        for line in 1.. {
            let mut bytes = Vec::new();
            if preamble.read_until(b'\n', &mut bytes).map_err(Error::file(path))? == 0 {
                break;
            }
            let place = format!("{}, line {line}", path.display());
            let text = String::from_utf8(bytes).map_err(|_| Error::input(place, NOT_TEXT))?;
            let titles = text.trim_start_matches('\u{feff}');
            let is_header =
                |&delimiter: &u8| titles.split(char::from(delimiter)).filter_map(columns::find).count() >= 3;
            if let Some(delimiter) = b",;\t".iter().copied().find(is_header) {
                return Ok(Self { text, line, delimiter });
            }
        }
        let cause = "no header row; a table starts with one such as mass,x,y,z,vx,vy,vz";
        Err(Error::input(path.display(), cause))
    }
}

struct Layout {
    /// `None` stands for a column with no title, which must stay empty.
    columns: Vec<Option<(&'static str, Column)>>,
    decimal_comma: bool,
}

impl Layout {
    fn new(titles: &StringRecord, delimiter: u8) -> std::result::Result<Self, String> {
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
            None => Ok(Self { columns, decimal_comma: delimiter != b',' }),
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
            Column::Id => {
                let whole = cell.strip_suffix(".0").unwrap_or(cell).parse::<i64>().ok();
                let value = whole.and_then(|whole| BodyId::try_from(whole).ok());
                *id = Some(value.ok_or_else(|| format!("{cell:?} is not a whole number from 0"))?);
            }
            Column::Name => body.name = unprotect(cell).to_owned(),
            Column::Group => body.group = unprotect(cell).to_owned(),
            Column::Mass => body.mass = check::not_negative(self.number(cell)?)?,
            Column::Radius if cell.is_empty() => {}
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
        let read = match self.decimal_comma {
            true => cell.replace(',', ".").parse(),
            false => cell.parse(),
        };
        read.map_err(|_| format!("{cell:?} is not a number"))
    }
}
