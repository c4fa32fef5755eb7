//! The dates in a table's cells: Julian, modified Julian, or of the calendar.

use super::columns::Title;
use super::number;
use crate::model::{MJD_ZERO, check, check_time_scale, julian_date, read_date};
use std::ops::Range;

/// Julian dates from 1975 BC on. A lower number is a modified one, and a higher one has the digits of `yyyymmdd`.
const JULIAN_DATES: Range<f64> = 1e6..1e7;
/// These are also modified Julian dates, of 1863 and 1864.
const YEARS: Range<f64> = 1800.0..2200.0;

/// Refuses a column that is titled as being in another time scale than TDB.
pub fn check_title(title: &Title) -> Result<(), String> {
    let label = format!("{} {}", title.written, title.unit.as_deref().unwrap_or_default());
    check_time_scale(&label).map_err(|cause| format!("column {:?}: {cause}", title.written))
}

/// The Julian date in a cell under `title`.
pub fn read(cell: &str, title: &Title) -> Result<f64, String> {
    let Some(value) = number::parse(cell) else { return read_date(cell) };
    match check::finite(value)? {
        _ if JULIAN_DATES.contains(&value) => Ok(value),
        _ if value >= JULIAN_DATES.end => {
            julian_date((value / 1e4) as i32, (value / 100.0 % 100.0) as u8, value % 100.0)
        }
        _ if title.mentions("mjd") => Ok(MJD_ZERO + value),
        _ if title.mentions("jd") || title.mentions("julian") => Ok(value),
        _ if YEARS.contains(&value) => Err(format!(
            "{cell} may be a year or a modified Julian date; write it as 2025-01-31, or add (MJD) to the title"
        )),
        _ => Ok(MJD_ZERO + value),
    }
}
