//! Cuts a row into cells. Quotes follow RFC 4180, between spaces too, as R and Astropy write them.

use std::borrow::Cow;

/// In the order in which they are tried. A space stands for any run of spaces and tabs.
pub const DELIMITERS: [char; 5] = [',', ';', '\t', '|', ' '];

#[derive(Debug, PartialEq)]
pub enum Flaw {
    /// The text ends within a quoted cell, which may go on in the next line.
    OpenQuote,
    TextAfterQuote,
}

/// A `#` begins a comment in any cell but those that `holds_text`, by their index. Between spaces, it does so in all.
pub fn split(row: &str, delimiter: char, holds_text: impl Fn(usize) -> bool) -> Result<Vec<Cow<'_, str>>, Flaw> {
    let is_spaced = delimiter == ' ';
    let is_blank = |letter: char| letter.is_whitespace() && (is_spaced || letter != delimiter);
    let ends_cell = |letter: char| if is_spaced { letter.is_whitespace() } else { letter == delimiter };
    let mut cells = Vec::with_capacity(12);
    let mut rest = row;
    loop {
        rest = rest.trim_start_matches(is_blank);
        if is_spaced && (rest.is_empty() || rest.starts_with('#')) {
            return Ok(cells);
        }
        if let Some(inside) = rest.strip_prefix('"') {
            let mut end = 0;
            loop {
                end += inside[end..].find('"').ok_or(Flaw::OpenQuote)?;
                if !inside[end + 1..].starts_with('"') {
                    break;
                }
                end += 2;
            }
            cells.push(inside[..end].replace("\"\"", "\"").into());
            rest = inside[end + 1..].trim_start_matches(|letter| is_blank(letter) && !is_spaced);
            if rest.starts_with('#') {
                return Ok(cells);
            } else if !rest.is_empty() && !rest.starts_with(ends_cell) {
                return Err(Flaw::TextAfterQuote);
            }
        } else {
            let cell;
            (cell, rest) = rest.split_at(rest.find(ends_cell).unwrap_or(rest.len()));
            if let Some((before, _)) =
                cell.split_once('#').filter(|_| !holds_text(cells.len()) && !is_failed_formula(cell))
            {
                cells.push(before.trim_end().into());
                return Ok(cells);
            }
            cells.push(cell.trim_end().into());
        }
        match rest.chars().next() {
            None => return Ok(cells),
            Some(separator) => rest = &rest[separator.len_utf8()..],
        }
    }
}

/// What a spreadsheet writes for a formula that failed. It is no comment.
fn is_failed_formula(text: &str) -> bool {
    ["#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!"].iter().any(|error| text.starts_with(error))
}

/// The text of a line that is a comment.
pub fn comment(line: &str) -> Option<&str> {
    let line = line.trim_start_matches(' ');
    (line.starts_with('#') && !is_failed_formula(line)).then(|| line.trim_start_matches(['#', ' ']))
}

/// Whether a line is empty, or only separates others.
pub fn is_rule(line: &str) -> bool {
    line.chars().all(|letter| letter.is_whitespace() || "-=_+|:,;\"#*─".contains(letter))
}
