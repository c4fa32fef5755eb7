//! How bodies appear. None of it affects their motion.

use crate::model::{Settings, Units};
use serde::{Deserialize, Serialize};

/// An sRGB colour, written `"#rrggbb"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Colour(pub [u8; 3]);

impl Colour {
    /// The warm white of a crowd that names no colour.
    pub const STARLIGHT: Self = Self([255, 222, 184]);

    /// Of a black body, as an eye that takes daylight for white sees it.
    pub fn of_temperature(kelvin: f64) -> Self {
        let planck = |nanometres: f64, kelvin: f64| (1.4388e7 / (nanometres * kelvin)).exp_m1().recip();
        let light = [610.0, 550.0, 460.0].map(|band| planck(band, kelvin.clamp(800.0, 1e5)) / planck(band, 7200.0));
        Self(light.map(|own| (255.0 * (own / light[0].max(light[2])).powf(1.0 / 1.6)).round() as u8))
    }

    /// Linear light, 0 to 1.
    pub fn linear(self) -> [f32; 3] {
        self.0.map(|level| (f32::from(level) / 255.0).powf(2.2))
    }

    /// The colour that is `share` of the way to `other`.
    pub fn mixed(self, other: Self, share: f32) -> Self {
        Self([0, 1, 2].map(|i| (f32::from(self.0[i]) * (1.0 - share) + f32::from(other.0[i]) * share).round() as u8))
    }
}

impl From<Colour> for String {
    fn from(Colour([red, green, blue]): Colour) -> Self {
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}

impl TryFrom<String> for Colour {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits =
            text.strip_prefix('#').filter(|digits| digits.len() == 6 && digits.bytes().all(|c| c.is_ascii_hexdigit()));
        let value = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let [_, red, green, blue] =
            value.ok_or_else(|| format!("{text:?} is not a colour such as \"#ffcc80\""))?.to_be_bytes();
        Ok(Self([red, green, blue]))
    }
}

/// The surface of a body drawn as a sphere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Skin {
    /// It shines, and lights the others.
    Star,
    /// Mottled, as the Moon is.
    Rocky,
    /// A gas giant.
    Banded,
    /// Pale and cracked.
    Icy,
    /// Black, within a ring of light.
    BlackHole,
    /// Sea, land and cloud.
    Ocean,
    /// A glossy ball of one colour.
    Plain,
    /// A gas giant with Saturn's rings and tilt.
    Ringed,
}

impl Skin {
    /// Every skin.
    pub const ALL: [Self; 8] =
        [Self::Star, Self::Rocky, Self::Banded, Self::Icy, Self::BlackHole, Self::Ocean, Self::Plain, Self::Ringed];

    /// The skin that a body of this mass would have in nature.
    pub(crate) fn suiting(settings: &Settings, mass: f64, total_mass: f64) -> Self {
        let in_si = settings.units.and_then(Units::in_si);
        let suns = in_si.map_or(mass / total_mass, |own| mass * own.mass / Units::Solar.scale().mass);
        match suns {
            _ if settings.gravitational_constant() == 0.0 => Self::Plain,
            // Hydrogen burns from 0.08 solar masses, and ten Earths hold on to their gas.
            0.08.. => Self::Star,
            3e-5.. => Self::Banded,
            _ => Self::Rocky,
        }
    }
}

/// The glow that an impact leaves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heat {
    /// Of the impact.
    pub time: f64,
    /// At that time.
    pub kelvin: f64,
    /// In which the temperature falls by a factor of e.
    pub cooling_time: f64,
}

impl Heat {
    /// Below this many kelvin, nothing glows.
    pub(crate) const DULL: f64 = 700.0;

    /// The temperature at `time`.
    pub fn kelvin_at(&self, time: f64) -> f64 {
        self.kelvin.min(8000.0) * ((self.time - time) / self.cooling_time).min(0.0).exp()
    }
}

/// The renderer chooses whatever is left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Look {
    /// Its tint.
    pub colour: Option<Colour>,
    /// Its surface.
    pub skin: Option<Skin>,
    /// Whether it leaves a trail.
    pub trail: Option<bool>,
    /// From its last impact.
    #[serde(default)]
    pub heat: Option<Heat>,
}

/// A population that shares a name and a look. Two galaxies' discs are two groups of one name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// As tables list it.
    pub name: String,
    /// Of its bodies' light.
    pub colour: Colour,
    /// Dark matter is hidden unless asked for.
    pub dark: bool,
    /// How many of its bodies leave trails.
    pub trails: usize,
    /// From the impact that made them.
    #[serde(default)]
    pub heat: Option<Heat>,
}

impl Group {
    /// A group with the look that its name suggests.
    pub fn named(name: &str) -> Self {
        let colour = match name {
            "disc" => Colour([150, 190, 255]),
            "bulge" => Colour([255, 205, 150]),
            "halo" => Colour([150, 110, 255]),
            _ => Colour::STARLIGHT,
        };
        Self { name: name.to_owned(), colour, dark: name == "halo", trails: 0, heat: None }
    }
}
