//! Amounts written with a unit, such as `10pc` or `220 km/s`.

use super::units::{AU, DAY, LIGHT_SPEED, PARSEC, YEAR};
use crate::model::{Quantity, Units, suggestion};
use std::str::FromStr;

/// Powers of length, mass and time.
type Dimensions = [i32; 3];

/// Names, in order of preference, and the size in SI.
fn named_units() -> [(&'static [&'static str], Dimensions, f64); 31] {
    let length = [1, 0, 0];
    let mass = [0, 1, 0];
    let time = [0, 0, 1];
    let sun = Units::Solar.scale().mass;
    [
        (&["m", "metre", "meter"], length, 1.0),
        (&["mm"], length, 1e-3),
        (&["Mm"], length, 1e6),
        (&["cm"], length, 1e-2),
        (&["km", "kilometre", "kilometer"], length, 1e3),
        (&["au"], length, AU),
        (&["ly", "lyr"], length, LIGHT_SPEED * YEAR),
        (&["mpc"], length, 1e-3 * PARSEC),
        (&["pc", "parsec"], length, PARSEC),
        (&["kpc"], length, 1e3 * PARSEC),
        (&["Mpc"], length, 1e6 * PARSEC),
        // The IAU's nominal radii, of 2015.
        (&["Rsun", "solRad", "R☉"], length, 6.957e8),
        (&["Rearth", "earthRad", "R⊕"], length, 6.3781e6),
        (&["Rjup", "jupiterRad"], length, 7.1492e7),
        (&["kg", "kilogram"], mass, 1.0),
        (&["g", "gram"], mass, 1e-3),
        (&["tonne"], mass, 1e3),
        (&["Msun", "Sun", "solMass", "Msol", "M☉", "solarmass", "solarmasses"], mass, sun),
        // Ratios of GM, from JPL's DE440.
        (&["Mearth", "Earth", "earthMass", "earthmasses", "M⊕"], mass, sun / 332_946.08),
        (&["Mjup", "Jupiter", "jupiterMass", "Mjupiter"], mass, sun / 1_047.565_5),
        (&["Moon", "Mmoon"], mass, sun / 27_068_702.95),
        (&["s", "sec", "second"], time, 1.0),
        (&["min", "minute"], time, 60.0),
        (&["h", "hr", "hour"], time, 3600.0),
        (&["d", "day"], time, DAY),
        (&["yr", "y", "year"], time, YEAR),
        (&["kyr"], time, 1e3 * YEAR),
        (&["Myr"], time, 1e6 * YEAR),
        (&["Gyr"], time, 1e9 * YEAR),
        (&["kms", "kmps"], [1, 0, -1], 1e3),
        (&["mps"], [1, 0, -1], 1.0),
    ]
}

/// A product of powers of named units, with any factor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub in_si: f64,
    dimensions: Dimensions,
}

impl Unit {
    fn named(name: &str) -> Result<Self, String> {
        let known = named_units();
        let plain = name.replace('_', "");
        // A short name has no plural: "ms" is not metres.
        let singular = plain.strip_suffix('s').filter(|stem| stem.len() > 1 && *stem != "km");
        let tests: [&dyn Fn(&str) -> bool; 4] =
            [&|own| own == plain, &|own| own.eq_ignore_ascii_case(&plain), &|own| Some(own) == singular, &|own| {
                singular.is_some_and(|stem| own.eq_ignore_ascii_case(stem))
            }];
        for matches in tests {
            let mut found = known.iter().filter(|(names, ..)| names.iter().any(|own| matches(own)));
            match (found.next(), found.next()) {
                (Some(&(_, dimensions, in_si)), None) => return Ok(Self { in_si, dimensions }),
                // Only the letter's case tells milli from mega.
                (Some(one), Some(other)) => return Err(format!("{name:?} may be {} or {}", one.0[0], other.0[0])),
                _ => {}
            }
        }
        Err(format!("unknown unit {name:?}; {}", suggestion("", name, known.iter().map(|(names, ..)| names[0]))))
    }

    /// How many of `other` it is, if they measure the same.
    pub fn ratio(self, other: Self) -> Option<f64> {
        (self.dimensions == other.dimensions).then(|| self.in_si / other.in_si)
    }

    /// One of `1e10`, `10^24`, `km` and `s^-2`.
    fn factor(word: &str) -> Result<Self, String> {
        let number = |in_si: f64| Self { in_si, dimensions: [0; 3] };
        if let Some(value) =
            word.replace("10^", "1e").parse::<f64>().ok().filter(|value| value.is_normal() && *value > 0.0)
        {
            return Ok(number(value));
        }
        let name = word.trim_end_matches(|letter: char| letter.is_ascii_digit() || "^-+".contains(letter));
        let power = match word[name.len()..].trim_start_matches('^') {
            "" => 1,
            digits => digits.parse::<i8>().map_err(|_| format!("unknown unit {word:?}"))?.into(),
        };
        Ok(number(1.0).times(Self::named(name)?, power))
    }

