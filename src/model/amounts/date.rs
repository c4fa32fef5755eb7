//! Dates and frames. A date is a Julian date in TDB, the time scale of ephemerides.

use super::units::DAY;
use crate::model::{State, choice};
use glam::DQuat;
use time::{Date, Month};

/// The Julian date at which modified ones are zero.
pub const MJD_ZERO: f64 = 2_400_000.5;
/// Of the ecliptic at J2000, in degrees (IAU 1976).
const OBLIQUITY: f64 = 84_381.448 / 3600.0;
/// 15 October 1582. Ephemerides write earlier dates in the Julian calendar, and other programs do not.
const FIRST_GREGORIAN_DAY: i32 = 2_299_161;
const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

choice! {
    /// The axes that positions and velocities are given in.
    pub enum Frame {
        /// The ecliptic and equinox of J2000
        Ecliptic = "ecliptic",
        /// The equator of the ICRF
        Icrf = "icrf",
    }
}

impl Frame {
    /// Turns vectors from these axes to `other`.
    pub(crate) fn turn_to(self, other: Self) -> DQuat {
        let degrees = match (self, other) {
            (Self::Icrf, Self::Ecliptic) => -OBLIQUITY,
            (Self::Ecliptic, Self::Icrf) => OBLIQUITY,
            _ => 0.0,
        };
        DQuat::from_rotation_x(degrees.to_radians())
    }
}

impl State {
    /// The Julian date at which the bodies are, if it is known.
    pub fn date(&self) -> Option<f64> {
        let days = if self.time == 0.0 { 0.0 } else { self.time * self.units().in_si()?.time / DAY };
        Some(self.presentation.epoch? + days)
    }
}

/// A Julian date as "1 Jan 2000", if its year has four digits.
pub fn calendar_day(julian: f64) -> Option<String> {
    let date = Date::from_julian_day((julian + 0.5).floor() as i32).ok().filter(|date| date.year() >= 1000)?;
    Some(format!("{} {:.3} {}", date.day(), date.month().to_string(), date.year()))
}

/// As "1 Jan 2000 (JD 2451545)".
pub fn show_date(julian: f64) -> String {
    let number = format!("JD {}", (julian * 1e5).round() / 1e5);
    calendar_day(julian).map_or(number.clone(), |day| format!("{day} ({number})"))
}

/// The Julian date of a day of the month, which may have a fraction.
pub fn julian_date(year: i32, month: u8, day: f64) -> Result<f64, String> {
    let date = Month::try_from(month).and_then(|month| Date::from_calendar_date(year, month, day as u8));
    let noon = date.map_err(|_| format!("the year {year} has no day {day} in month {month}"))?.to_julian_day();
    if noon < FIRST_GREGORIAN_DAY {
        return Err("calendars differ before October 1582; give a Julian date".to_owned());
    }
    Ok(f64::from(noon) - 0.5 + day.fract())
}

/// Refuses a text that names Universal Time, which is over a minute from TDB and drifts.
pub fn check_time_scale(text: &str) -> Result<(), String> {
    let is_universal = |word: &str| ["UT", "UTC", "JDUT", "JDUTC", "GMT", "Z"].contains(&&*word.to_uppercase());
    match text.split(|letter: char| !letter.is_alphabetic()).any(is_universal) {
        true => Err("its time scale is UT, and dates must be in TDB".to_owned()),
        false => Ok(()),
    }
}

/// Reads `1986-02-08.1`, `1986-Feb-08 02:24`, `1986-02-08T02:24:00 TDB`, `JD 2446469.6` and `MJD 46469.1`.
pub fn read_date(written: &str) -> Result<f64, String> {
    check_time_scale(written)?;
    let unknown = || format!("{written:?} is not a date such as 2025-01-31, 2025-01-31 18:00 or JD 2460707.25");
    let lower = written.trim().to_lowercase();
    let text = lower.trim_start_matches("a.d.").trim_end_matches("tdb").trim();
    for (prefix, zero) in [("jd", 0.0), ("mjd", MJD_ZERO)] {
        if let Some(digits) = text.strip_prefix(prefix) {
            let days = digits.trim().parse::<f64>().ok().filter(|days| days.is_finite());
            return days.map(|days| zero + days).ok_or_else(unknown);
        }
    }
    let (year, month, day) = calendar_parts(text).ok_or_else(unknown)?;
    julian_date(year, month, day)
}

/// The year must come first, since people disagree on the order of the other two. The time of day is a fraction.
fn calendar_parts(text: &str) -> Option<(i32, u8, f64)> {
    let mut parts = text.splitn(3, ['-', '/', ' ']);
    let year = parts.next().filter(|digits| digits.len() == 4)?.parse().ok()?;
    let month = parts.next()?;
    let by_name = (1..).zip(MONTHS).find(|(_, name)| *name == month).map(|(number, _)| number);
    let month = by_name.or(month.parse().ok())?;
    let rest = parts.next()?;
    let (day, clock) = rest.split_once([' ', 't']).unwrap_or((rest, "0:0"));
    let mut day: f64 = day.parse().ok()?;
    let fields: Vec<&str> = clock.trim().split(':').collect();
    let mut unit = 1.0;
    for (field, limit) in fields.iter().zip([24.0, 60.0, 60.0]) {
        unit /= limit;
        day += unit * field.parse::<f64>().ok().filter(|value| (0.0..limit).contains(value))?;
    }
    (2..=3).contains(&fields.len()).then_some((year, month, day))
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::Rng;

    #[test]
    fn every_spelling_gives_the_same_date() {
        let spellings =
            ["1986-02-08.1", "1986/2/8 02:24", "A.D. 1986-Feb-08 02:24:00.0 TDB", "1986-02-08T02:24", "MJD 46469.1"];
        for text in spellings {
            assert!((read_date(text).unwrap() - 2_446_469.6).abs() < 1e-8, "{text}");
        }
        let bad =
            ["08/02/1986", "1986-02-30", "1986-02-08T02:24Z", "1986-02-08 25:00", "1066-03-23", "1986-02-nan", ""];
        for text in bad {
            assert!(read_date(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_day_that_is_shown_reads_back() {
        let mut random = crate::tests::common::random(1);
        for _ in 0..2000 {
            let midnight = f64::from(random.random_range(2_300_000..3_000_000)) + 0.5;
            let shown = calendar_day(midnight + random.random_range(0.0..0.99)).unwrap();
            assert_eq!(read_date(&shown.rsplit(' ').collect::<Vec<_>>().join("-")), Ok(midnight));
        }
    }
}
