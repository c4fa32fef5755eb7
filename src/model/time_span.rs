//! Times written with a unit.

use super::units::{DAY, YEAR};
use super::{Settings, Units, check, nearest};
use std::str::FromStr;

const TIME_UNITS: [(&str, f64); 8] = [
    ("s", 1.0),
    ("min", 60.0),
    ("h", 3600.0),
    ("d", DAY),
    ("yr", YEAR),
    ("kyr", 1e3 * YEAR),
    ("Myr", 1e6 * YEAR),
    ("Gyr", 1e9 * YEAR),
];

/// A time as typed: a bare number in the input's unit, or one such as `500Myr`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeSpan {
    amount: f64,
    unit_seconds: Option<f64>,
}

impl TimeSpan {
    pub fn bare(amount: f64) -> Self {
        Self { amount, unit_seconds: None }
    }

    pub fn in_units(self, units: Units) -> Result<f64, String> {
        match (self.unit_seconds, units.in_si()) {
            (None, _) => Ok(self.amount),
            (Some(seconds), Some(scale)) => Ok(self.amount * (seconds / scale.time)),
            (Some(_), None) => Err("N-body units have no real time; give a bare number, or name the units".to_owned()),
        }
    }
}

impl FromStr for TimeSpan {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let digits = text.trim_end_matches(char::is_alphabetic);
        let amount = digits.trim().parse::<f64>().ok().filter(|x| x.is_finite());
        let amount = amount.ok_or_else(|| format!("{text:?} is not a time such as 2.5 or 500Myr"))?;
        let unit = match &text[digits.len()..] {
            "" => return Ok(Self::bare(amount)),
            "day" | "days" => "d",
            "y" | "year" | "years" => "yr",
            unit => unit,
        };
        match TIME_UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit)) {
            Some(&(_, seconds)) => Ok(Self { amount, unit_seconds: Some(seconds) }),
            None => {
                let guess = nearest(unit, TIME_UNITS.map(|(name, _)| name)).unwrap_or_default();
                Err(format!("unknown unit of time {unit:?}; the nearest is {guess:?}"))
            }
        }
    }
}

/// How steps are chosen, as typed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepChoice {
    /// Each body takes the step that it needs.
    Adaptive,
    /// One adaptive step for all.
    Shared,
    Fixed(TimeSpan),
}

impl StepChoice {
    pub fn apply(self, settings: &mut Settings) -> Result<(), String> {
        settings.dt = match self {
            Self::Fixed(span) => Some(span.in_units(settings.units.unwrap_or_default()).and_then(check::positive)?),
            _ => None,
        };
        settings.shared_step = self == Self::Shared;
        Ok(())
    }
}

impl FromStr for StepChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "adaptive" => Ok(Self::Adaptive),
            "shared" => Ok(Self::Shared),
            _ => {
                let span: TimeSpan =
                    text.parse().map_err(|cause| format!("{cause}; it may also be adaptive or shared"))?;
                check::positive(span.amount).map(|_| Self::Fixed(span))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, units: Units) -> Result<f64, String> {
        text.parse::<TimeSpan>()?.in_units(units)
    }

    #[test]
    fn times_convert_to_the_input_unit() {
        assert_eq!(read("2 years", Units::Solar), Ok(730.5));
        assert_eq!(read("1e3", Units::Nbody), Ok(1000.0));
        assert!((read("977.8Myr", Units::Galactic).unwrap() - 1.0).abs() < 1e-4);
    }

    #[test]
    fn bad_times_are_refused() {
        for text in ["", "nan", "inf", "Myr", "5 parsecs", "1e999"] {
            assert!(read(text, Units::Si).is_err(), "{text}");
        }
        assert!(read("5Myr", Units::Nbody).is_err());
    }
}
