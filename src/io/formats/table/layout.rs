//! What each cell of a row is for, and the factor that brings it into the state's units.

use super::columns::{Column, Element, Shared, Title, VECTORS};
use super::dates;
use super::header::{Header, Kind};
use crate::model::{Quantity, Unit, Units};

const REQUIRED: [Column; 5] =
    [Column::Mass, Column::Position(0), Column::Position(1), Column::Velocity(0), Column::Velocity(1)];

pub struct Layout {
    pub titles: Vec<Title>,
    pub factors: Vec<f64>,
    /// If the table declares any.
    pub units: Option<Units>,
    /// The angles have no unit, and titles that go with radians as often as with degrees.
    pub may_have_radians: bool,
    pub notes: Vec<String>,
}

impl Layout {
    pub fn new(header: Header) -> Result<Self, String> {
        let Header { kind, titles, .. } = header;
        let factors = vec![1.0; titles.len()];
        let mut layout = Self { factors, titles, units: None, may_have_radians: false, notes: Vec::new() };
        if kind == Kind::Headerless {
            let names: Vec<&str> = layout.titles.iter().map(|title| title.name.as_str()).collect();
            layout.notes.push(format!("it has no header, so its columns are taken to be {}", names.join(", ")));
        }
        layout.check_titles(kind)?;
        layout.take_units_of_elements()?;
        layout.take_units(kind).map(|()| layout)
    }

    pub fn has(&self, column: Column) -> bool {
        self.titles.iter().any(|title| title.column == Some(column))
    }

    pub fn holds_text(&self, index: usize) -> bool {
        let is_text = |title: &Title| {
            matches!(title.column, None | Some(Column::Name | Column::Group | Column::Shared(Shared::Centre)))
        };
        self.titles.get(index).is_some_and(is_text)
    }

    fn check_titles(&mut self, kind: Kind) -> Result<(), String> {
        for index in 0..self.titles.len() {
            let (earlier, rest) = self.titles.split_at_mut(index);
            let title = &mut rest[0];
            let is_date = title.column.is_some_and(Column::is_date);
            if is_date {
                dates::check_title(title)?;
            }
            match earlier.iter_mut().find(|twin| twin.column.is_some() && twin.column == title.column) {
                Some(_) if matches!(title.column, Some(Column::Shared(_))) => {}
                // JPL gives a date in several forms, and the calendar's has the fewest digits.
                Some(twin) if is_date && twin.mentions("cal") => twin.column = None,
                Some(_) if is_date => title.column = None,
                // JPL gives a name and a full name.
                Some(_) if kind == Kind::Orbits && title.column == Some(Column::Name) => title.column = None,
                Some(twin) => {
                    return Err(format!(
                        "the columns {:?} and {:?} say the same; remove one",
                        twin.written, title.written
                    ));
                }
                None => {}
            }
        }
        let unknown = || self.titles.iter().filter(|title| title.column.is_none() && !title.written.is_empty());
        let missing =
            |alternatives: &[Column]| (!alternatives.iter().any(|&column| self.has(column))).then(|| alternatives[0]);
        let lacking = if kind == Kind::Orbits {
            use Element::*;
            let needed: [&[Element]; 5] = [
                &[Axis, Pericentre],
                &[Inclination],
                &[Node],
                &[Argument],
                &[MeanAnomaly, PericentreDate, TrueAnomaly],
            ];
            needed.iter().find_map(|any| missing(&any.iter().copied().map(Column::Element).collect::<Vec<Column>>()))
        } else {
            let may_be_meant = |column: &Column| {
                !matches!(column, Column::Field(_) | Column::Shared(_) | Column::Id) && !self.has(*column)
            };
            for column in VECTORS.iter().map(|&(column, _)| column).filter(may_be_meant) {
                if let Some(title) = unknown().find(|title| title.nearly_spells(column)) {
                    let typed = &title.written;
                    let name = column.name();
                    return Err(format!(
                        "unknown column {typed:?}; remove it, or if it is mistyped, the nearest known one is {name:?}"
                    ));
                }
            }
            REQUIRED.iter().find_map(|&column| missing(&[column]))
        };
        let extra: Vec<String> = unknown().map(|title| format!("{:?}", title.written)).collect();
        if let Some(column) = lacking {
            let hint = (!extra.is_empty()).then(|| format!(", and these titles are not known: {}", extra.join(", ")));
            return Err(format!("the column {:?} is missing{}", column.name(), hint.unwrap_or_default()));
        }
        self.notes.extend((!extra.is_empty()).then(|| format!("these columns are passed over: {}", extra.join(", "))));
        Ok(())
    }

