//! Systems of units, and the everyday units that values are shown in.

use crate::model::{brief, choice};

/// SI values: CODATA 2018 for G, IAU 2012 and 2015 for the au and the parsec.
const G_SI: f64 = 6.6743e-11;
pub(in crate::model) const AU: f64 = 1.495_978_707e11;
const KILOPARSEC: f64 = 3.085_677_581_491_367e19;
pub(in crate::model) const LIGHT_SPEED: f64 = 299_792_458.0;
pub(in crate::model) const PARSEC: f64 = KILOPARSEC / 1e3;
pub(in crate::model) const DAY: f64 = 86_400.0;
pub(in crate::model) const YEAR: f64 = 365.25 * DAY;

/// The last bit of `powi` depends on whether the compiler works it out, so a unit could differ from itself.
fn square(value: f64) -> f64 {
    value * value
}

fn cube(value: f64) -> f64 {
    value * square(value)
}

choice! {
    /// The units of every length, mass and time in a state.
    #[derive(Default)]
    pub enum Units {
        /// G = 1
        #[default]
        Nbody = "nbody",
        /// Metres, kilograms, seconds
        Si = "si",
        /// Astronomical units, solar masses, days
        Solar = "solar",
        /// Kiloparsecs, 1e10 solar masses, km/s
        Galactic = "galactic",
        /// Parsecs, solar masses, millions of years
        Cluster = "cluster",
    }
}

/// What an amount measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Quantity {
    Length,
    Mass,
    Speed,
    Acceleration,
    Time,
}

impl Quantity {
    /// Its powers of length, mass and time, and its name.
    pub(in crate::model) fn dimensions(self) -> ([i32; 3], &'static str) {
        match self {
            Self::Length => ([1, 0, 0], "length"),
            Self::Mass => ([0, 1, 0], "mass"),
            Self::Speed => ([1, 0, -1], "speed"),
            Self::Acceleration => ([1, 0, -2], "acceleration"),
            Self::Time => ([0, 0, 1], "time"),
        }
    }
    /// Units that people know: the least SI value shown in each, its own SI value, and its name.
    fn everyday(self) -> &'static [(f64, f64, &'static str)] {
        match self {
            Self::Length => &[
                (0.0, 1.0, "m"),
                (1e3, 1e3, "km"),
                (0.006 * AU, AU, "au"),
                (0.1 * PARSEC, PARSEC, "pc"),
                (KILOPARSEC, KILOPARSEC, "kpc"),
            ],
            Self::Mass => &[(0.0, 1.0, "kg"), (6e21, 5.972_17e24, "Earths"), (2e28, 1.988_41e30, "Suns")],
            Self::Time => &[
                (0.0, 1.0, "s"),
                (120.0, 60.0, "min"),
                (7200.0, 3600.0, "h"),
                (2.0 * DAY, DAY, "d"),
                (2.0 * YEAR, YEAR, "yr"),
                (1e4 * YEAR, 1e3 * YEAR, "kyr"),
                (1e6 * YEAR, 1e6 * YEAR, "Myr"),
                (1e9 * YEAR, 1e9 * YEAR, "Gyr"),
            ],
            Self::Speed => &[(0.0, 1.0, "m/s"), (1e3, 1e3, "km/s")],
            Self::Acceleration => &[(0.0, 1.0, "m/s²")],
        }
    }
}

/// Factors for length, mass and time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// In metres, for a system of units.
    pub length: f64,
    /// In kilograms.
    pub mass: f64,
    /// In seconds.
    pub time: f64,
}

impl Scale {
    /// The factor for any quantity.
    pub fn of(self, quantity: Quantity) -> f64 {
        match quantity {
            Quantity::Length => self.length,
            Quantity::Mass => self.mass,
            Quantity::Time => self.time,
            Quantity::Speed => self.length / self.time,
            Quantity::Acceleration => self.length / (self.time * self.time),
        }
    }
}

impl Units {
    /// The physical units that suit a file whose unit of length is this many metres.
    pub(crate) fn near_length(metres: f64) -> Self {
        match metres {
            ..1e8 => Self::Si,
            ..1e15 => Self::Solar,
            _ => Self::Galactic,
        }
    }
    /// The gravitational constant in these units.
    pub fn g(self) -> f64 {
        match self {
            Self::Nbody => 1.0,
            Self::Si => G_SI,
            // The Sun's GM in JPL's DE440.
            Self::Solar => 2.959_122_082_841_195_6e-4,
            Self::Galactic => 43_009.17,
            Self::Cluster => Self::Solar.g() * cube(AU / PARSEC) * square(1e6 * YEAR / DAY),
        }
    }

    /// Reads a bare number, or an amount with a unit such as `500Myr`. The error is the cause.
    pub fn read(self, quantity: Quantity, text: &str) -> Result<f64, String> {
        text.parse::<crate::model::Measure>()?.in_units(quantity, self)
    }

    /// Their sizes in SI, unless they are N-body units.
    pub fn in_si(self) -> Option<Scale> {
        (self != Self::Nbody).then(|| self.scale())
    }

    /// Physical units in SI. The mass follows from G, so that a conversion leaves orbits exact.
    pub(crate) fn scale(self) -> Scale {
        let (length, time) = match self {
            Self::Nbody | Self::Si => (1.0, 1.0),
            Self::Solar => (AU, DAY),
            Self::Galactic => (KILOPARSEC, KILOPARSEC / 1e3),
            Self::Cluster => (PARSEC, 1e6 * YEAR),
        };
        Scale { length, mass: self.g() / G_SI * cube(length) / (time * time), time }
    }

    pub(crate) fn light_speed(self) -> f64 {
        LIGHT_SPEED / self.scale().of(Quantity::Speed)
    }

    /// A time in an everyday unit, such as "2.5 Myr".
    pub fn show_time(self, time: f64) -> String {
        if time == 0.0 { "0".to_owned() } else { self.show(Quantity::Time, time) }
    }

    /// The date at `time`, if time zero is at the Julian date `epoch`.
    pub(crate) fn show_date(self, epoch: Option<f64>, time: f64) -> Option<String> {
        super::date::calendar_day(epoch? + time * self.in_si()?.time / DAY)
    }

    /// The everyday unit for a `value` of this size: its size in these units, and its name.
    pub(crate) fn suiting(self, quantity: Quantity, value: f64) -> (f64, &'static str) {
        let Some(own) = self.in_si().map(|scale| scale.of(quantity)) else {
            return (1.0, "");
        };
        let known = quantity.everyday();
        let (_, size, name) = known.iter().rfind(|(least, ..)| value.abs() * own >= *least).unwrap_or(&known[0]);
        let is_one_body = quantity == Quantity::Mass && brief(value * own / size) == "1";
        (size / own, if is_one_body { name.trim_end_matches('s') } else { name })
    }

    pub(crate) fn show(self, quantity: Quantity, value: f64) -> String {
        let (size, name) = self.suiting(quantity, value);
        format!("{} {name}", brief(value / size)).trim_end().to_owned()
    }

    #[cfg(command_line)]
    pub(crate) fn length_name(self) -> &'static str {
        match self {
            Self::Nbody => "",
            Self::Si => "m",
            Self::Solar => "au",
            Self::Galactic => "kpc",
            Self::Cluster => "pc",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mass_units_are_the_sun_and_ten_billion_of_it() {
        let mass = |units: Units| units.in_si().unwrap().mass;
        assert!((mass(Units::Solar) / 1.988_41e30 - 1.0).abs() < 1e-5);
        assert!((mass(Units::Galactic) / mass(Units::Solar) / 1e10 - 1.0).abs() < 1e-6);
    }
}
