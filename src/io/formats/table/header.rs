//! Finds where a table starts, what separates its cells, and what its columns are.

use super::cells::{DELIMITERS, comment, is_rule, split};
use super::columns::{Column, Element, ORBITS, Title, VECTORS};
use super::lines::Lines;
use super::number;
use crate::model::{Error, Result};
use serde::Deserialize;
use std::io::BufRead;

/// The table must start within this many bytes; titles and comments may come before it.
const PREAMBLE_LIMIT: usize = 1 << 16;
const HEADERLESS: [&str; 8] = ["id", "mass", "x", "y", "z", "vx", "vy", "vz"];
const PRINCETON: [&str; 6] = ["x (m)", "y (m)", "vx (m/s)", "vy (m/s)", "mass (kg)", "name"];
const EXAMPLE: &str = "mass,x,y,z,vx,vy,vz";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Vectors,
    Orbits,
    Headerless,
    /// The format of Princeton's N-body exercise: a count, a radius, that many rows, and any text.
    Princeton {
        bodies: usize,
    },
}

pub struct Header {
    pub kind: Kind,
    pub titles: Vec<Title>,
    pub line: u64,
    pub delimiter: char,
}

/// Between spaces, a unit in brackets belongs to the title before it.
fn words(text: &str, delimiter: char) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for cell in split(text, delimiter, |_| false).unwrap_or_default() {
        let is_open = |word: &String| word.matches(['(', '[']).count() > word.matches([')', ']']).count();
        match words.last_mut() {
            Some(last) if delimiter == ' ' && (is_open(last) || cell.starts_with(['(', '['])) => {
                *last += &format!(" {cell}")
            }
            _ => words.push(cell.into_owned()),
        }
    }
    words
}

/// The header that `text` is, if it names three columns or more.
fn titled(text: &str, line: u64) -> Option<Header> {
    // As in "Columns: x y z".
    let labelled = text.split_once(':').filter(|(label, _)| label.trim().chars().all(char::is_alphabetic));
    let text = labelled.map_or(text, |(_, rest)| rest);
    let by = |delimiter: char| {
        let words = words(text, delimiter);
        let read = |vocabulary| words.iter().map(|word| Title::new(word, vocabulary)).collect::<Vec<Title>>();
        let vectors = read(VECTORS);
        let orbits = read(ORBITS);
        let has = |titles: &[Title], column| titles.iter().any(|title| title.column == Some(column));
        let are_orbits = has(&orbits, Column::Element(Element::Eccentricity)) && !has(&vectors, Column::Position(0));
        let (kind, titles) = if are_orbits { (Kind::Orbits, orbits) } else { (Kind::Vectors, vectors) };
        let is_of_bodies = |title: &&Title| !matches!(title.column, Some(Column::Shared(_)));
        let known = titles.iter().filter(is_of_bodies).filter(|title| title.column.is_some()).count();
        let unknown = titles.iter().filter(|title| title.column.is_none()).count();
        // A sentence may happen to say "mass", "x" and "y".
        let is_header = known >= 5 || (known >= 3 && (delimiter != ' ' || unknown <= 1));
        is_header.then_some((known, Header { kind, titles, line, delimiter }))
    };
    DELIMITERS.into_iter().rev().filter_map(by).max_by_key(|(known, _)| *known).map(|(_, header)| header)
}

/// The delimiter and the cells of a line that is mostly numbers, and has five or more.
fn numeric(text: &str) -> Option<(char, Vec<String>)> {
    let by = |delimiter: char| {
        let mut cells = words(text, delimiter);
        cells.pop_if(|last| last.is_empty());
        let numbers = cells.iter().filter(|cell| number::parse(cell).is_some()).count();
        (numbers >= 5 && 2 * numbers > cells.len()).then_some((numbers, delimiter, cells))
    };
    let best = DELIMITERS.into_iter().rev().filter_map(by).max_by_key(|(numbers, ..)| *numbers);
    best.map(|(_, delimiter, cells)| (delimiter, cells))
}