    fn times(self, other: Self, power: i32) -> Self {
        let dimensions = [0, 1, 2].map(|axis| self.dimensions[axis] + power * other.dimensions[axis]);
        let size = other.in_si.powi(power.abs());
        Self { in_si: if power < 0 { self.in_si / size } else { self.in_si * size }, dimensions }
    }

    /// One of this unit, which must be of `quantity`, in `units`.
    pub fn size(self, quantity: Quantity, units: Units) -> Result<f64, String> {
        let (dimensions, name) = quantity.dimensions();
        match units.in_si() {
            _ if self.dimensions != dimensions => Err(format!("the unit is not one of {name}")),
            Some(scale) => Ok(self.in_si / scale.of(quantity)),
            None => Err(format!("N-body units have no real {name}; give a bare number, or name the units")),
        }
    }
}

impl FromStr for Unit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut text = text.replace("**", "^").replace('⁻', "^-").replace('¹', "1").replace('²', "2").replace('³', "3");
        for (written, plain) in [(" per ", "/"), ("_per_", "/"), (" mass", "mass"), (" Mass", "mass")] {
            text = text.replace(written, plain);
        }
        let mut unit = Self { in_si: 1.0, dimensions: [0; 3] };
        for (index, part) in text.split('/').enumerate() {
            let words: Vec<&str> = part.split([' ', '*', '·', '×']).filter(|word| !word.is_empty()).collect();
            if words.is_empty() || words.len() + index > 8 {
                return Err(format!("unknown unit {text:?}"));
            }
            for word in words {
                unit = unit.times(Self::factor(word)?, if index == 0 { 1 } else { -1 });
            }
        }
        Ok(unit)
    }
}

/// An amount as typed: a bare number in the input's units, or one such as `500Myr`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measure {
    pub amount: f64,
    unit: Option<Unit>,
}

impl From<f64> for Measure {
    fn from(amount: f64) -> Self {
        Self { amount, unit: None }
    }
}

impl Measure {
    pub fn in_units(self, quantity: Quantity, units: Units) -> Result<f64, String> {
        self.unit.map_or(Ok(self.amount), |unit| Ok(self.amount * unit.size(quantity, units)?))
    }
}

impl FromStr for Measure {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let digits =
            text.find(|letter: char| !letter.is_ascii_digit() && !"+-.eE".contains(letter)).unwrap_or(text.len());
        // The first letter of "Earths" is no exponent.
        let number = text[..digits].trim_end_matches(['e', 'E']);
        let amount = number.parse::<f64>().ok().filter(|amount| amount.is_finite());
        let amount = amount.ok_or_else(|| format!("{text:?} is not a number, or one with a unit such as 500Myr"))?;
        match text[number.len()..].trim() {
            "" => Ok(amount.into()),
            unit if unit.starts_with(|letter: char| letter.is_ascii_digit() || letter == ',') => {
                Err(format!("{text:?} is not a number; write it with a decimal point, and no spaces or commas"))
            }
            unit => Ok(Self { amount, unit: Some(unit.parse()?) }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Quantity::{Length, Mass, Speed, Time};

    fn read(text: &str, quantity: Quantity, units: Units) -> Result<f64, String> {
        text.parse::<Measure>()?.in_units(quantity, units)
    }

    #[test]
    fn amounts_convert_to_the_input_units() {
        assert_eq!(read("2 years", Time, Units::Solar), Ok(730.5));
        assert_eq!(read("1e3", Time, Units::Nbody), Ok(1000.0));
        assert_eq!(read("3 Suns", Mass, Units::Solar), Ok(3.0));
        for (text, quantity, units, value) in [
            ("977.8myr", Time, Units::Galactic, 1.0),
            ("10pc", Length, Units::Galactic, 0.01),
            ("5mpc", Length, Units::Cluster, 0.005),
            ("5 Mpcs", Length, Units::Cluster, 5e6),
            ("1Earth", Mass, Units::Si, 5.9722e24),
            ("2e10 solar masses", Mass, Units::Galactic, 2.0),
            ("1 Mm", Length, Units::Si, 1e6),
            ("220km/s", Speed, Units::Galactic, 220.0),
            ("-5 km s-1", Speed, Units::Si, -5000.0),
            ("1 AU / yr", Speed, Units::Si, 4740.47),
            ("1 km s⁻¹", Speed, Units::Si, 1000.0),
        ] {
            assert!((read(text, quantity, units).unwrap() / value - 1.0).abs() < 1e-4, "{text}");
        }
    }

    #[test]
    fn bad_amounts_are_refused() {
        for text in ["", "nan", "inf", "Myr", "5 parsecs", "1e999", "5 ms", "1,5 yr", "1 000 s", "3 s/", "2 s^999"] {
            assert!(read(text, Time, Units::Si).is_err(), "{text}");
        }
        assert!(read("5Myr", Time, Units::Nbody).is_err());
        assert_eq!(read("5 MPC", Length, Units::Si), Err("\"MPC\" may be mpc or Mpc".to_owned()));
    }
}
