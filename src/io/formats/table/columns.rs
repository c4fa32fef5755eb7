//! The columns of a table, and the titles that people give them.

use crate::model::{Quantity, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Id,
    Name,
    Group,
    Mass,
    Radius,
    Softening,
    Position(usize),
    Velocity(usize),
    Pinned,
    /// Written by `forces`, and worked out afresh after reading.
    Field(usize),
    Shared(Shared),
    Element(Element),
}

/// The columns that must say the same in every row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shared {
    Units,
    G,
    Date,
    Frame,
    /// What an ephemeris is measured from.
    Centre,
    /// Any other count of moments. A table starts at time zero whatever it says.
    Time,
}

/// The columns of a table of orbits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Axis,
    Pericentre,
    Eccentricity,
    Inclination,
    Node,
    Argument,
    MeanAnomaly,
    TrueAnomaly,
    /// In degrees a day.
    MeanMotion,
    /// Julian dates.
    PericentreDate,
    Epoch,
    /// In km³/s² and km, as JPL gives them.
    Gm,
    Diameter,
}

/// Each column's own name, then its other titles in lower case without spaces or marks.
type Vocabulary = [(Column, &'static [&'static str])];

/// In the order of writing.
pub const VECTORS: &Vocabulary = &[
    (Column::Id, &["id", "particleid", "particleids", "bodyid"]),
    (Column::Name, &["name", "fullname"]),
    (Column::Group, &["group"]),
    (Column::Mass, &["mass", "m", "masses"]),
    (Column::Radius, &["radius"]),
    (Column::Position(0), &["x", "posx", "xpos", "positionx", "xposition", "rx", "x0"]),
    (Column::Position(1), &["y", "posy", "ypos", "positiony", "yposition", "ry", "y0"]),
    (Column::Position(2), &["z", "posz", "zpos", "positionz", "zposition", "rz", "z0"]),
    (Column::Velocity(0), &["vx", "velx", "xvel", "velocityx", "xvelocity", "xdot", "vx0"]),
    (Column::Velocity(1), &["vy", "vely", "yvel", "velocityy", "yvelocity", "ydot", "vy0"]),
    (Column::Velocity(2), &["vz", "velz", "zvel", "velocityz", "zvelocity", "zdot", "vz0"]),
    (Column::Pinned, &["pinned"]),
    (Column::Softening, &["softening", "eps", "softenings"]),
    (Column::Field(0), &["ax"]),
    (Column::Field(1), &["ay"]),
    (Column::Field(2), &["az"]),
    (Column::Field(3), &["potential"]),
    (Column::Shared(Shared::Units), &["units"]),
    (Column::Shared(Shared::G), &["gravitational_constant", "gravitationalconstant"]),
    (
        Column::Shared(Shared::Date),
        &["julian_date", "juliandate", "date", "datetime", "datetimejd", "epoch", "jd", "jdtdb", "jdut", "mjd"],
    ),
    (Column::Shared(Shared::Frame), &["frame"]),
    (Column::Shared(Shared::Centre), &["measured_from", "measuredfrom"]),
    (Column::Shared(Shared::Time), &["time", "t", "step", "timestep", "iteration", "snapshot"]),
];

pub const ORBITS: &Vocabulary = &[
    (Column::Name, &["full_name", "fullname", "name"]),
    (Column::Group, &["group"]),
    (Column::Mass, &["mass"]),
    (Column::Radius, &["radius"]),
    (Column::Element(Element::Axis), &["a", "semimajoraxis"]),
    (Column::Element(Element::Pericentre), &["q", "pericentre"]),
    (Column::Element(Element::Eccentricity), &["e", "eccentricity", "ecc"]),
    (Column::Element(Element::Inclination), &["i", "inclination", "inc", "incl"]),
    (Column::Element(Element::Node), &["om", "node", "ascendingnode"]),
    (Column::Element(Element::Argument), &["w", "peri", "argumentofpericentre"]),
    (Column::Element(Element::MeanAnomaly), &["ma", "m", "meananomaly"]),
    (Column::Element(Element::TrueAnomaly), &["f", "trueanomaly"]),
    (Column::Element(Element::MeanMotion), &["n"]),
    (Column::Element(Element::PericentreDate), &["tp", "tpcal", "tpjd", "tpmjd"]),
    (Column::Element(Element::Epoch), &["epoch", "epochcal", "epochjd", "epochmjd", "datetimejd"]),
    (Column::Element(Element::Gm), &["GM", "gm"]),
    (Column::Element(Element::Diameter), &["diameter"]),
];