    /// Of the columns that the state's units do not bear on. One angle's unit serves for the others.
    fn take_units_of_elements(&mut self) -> Result<(), String> {
        let angles = || self.titles.iter().filter(|title| title.column.is_some_and(Column::is_angle));
        let common = angles().find_map(|title| title.unit.as_deref());
        self.may_have_radians =
            common.is_none() && angles().any(|title| ["omega", "Ω"].contains(&&*title.name) || title.name == "Omega");
        if common.is_none() && angles().next().is_some() {
            self.notes.push("its angles are taken to be in degrees".to_owned());
        }
        for (title, factor) in self.titles.iter().zip(&mut self.factors) {
            let refuse = |cause: String| format!("column {:?}: {cause}", title.written);
            let in_terms_of = |usual: &str| {
                let unit: Unit = title.unit.as_deref().unwrap_or(usual).parse().map_err(refuse)?;
                unit.ratio(usual.parse()?).ok_or_else(|| refuse(format!("its unit must be like {usual}")))
            };
            *factor = match title.column {
                Some(column) if column.is_angle() => match title.unit.as_deref().or(common).unwrap_or("deg") {
                    "deg" | "degree" | "degrees" | "°" => 1f64.to_radians(),
                    "rad" | "radian" | "radians" => 1.0,
                    unit => return Err(refuse(format!("unknown unit {unit:?}; use deg or rad"))),
                },
                Some(Column::Element(Element::Gm)) => in_terms_of("km^3/s^2")?,
                Some(Column::Element(Element::Diameter)) => in_terms_of("km")?,
                _ => 1.0,
            };
        }
        // The mean motion only refines a date, and Kepler's third law serves where its unit is another.
        let is_in_degrees_a_day = |title: &Title| title.unit.is_none() || title.mentions("deg/d");
        for title in self.titles.iter_mut().filter(|title| title.column == Some(Column::Element(Element::MeanMotion))) {
            title.column = title.column.filter(|_| is_in_degrees_a_day(title));
        }
        Ok(())
    }

    /// One axis's unit serves for the others.
    fn unit_of(&self, title: &Title) -> Result<Option<Unit>, String> {
        let is_sibling = |other: &&Title| match (title.column, other.column) {
            (Some(Column::Position(_)), Some(Column::Position(_)))
            | (Some(Column::Velocity(_)), Some(Column::Velocity(_))) => true,
            (own, theirs) => own == theirs,
        };
        let written =
            title.unit.as_ref().or_else(|| self.titles.iter().filter(is_sibling).find_map(|other| other.unit.as_ref()));
        written.map(|unit| unit.parse().map_err(|cause| format!("column {:?}: {cause}", title.written))).transpose()
    }

    fn take_units(&mut self, kind: Kind) -> Result<(), String> {
        let mut measured: Vec<(usize, Quantity, Option<Unit>)> = Vec::new();
        for (index, title) in self.titles.iter().enumerate() {
            if let Some(quantity) = title.column.and_then(Column::quantity) {
                measured.push((index, quantity, self.unit_of(title)?));
            }
        }
        let is_place =
            |index: usize| matches!(self.titles[index].column, Some(Column::Position(_) | Column::Element(_)));
        let of_places = measured.iter().filter(|(index, ..)| is_place(*index)).find_map(|(.., unit)| *unit);
        // JPL's own short titles go with au, and so do dates.
        let goes_with_au = |title: &Title| {
            ["om", "node"].contains(&&*title.name.to_lowercase()) || title.column.is_some_and(Column::is_date)
        };
        let is_jpl = kind == Kind::Orbits && self.titles.iter().any(goes_with_au);
        let suiting = |unit: Unit| {
            if (1e15..1e18).contains(&unit.in_si) { Units::Cluster } else { Units::near_length(unit.in_si) }
        };
        self.units = of_places.map(suiting).or(is_jpl.then_some(Units::Solar));
        self.notes.extend((is_jpl && of_places.is_none()).then(|| "its distances are taken to be in au".to_owned()));
        let declares = measured.iter().any(|(.., unit)| unit.is_some());
        if let Some((index, ..)) =
            measured.iter().find(|(index, _, unit)| unit.is_none() && declares && !(is_jpl && is_place(*index)))
        {
            return Err(format!(
                "the column {:?} has no unit, though others have; give it one in brackets",
                self.titles[*index].written
            ));
        }
        for (index, quantity, unit) in measured {
            let size = unit.map(|unit| unit.size(quantity, self.units.unwrap_or_default())).transpose();
            self.factors[index] =
                size.map_err(|cause| format!("column {:?}: {cause}", self.titles[index].written))?.unwrap_or(1.0);
        }
        Ok(())
    }
}
