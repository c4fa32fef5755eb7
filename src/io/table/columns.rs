//! The columns of a table, and the titles that people give them.

use crate::model::{Quantity, Unit, nearest};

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
    /// It must be the same in every row.
    Time,
    Element(Element),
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
    /// In degrees a day.
    MeanMotion,
    /// Julian dates, but for the last.
    PericentreDate,
    Epoch,
    ModifiedEpoch,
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
    (Column::Time, &["time", "t"]),
];

pub const ORBITS: &Vocabulary = &[
    (Column::Name, &["full_name", "fullname", "name"]),
    (Column::Group, &["group"]),
    (Column::Mass, &["mass"]),
    (Column::Radius, &["radius"]),
    (Column::Element(Element::Axis), &["a", "semimajoraxis"]),
    (Column::Element(Element::Pericentre), &["q", "pericentre"]),
    (Column::Element(Element::Eccentricity), &["e", "eccentricity", "ecc"]),
    (Column::Element(Element::Inclination), &["i", "inclination", "inc"]),
    (Column::Element(Element::Node), &["om", "node", "ascendingnode"]),
    (Column::Element(Element::Argument), &["w", "peri", "argumentofpericentre"]),
    (Column::Element(Element::MeanAnomaly), &["ma", "m", "meananomaly"]),
    (Column::Element(Element::MeanMotion), &["n"]),
    (Column::Element(Element::PericentreDate), &["tp"]),
    (Column::Element(Element::Epoch), &["epoch"]),
    (Column::Element(Element::ModifiedEpoch), &["epoch_mjd", "epochmjd"]),
    (Column::Element(Element::Gm), &["GM", "gm"]),
    (Column::Element(Element::Diameter), &["diameter"]),
];

impl Column {
    pub fn name(self) -> &'static str {
        VECTORS.iter().chain(ORBITS).find(|(column, _)| *column == self).map_or("", |(_, names)| names[0])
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
    pub column: Option<Column>,
    pub unit: Option<String>,
}

fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn find(name: &str, vocabulary: &Vocabulary) -> Option<Column> {
    // Among elements, Q is the apocentre, and m is no mean anomaly.
    match (name.trim(), vocabulary == ORBITS) {
        ("Q", true) => None,
        ("m", true) => Some(Column::Mass),
        _ => vocabulary.iter().find(|(_, names)| names.contains(&&*plain(name))).map(|&(column, _)| column),
    }
}

impl Title {
    /// Takes `x`, `X Position (km)`, `x [km]` and `vx_km_s`.
    pub fn new(written: &str, vocabulary: &Vocabulary) -> Self {
        let written = written.trim();
        let title =
            |column, unit: Option<&str>| Self { written: written.to_owned(), column, unit: unit.map(str::to_owned) };
        if let Some((name, unit)) = written.split_once(['(', '[']) {
            let unit = unit.strip_suffix([')', ']']).unwrap_or(unit).trim();
            return title(find(name, vocabulary), Some(unit).filter(|unit| !["", "-"].contains(unit)));
        }
        let with_suffix = |(at, _): (usize, &str)| {
            let (column, suffix) = (find(&written[..at], vocabulary)?, &written[at + 1..]);
            let is_unit = |unit: &String| ["deg", "rad"].contains(&&**unit) || unit.parse::<Unit>().is_ok();
            let unit = [suffix.replace('_', "/"), suffix.to_owned()].into_iter().find(is_unit)?;
            suffix.contains(char::is_alphabetic).then(|| title(Some(column), Some(&unit)))
        };
        match find(written, vocabulary) {
            None => written.match_indices(['_', ' ', '/']).find_map(with_suffix).unwrap_or_else(|| title(None, None)),
            column => title(column, None),
        }
    }

    /// Whether this unknown title is one slip of the hand from `column`'s name.
    pub fn nearly_spells(&self, column: Column) -> bool {
        let (typed, name) = (plain(self.written.split(['(', '[']).next().unwrap_or_default()), column.name());
        match name.len() {
            1 => typed.len() == 2 && typed.contains(name),
            2 => typed.len() <= 3 && typed.starts_with(&name[..1]) && strsim::damerau_levenshtein(&typed, name) == 1,
            length => strsim::damerau_levenshtein(&typed, name) <= if length < 8 { 1 } else { 2 },
        }
    }
}

pub fn nearest_title<'a>(column: Column, unknown: impl Iterator<Item = &'a Title>) -> Option<&'a str> {
    nearest(column.name(), unknown.map(|title| title.written.as_str()))
}