impl Header {
    /// Leaves `lines` at the first row.
    pub fn find(lines: &mut Lines<impl BufRead>) -> Result<Self> {
        let mut preamble = Vec::<(u64, String)>::new();
        let mut commented = None::<Self>;
        let mut read = 0;
        loop {
            let mut text = String::new();
            if read > PREAMBLE_LIMIT || !lines.append_to(&mut text)? {
                let none = format!("no header row; a table starts with one such as {EXAMPLE}");
                return commented.ok_or_else(|| Error::input(lines.path.display(), none));
            }
            read += text.len();
            // MATLAB and Fortran have comments of their own.
            let remark = comment(&text).or_else(|| text.strip_prefix(['%', '!']));
            match (titled(remark.unwrap_or(&text), lines.number), remark.is_some()) {
                (Some(header), false) => return header.with_declared_units(&preamble, lines),
                (Some(header), true) => commented = Some(header),
                (None, false) if !is_rule(&text) => {
                    if let Some(mut header) = commented {
                        header.delimiter = numeric(&text).map_or(header.delimiter, |(delimiter, _)| delimiter);
                        lines.give_back(text);
                        return Ok(header);
                    } else if let Some((delimiter, cells)) = numeric(&text) {
                        let header = Self::implied(&cells, delimiter, &preamble, lines);
                        lines.give_back(text);
                        return header;
                    }
                }
                _ => {}
            }
            preamble.push((lines.number, text));
        }
    }

    /// For a table whose first row is `cells`, under no header that is understood.
    fn implied(
        cells: &[String],
        delimiter: char,
        preamble: &[(u64, String)],
        lines: &Lines<impl BufRead>,
    ) -> Result<Self> {
        let line = lines.number;
        let header = |kind, titles: &[&str]| {
            Ok(Self { kind, titles: titles.iter().map(|title| Title::new(title, VECTORS)).collect(), line, delimiter })
        };
        let above: Vec<(u64, &str)> = preamble
            .iter()
            .filter(|(_, text)| !is_rule(text))
            .map(|(line, text)| (*line, comment(text).unwrap_or(text).trim()))
            .collect();
        if let [(_, count), (_, radius)] = above[..]
            && let (Ok(bodies), Some(_), 6) = (count.parse(), number::parse(radius), cells.len())
        {
            return header(Kind::Princeton { bodies }, &PRINCETON);
        }
        // Titles that we cannot read may put the columns in any order.
        let may_be_titles = |text: &str| {
            DELIMITERS
                .iter()
                .any(|&delimiter| (0..=1).contains(&words(text, delimiter).len().wrapping_sub(cells.len())))
        };
        if let Some((at, text)) = above.last().filter(|(_, text)| may_be_titles(text)).or(other_order(&above)) {
            let cause =
                format!("{text:?} may be a header, and its titles are not known; use {EXAMPLE}, or remove the line");
            return Err(lines.refuse(*at, cause));
        }
        match cells.len() {
            count @ (7 | 8) => header(Kind::Headerless, &HEADERLESS[8 - count..]),
            count => Err(lines.refuse(
                line,
                format!(
                    "this row has {count} cells, and one with no header has 7 or 8; add a header such as {EXAMPLE}"
                ),
            )),
        }
    }

    /// Astropy's ECSV has its units in YAML, in the comments above the header.
    fn with_declared_units(mut self, preamble: &[(u64, String)], lines: &Lines<impl BufRead>) -> Result<Self> {
        #[derive(Deserialize)]
        struct Ecsv {
            datatype: Vec<Declared>,
        }
        #[derive(Deserialize)]
        struct Declared {
            name: String,
            unit: Option<String>,
        }
        if preamble.first().is_some_and(|(_, text)| text.starts_with("# %ECSV")) {
            let yaml: String = preamble[1..].iter().filter_map(|(_, text)| text.strip_prefix("# ")).collect();
            let ecsv: Ecsv = serde_norway::from_str(&yaml)
                .map_err(|cause| lines.refuse(1, format!("its ECSV header is damaged: {cause}")))?;
            for Declared { name, unit } in ecsv.datatype {
                let titles = self.titles.iter_mut().filter(|title| title.written == name);
                titles
                    .for_each(|title| title.unit = unit.clone().filter(|unit| !unit.is_empty()).or(title.unit.take()));
            }
        }
        Ok(self)
    }
}

/// The first line at which the text above a table has named masses, positions and velocities in another order than that.
fn other_order<'a>(above: &'a [(u64, &'a str)]) -> Option<&'a (u64, &'a str)> {
    let rank = |word: &str| match &*word.to_lowercase() {
        "mass" | "masses" => Some(0),
        "x" | "pos" | "position" | "positions" => Some(1),
        "vx" | "vel" | "velocity" | "velocities" => Some(2),
        _ => None,
    };
    let mut named: Vec<u8> = Vec::new();
    above.iter().find(|(_, text)| {
        for rank in text.split(|letter: char| !letter.is_alphabetic()).filter_map(rank) {
            named.extend((!named.contains(&rank)).then_some(rank));
        }
        !named.is_sorted()
    })
}
