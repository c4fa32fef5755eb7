//! The restart block: an engine's last whole step, bit for bit, from which a run goes on as if it had never stopped.

use crate::model::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;

/// What lets a run go on exactly. It is ignored once the motion or the physics of its state is changed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Checkpoint {
    /// Of the names and meanings of the fields and columns.
    pub(crate) version: u32,
    /// Of the state that this belongs to. It is not used for any other.
    pub(crate) fingerprint: u64,
    pub(crate) fields: BTreeMap<String, serde_json::Value>,
    pub(crate) columns: BTreeMap<String, Column>,
}

/// Rows of `width` values, end to end.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub width: usize,
    pub values: Values,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    U32(Vec<u32>),
    U64(Vec<u64>),
    F32(Vec<f32>),
    F64(Vec<f64>),
}

/// A type that a column can hold.
pub trait Scalar: Sized {
    fn within(values: &Values) -> Option<&[Self]>;
}

macro_rules! scalars {
    ($($case:ident $kind:ty),*) => {$(
        impl Scalar for $kind {
            fn within(values: &Values) -> Option<&[Self]> {
                if let Values::$case(values) = values { Some(values) } else { None }
            }
        }
    )*};
}

scalars!(U32 u32, U64 u64, F32 f32, F64 f64);

impl Checkpoint {
    /// The version that this build writes and resumes from.
    pub(crate) const VERSION: u32 = 2;

    pub(crate) fn damaged(name: &str) -> Error {
        Error::DamagedCheckpoint(name.to_owned())
    }

    pub(crate) fn put(&mut self, name: &str, value: impl Serialize) {
        self.fields.insert(name.to_owned(), serde_json::json!(value));
    }

    pub(crate) fn field<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.fields.get(name).and_then(|value| T::deserialize(value).ok()).ok_or_else(|| Self::damaged(name))
    }

    pub(crate) fn put_column(&mut self, name: &str, width: usize, values: Values) {
        self.columns.insert(name.to_owned(), Column { width, values });
    }

    /// The column must hold `length` values of this type in all.
    pub(crate) fn column<T: Scalar>(&self, name: &str, length: usize) -> Result<&[T]> {
        self.whole_column(name).filter(|values| values.len() == length).ok_or_else(|| Self::damaged(name))
    }

    /// Of any length, if it is there.
    pub(crate) fn whole_column<T: Scalar>(&self, name: &str) -> Option<&[T]> {
        self.columns.get(name).and_then(|column| T::within(&column.values))
    }

    /// Keeps the `kept` rows of each column that has that many.
    pub(crate) fn retain_rows(&mut self, kept: &[bool]) {
        fn retain<T: Copy>(values: &mut Vec<T>, width: usize, kept: &[bool]) {
            if width > 0 && values.len().checked_div(width) == Some(kept.len()) {
                let rows = values.chunks(width).zip(kept).filter(|(_, kept)| **kept);
                *values = rows.flat_map(|(row, _)| row).copied().collect();
            }
        }
        for Column { width, values } in self.columns.values_mut() {
            match values {
                Values::U32(values) => retain(values, *width, kept),
                Values::U64(values) => retain(values, *width, kept),
                Values::F32(values) => retain(values, *width, kept),
                Values::F64(values) => retain(values, *width, kept),
            }
        }
    }

    /// Takes in another engine's fields and columns, under names that start with `prefix`.
    pub(crate) fn nest(&mut self, prefix: &str, other: Self) {
        self.fields.extend(other.fields.into_iter().map(|(name, field)| (format!("{prefix}{name}"), field)));
        self.columns.extend(other.columns.into_iter().map(|(name, column)| (format!("{prefix}{name}"), column)));
    }

    /// What [`Self::nest`] took in.
    pub(crate) fn nested(&self, prefix: &str) -> Self {
        fn under<T: Clone>(named: &BTreeMap<String, T>, prefix: &str) -> BTreeMap<String, T> {
            let stripped = |(name, value): (&String, &T)| Some((name.strip_prefix(prefix)?.to_owned(), value.clone()));
            named.iter().filter_map(stripped).collect()
        }
        Self { fields: under(&self.fields, prefix), columns: under(&self.columns, prefix), ..*self }
    }

    #[cfg(feature = "window")]
    pub(crate) fn bytes(&self) -> u64 {
        let bytes = |column: &Column| match &column.values {
            Values::U32(values) => size_of_val(&values[..]),
            Values::U64(values) => size_of_val(&values[..]),
            Values::F32(values) => size_of_val(&values[..]),
            Values::F64(values) => size_of_val(&values[..]),
        };
        self.columns.values().map(bytes).sum::<usize>() as u64
    }
}
