//! Finds where a table starts, what separates its cells, and what its columns are.

use super::columns;
use crate::model::{Error, Result};
use std::io::{BufRead, Read};
use std::path::Path;

/// The table must start within this many bytes; titles and comments may come before it.
const PREAMBLE_LIMIT: u64 = 1 << 16;
pub const NOT_TEXT: &str = "this is neither UTF-8 text nor a known binary format; save a table as \"CSV UTF-8\"";

pub struct Header {
    /// The table's first line, which has been read.
    pub text: String,
    pub line: u64,
    /// A space stands for any run of spaces and tabs.
    pub delimiter: u8,
    /// For a table whose first line is a row of numbers.
    pub implied_titles: Option<&'static [&'static str]>,
}

const HEADERLESS: [&str; 8] = ["id", "mass", "x", "y", "z", "vx", "vy", "vz"];

fn cells(line: &str, delimiter: u8) -> Vec<&str> {
    match delimiter {
        b' ' => line.split_whitespace().collect(),
        _ => line.trim_end().split(char::from(delimiter)).collect(),
    }
}

impl Header {
    /// The first line that names three columns or more, or that is seven or eight numbers.
    pub fn find(input: &mut impl BufRead, path: &Path) -> Result<Self> {
        let (mut preamble, mut is_titled) = (input.take(PREAMBLE_LIMIT), false);
        for line in 1.. {
            let mut bytes = Vec::new();
            if preamble.read_until(b'\n', &mut bytes).map_err(Error::file(path))? == 0 {
                break;
            }
            let place = format!("{}, line {line}", path.display());
            let text =
                String::from_utf8(bytes).map_err(|_| Error::input(&place, NOT_TEXT))?.replacen('\u{feff}', "", 1);
            for delimiter in *b",;\t " {
                let cells = cells(text.trim_start_matches(['#', ' ']), delimiter);
                let known = cells.iter().filter_map(|cell| columns::find(cell)).count();
                let is_number = |cell: &&str| cell.trim().replace(',', ".").parse::<f64>().is_ok();
                // A sentence may happen to say "mass", "x" and "y".
                if known >= 3 && (delimiter != b' ' || known + 1 >= cells.len()) {
                    return Ok(Self {
                        text: text.trim_start_matches(['#', ' ']).to_owned(),
                        line,
                        delimiter,
                        implied_titles: None,
                    });
                }
                if (7..=8).contains(&cells.len()) && cells.iter().all(is_number) && !text.starts_with('#') {
                    if is_titled {
                        return Err(Error::input(
                            place,
                            "the titles above this row are not known; use mass,x,y,z,vx,vy,vz",
                        ));
                    }
                    let implied_titles = Some(&HEADERLESS[8 - cells.len()..]);
                    return Ok(Self { text, line, delimiter, implied_titles });
                }
            }
            // Titles that we cannot read may put the columns in any order.
            is_titled = b",;\t ".iter().any(|&delimiter| (7..=9).contains(&cells(&text, delimiter).len()));
        }
        Err(Error::input(path.display(), "no header row; a table starts with one such as mass,x,y,z,vx,vy,vz"))
    }
}
