//! An engine's last whole step, bit for bit, from which a run goes on as if it had never stopped.

use super::{BodyId, Error, Result};
use bytemuck::Pod;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Checkpoint {
    /// Of the state that this belongs to. It is not used for any other.
    pub fingerprint: u64,
    pub notes: BTreeMap<String, serde_json::Value>,
    pub arrays: BTreeMap<String, Vec<u32>>,
}

impl Checkpoint {
    pub fn damaged(name: &str) -> Error {
        Error::input("the snapshot", format!("{name:?} in its integrator state is missing or damaged"))
    }

    pub fn note(&mut self, name: &str, value: impl Serialize) {
        self.notes.insert(name.to_owned(), serde_json::json!(value));
    }

    pub fn noted<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.notes.get(name).and_then(|value| T::deserialize(value).ok()).ok_or_else(|| Self::damaged(name))
    }

    pub fn put<T: Pod>(&mut self, name: &str, values: &[T]) {
        self.arrays.insert(name.to_owned(), bytemuck::cast_slice(values).to_vec());
    }

    pub fn words(&self, name: &str, length: usize) -> Result<&[u32]> {
        let words = self.arrays.get(name).filter(|words| words.len() == length);
        words.map(Vec::as_slice).ok_or_else(|| Self::damaged(name))
    }

    pub fn get<T: Pod>(&self, name: &str, count: usize) -> Result<Vec<T>> {
        let words = self.words(name, count.saturating_mul(size_of::<T>() / 4))?;
        let mut values = vec![T::zeroed(); count];
        bytemuck::cast_slice_mut(&mut values).copy_from_slice(words);
        Ok(values)
    }

    pub fn ids(&self, count: usize) -> Result<Vec<BodyId>> {
        Some(self.get("id", count)?).filter(|ids| ids.is_sorted_by(|a, b| a < b)).ok_or_else(|| Self::damaged("id"))
    }

    pub fn bytes(&self) -> u64 {
        self.arrays.values().map(|words| 4 * words.len() as u64).sum()
    }
}
