//! What each cell of a row is for, and the factor that brings it into the state's units.

use super::columns::{Column, Element, Title, VECTORS, nearest_title};
use super::header::{Header, Kind};
use crate::model::{Quantity, Unit, Units};

const REQUIRED: [Column; 5] =
    [Column::Mass, Column::Position(0), Column::Position(1), Column::Velocity(0), Column::Velocity(1)];

pub struct Layout {
    pub titles: Vec<Title>,
    pub factors: Vec<f64>,
    /// If the table declares any.
    pub units: Option<Units>,
    pub notes: Vec<String>,
}

impl Layout {
    pub fn new(header: Header) -> Result<Self, String> {
        let Header { kind, titles, .. } = header;
        let mut layout = Self { factors: vec![1.0; titles.len()], titles, units: None, notes: Vec::new() };
        layout.check_titles(kind)?;
        layout.take_units(kind).map(|()| layout)
    }

    pub fn has(&self, column: Column) -> bool {
        self.titles.iter().any(|title| title.column == Some(column))
    }

    pub fn holds_text(&self, index: usize) -> bool {
        self.titles.get(index).is_some_and(|title| matches!(title.column, None | Some(Column::Name | Column::Group)))
    }

    fn check_titles(&mut self, kind: Kind) -> Result<(), String> {
        for index in 0..self.titles.len() {
            let (earlier, rest) = self.titles.split_at_mut(index);
            let title = &mut rest[0];
            match earlier.iter().find(|twin| twin.column.is_some() && twin.column == title.column) {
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
            let needed: [&[Element]; 5] =
                [&[Axis, Pericentre], &[Inclination], &[Node], &[Argument], &[MeanAnomaly, PericentreDate]];
            needed.iter().find_map(|any| missing(&any.iter().copied().map(Column::Element).collect::<Vec<Column>>()))
        } else {
            let may_be_meant =
                |column: &Column| !matches!(column, Column::Field(_) | Column::Time | Column::Id) && !self.has(*column);
            for column in VECTORS.iter().map(|&(column, _)| column).filter(may_be_meant) {
                if let Some(title) = unknown().find(|title| title.nearly_spells(column)) {
                    let (typed, name) = (&title.written, column.name());
                    return Err(format!(
                        "unknown column {typed:?}; remove it, or if it is mistyped, the nearest known one is {name:?}"
                    ));
                }
            }
            REQUIRED.iter().find_map(|&column| missing(&[column]))
        };
        if let Some(column) = lacking {
            let hint = nearest_title(column, unknown()).map(|title| format!(", and {title:?} is not a known title"));
            return Err(format!("the column {:?} is missing{}", column.name(), hint.unwrap_or_default()));
        }
        let extra: Vec<String> = unknown().map(|title| format!("{:?}", title.written)).collect();
        self.notes.extend((!extra.is_empty()).then(|| format!("these columns are passed over: {}", extra.join(", "))));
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
            use Element::{Argument, Inclination, MeanAnomaly, Node};
            match (title.column, title.column.and_then(Column::quantity)) {
                (_, Some(quantity)) => measured.push((index, quantity, self.unit_of(title)?)),
                (Some(Column::Element(Inclination | Node | Argument | MeanAnomaly)), _) => {
                    self.factors[index] = match title.unit.as_deref().unwrap_or("deg") {
                        "deg" | "degree" | "degrees" | "°" => 1f64.to_radians(),
                        "rad" | "radian" | "radians" => 1.0,
                        unit => {
                            return Err(format!("column {:?}: unknown unit {unit:?}; use deg or rad", title.written));
                        }
                    }
                }
                _ => {}
            }
        }
        let is_place =
            |index: usize| matches!(self.titles[index].column, Some(Column::Position(_) | Column::Element(_)));
        let of_places = measured.iter().filter(|(index, ..)| is_place(*index)).find_map(|(.., unit)| *unit);
        // JPL's own short titles go with au.
        let is_jpl = kind == Kind::Orbits
            && self.titles.iter().any(|title| ["om", "node"].contains(&&*title.written.to_lowercase()));
        let suiting = |unit: Unit| {
            if (1e15..1e18).contains(&unit.in_si) { Units::Cluster } else { Units::near_length(unit.in_si) }
        };
        self.units = of_places.map(suiting).or(is_jpl.then_some(Units::Solar));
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
