//! A scene's TOML before it is given types: keys that are set from outside, and amounts that carry a unit.

use super::file::SceneFile;
use super::values;
use crate::model::{Error, Measure, Quantity, Result, Units};
use crate::scene::Flawed;
use bumpalo::Bump;
use serde::Deserialize;
use serde::de::IntoDeserializer;
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeArray, DeTable, DeValue};

type Node<'a> = Spanned<DeValue<'a>>;

#[derive(Clone, Debug)]
pub struct Document {
    /// What error messages call it.
    pub name: String,
    pub text: String,
    /// Dotted keys, each with the value that overrides the text's.
    pub overrides: Vec<(String, String)>,
}

/// What the numbers under `key` measure, in the table that is under `parent`.
fn quantity_of(parent: &str, key: &str) -> Option<Quantity> {
    match key {
        "mass" => Some(Quantity::Mass),
        "min" | "max" if parent == "mass_function" => Some(Quantity::Mass),
        "velocity" | "speed" | "walk" | "jump" => Some(Quantity::Speed),
        "uniform_gravity" | "thrust" => Some(Quantity::Acceleration),
        "position" | "point" | "target" | "min" | "max" | "distance" | "separation" | "pericentre" | "reach"
        | "semi_major_axis" | "softening" | "cutoff" | "scale_length" | "scale_height" => Some(Quantity::Length),
        _ => key.ends_with("radius").then_some(Quantity::Length),
    }
}

/// The same value, with every part of it blamed on `span`.
fn placed<'a>(value: DeValue<'a>, span: &Range<usize>) -> Node<'a> {
    let value = match value {
        DeValue::Array(items) => {
            DeValue::Array(items.into_iter().map(|item| placed(item.into_inner(), span)).collect())
        }
        DeValue::Table(table) => {
            let entry = |(key, item): (Spanned<_>, Node<'a>)| {
                (Spanned::new(span.clone(), key.into_inner()), placed(item.into_inner(), span))
            };
            DeValue::Table(table.into_iter().map(entry).collect())
        }
        other => other,
    };
    Spanned::new(span.clone(), value)
}

/// Puts `value` at `path` below `node`, and makes the tables on the way.
fn set<'a>(node: &mut Node<'a>, path: &[&'a str], value: Node<'a>) -> Flawed<()> {
    let (Some((&key, rest)), span) = (path.split_first(), value.span()) else {
        *node = value;
        return Ok(());
    };
    let empty = |next: Option<&&str>| match next.is_some_and(|next| next.parse::<usize>().is_ok()) {
        true => Spanned::new(span.clone(), DeValue::Array(DeArray::new())),
        false => Spanned::new(span.clone(), DeValue::Table(DeTable::new())),
    };
    match node.get_mut() {
        DeValue::Table(table) => {
            set(table.entry(Spanned::new(span.clone(), key.into())).or_insert(empty(rest.first())), rest, value)
        }
        DeValue::Array(items) => {
            let is_named =
                |item: &Node| item.get_ref().get("name").and_then(|name| name.get_ref().as_str()) == Some(key);
            match items.iter().position(is_named).or(key.parse().ok()).filter(|&index| index < items.len()) {
                Some(index) => set(&mut items.as_mut()[index], rest, value),
                None if items.is_empty() => Err("the scene has no such list".to_owned()),
                None => {
                    Err(format!("{key:?} is neither a name in this list nor a number from 0 to {}", items.len() - 1))
                }
            }
        }
        _ => Err(format!("there is no {key:?} within a single value")),
    }
}

impl Document {
    /// Overrides are blamed on spans past the end of the text.
    pub fn place(&self, span: &Range<usize>) -> String {
        match span.start.checked_sub(self.text.len() + 1).and_then(|index| self.overrides.get(index)) {
            Some((key, _)) => format!("`set` {key}"),
            None => format!(
                "{}, line {}",
                self.name,
                1 + self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count()
            ),
        }
    }

    fn refuse(&self, error: &toml::de::Error) -> Error {
        let span = error.span().unwrap_or_default();
        Error::input(self.place(&span), values::explain(error.message(), &self.text, span))
    }

    /// Amounts that carry a unit are brought into `units`.
    pub fn read(&self, units: Units) -> Result<SceneFile> {
        let numbers = Bump::new();
        let root = DeTable::parse(&self.text).map_err(|error| self.refuse(&error))?;
        let mut root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
        for (at, (key, text)) in (self.text.len() + 1..).zip(&self.overrides) {
            // The shell has taken the quotes off a word.
            let value = DeValue::parse(text).map_or(DeValue::String(text.into()), Spanned::into_inner);
            let path: Vec<&str> = key.split(['.', '[', ']']).filter(|part| !part.is_empty()).take(8).collect();
            let outcome = if path.is_empty() {
                Err("the key is empty".to_owned())
            } else {
                set(&mut root, &path, placed(value, &(at..at)))
            };
            outcome.map_err(|cause| Error::input(self.place(&(at..at)), self.unknown_list(&path).unwrap_or(cause)))?;
        }
        self.convert(&mut root, ["", ""], units, &numbers)?;
        SceneFile::deserialize(root.into_deserializer()).map_err(|error| self.refuse(&error))
    }

    /// Why the first key of `path` is wrong, if it is.
    fn unknown_list(&self, path: &[&str]) -> Option<String> {
        let error = SceneFile::deserialize(toml::Table::from_iter([(
            (*path.first()?).to_owned(),
            toml::Value::Array(Vec::new()),
        )]))
        .err()?;
        error.message().starts_with("unknown ").then(|| values::explain(error.message(), "", 0..0))
    }

    fn convert<'a>(
        &self,
        node: &mut Node<'a>,
        [parent, key]: [&str; 2],
        units: Units,
        numbers: &'a Bump,
    ) -> Result<()> {
        let span = node.span();
        match (node.get_mut(), quantity_of(parent, key)) {
            (DeValue::Table(table), _) => table
                .iter_mut()
                .try_for_each(|(inner, item)| self.convert(item, [key, inner.get_ref()], units, numbers)),
            (DeValue::Array(items), _) => {
                items.iter_mut().try_for_each(|item| self.convert(item, [parent, key], units, numbers))
            }
            (DeValue::String(text), Some(quantity)) => {
                let units = if parent == "mass_function" { Units::Solar } else { units };
                let amount = text.parse::<Measure>().and_then(|measure| measure.in_units(quantity, units));
                let amount = amount.map_err(|cause| Error::input(self.place(&span), format!("{key}: {cause}")))?;
                let number =
                    DeValue::parse(numbers.alloc_str(&format!("{amount:e}"))).map_err(|error| self.refuse(&error))?;
                *node = placed(number.into_inner(), &span);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
