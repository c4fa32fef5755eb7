//! How bodies appear. None of it affects their motion.

use super::{Settings, Units};
use serde::{Deserialize, Serialize};

/// An sRGB colour, written `"#rrggbb"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Colour(pub [u8; 3]);

impl Colour {
    /// The warm white of a crowd that names no colour.
    pub const STARLIGHT: Self = Self([255, 222, 184]);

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
}

impl Skin {
    /// Every skin.
    pub const ALL: [Self; 7] =
        [Self::Star, Self::Rocky, Self::Banded, Self::Icy, Self::BlackHole, Self::Ocean, Self::Plain];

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

/// The renderer chooses whatever is left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Look {
    /// Its tint.
    pub colour: Option<Colour>,
    /// Its surface.
    pub skin: Option<Skin>,
    /// Whether it leaves a trail.
    pub trail: Option<bool>,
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
        Self { name: name.to_owned(), colour, dark: name == "halo", trails: 0 }
    }
}