impl Column {
    pub fn name(self) -> &'static str {
        VECTORS.iter().chain(ORBITS).find(|(column, _)| *column == self).map_or("", |(_, names)| names[0])
    }

    pub fn is_date(self) -> bool {
        matches!(self, Self::Element(Element::Epoch | Element::PericentreDate) | Self::Shared(Shared::Date))
    }

    pub fn is_angle(self) -> bool {
        use Element::{Argument, Inclination, MeanAnomaly, Node, TrueAnomaly};
        matches!(self, Self::Element(Inclination | Node | Argument | MeanAnomaly | TrueAnomaly))
    }

    pub fn quantity(self) -> Option<Quantity> {
        match self {
            Self::Mass => Some(Quantity::Mass),
            Self::Radius | Self::Softening | Self::Position(_) => Some(Quantity::Length),
            Self::Element(Element::Axis | Element::Pericentre) => Some(Quantity::Length),
            Self::Velocity(_) => Some(Quantity::Speed),
            _ => None,
        }
    }
}

/// A column's title, taken apart.
#[derive(Clone, Debug)]
pub struct Title {
    pub written: String,
    /// Without its unit.
    pub name: String,
    pub column: Option<Column>,
    pub unit: Option<String>,
}

fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn find(name: &str, vocabulary: &Vocabulary) -> Option<Column> {
    // Among elements the letter's case counts: Q is the apocentre, m is no mean anomaly, and there are two omegas.
    match (name.trim(), vocabulary == ORBITS) {
        ("Q", true) => None,
        ("m", true) => Some(Column::Mass),
        ("Omega" | "Ω", true) => Some(Column::Element(Element::Node)),
        ("omega" | "ω", true) => Some(Column::Element(Element::Argument)),
        _ => vocabulary.iter().find(|(_, names)| names.contains(&&*plain(name))).map(|&(column, _)| column),
    }
}

impl Title {
    /// Takes `x`, `X Position (km)`, `x [km]` and `vx_km_s`.
    pub fn new(written: &str, vocabulary: &Vocabulary) -> Self {
        let written = written.trim();
        let title = |name: &str, unit: Option<&str>| Self {
            written: written.to_owned(),
            name: name.trim().to_owned(),
            column: find(name, vocabulary),
            unit: unit.map(str::to_owned),
        };
        if let Some((name, unit)) = written.split_once(['(', '[']) {
            let unit = unit.strip_suffix([')', ']']).unwrap_or(unit).trim();
            return title(name, Some(unit).filter(|unit| !["", "-"].contains(unit)));
        }
        let with_suffix = |(at, _): (usize, &str)| {
            let name = &written[..at];
            let suffix = &written[at + 1..];
            let is_date = find(name, vocabulary)?.is_date();
            let is_time_scale = ["jd", "mjd", "tdb", "ut", "utc"].contains(&&*suffix.to_lowercase());
            let is_unit = |unit: &String| match is_date {
                true => is_time_scale,
                false => ["deg", "rad"].contains(&&**unit) || unit.parse::<Unit>().is_ok(),
            };
            let unit = [suffix.replace('_', "/"), suffix.to_owned()].into_iter().find(is_unit)?;
            suffix.contains(char::is_alphabetic).then(|| title(name, Some(&unit)))
        };
        let plain = title(written, None);
        if plain.column.is_some() {
            plain
        } else {
            written.match_indices(['_', ' ', '/']).find_map(with_suffix).unwrap_or(plain)
        }
    }

    /// Whether its name or its unit has `word`, which is in lower case.
    pub fn mentions(&self, word: &str) -> bool {
        [&self.name].into_iter().chain(&self.unit).any(|text| text.to_lowercase().contains(word))
    }

    /// Whether this unknown title is one slip of the hand from `column`'s name.
    pub fn nearly_spells(&self, column: Column) -> bool {
        let typed = plain(&self.name);
        let name = column.name();
        match name.len() {
            1 => typed.len() == 2 && typed.contains(name),
            2 => typed.len() <= 3 && typed.starts_with(&name[..1]) && strsim::damerau_levenshtein(&typed, name) == 1,
            length => strsim::damerau_levenshtein(&typed, name) <= if length < 8 { 1 } else { 2 },
        }
    }
}
