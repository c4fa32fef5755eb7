//! Values that check themselves as they are read, so that an error knows its line.

use crate::model::{MAX_BODIES, Measure, check, read_date, suggestion};
use glam::DVec3;
use serde::Deserialize;

macro_rules! checked_number {
    ($($name:ident: $rule:path),*) => {$(
        #[derive(Clone, Copy, Debug, Default, Deserialize)]
        #[serde(try_from = "f64")]
        pub struct $name(pub f64);

        impl TryFrom<f64> for $name {
            type Error = String;

            fn try_from(value: f64) -> Result<Self, String> {
                $rule(value).map(Self)
            }
        }
    )*};
}

checked_number!(Finite: check::finite, Positive: check::positive, NotNegative: check::not_negative, Accuracy: check::accuracy, Share: check::share);

pub fn one() -> Positive {
    Positive(1.0)
}

/// A number of bodies, which may be written `1e6`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub struct Count(pub u64);

impl Default for Count {
    fn default() -> Self {
        Self(10_000)
    }
}

impl TryFrom<f64> for Count {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        match value.fract() == 0.0 && (1.0..=MAX_BODIES as f64).contains(&value) {
            true => Ok(Self(value as u64)),
            false => Err(format!("must be a whole number from 1 to {MAX_BODIES}, not {value}")),
        }
    }
}

/// One number, or `[low, high]` to draw from.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Range {
    pub low: f64,
    pub high: f64,
}

impl TryFrom<toml::Value> for Range {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let ends = value.clone().try_into::<[f64; 2]>().or_else(|_| value.try_into::<f64>().map(|one| [one; 2]));
        let [low, high] = ends.map_err(|_| "must be a number, or [low, high]")?;
        match check::not_negative(low)? <= check::not_negative(high)? {
            true => Ok(Self { low, high }),
            false => Err(format!("the range must rise, not fall from {low} to {high}")),
        }
    }
}

impl Range {
    pub fn draw(&self, random: &mut impl rand::Rng) -> f64 {
        self.low + (self.high - self.low) * random.random::<f64>()
    }
}

/// `[x, y, z]`, or `[x, y]` in the plane.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<Finite>")]
pub struct Vector(pub DVec3);

impl TryFrom<Vec<Finite>> for Vector {
    type Error = String;

    fn try_from(parts: Vec<Finite>) -> Result<Self, String> {
        match parts[..] {
            [x, y] => Ok(Self(DVec3::new(x.0, y.0, 0.0))),
            [x, y, z] => Ok(Self(DVec3::new(x.0, y.0, z.0))),
            _ => Err(format!("must have 2 or 3 numbers, not {}", parts.len())),
        }
    }
}

/// A unit vector, written at any length.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Vector")]
pub struct Direction(pub DVec3);

impl TryFrom<Vector> for Direction {
    type Error = &'static str;

    fn try_from(vector: Vector) -> Result<Self, Self::Error> {
        vector.0.try_normalize().map(Self).ok_or("must point somewhere, and is zero")
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Duration(pub Measure);

impl TryFrom<toml::Value> for Duration {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse).map(Self)
    }
}

/// A Julian date, written as that number or as a day of the calendar.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Date(pub f64);

impl TryFrom<toml::Value> for Date {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let date = match value {
            toml::Value::Integer(days) => Ok(days as f64),
            toml::Value::Float(days) => check::finite(days),
            toml::Value::String(text) => read_date(&text),
            other => read_date(&other.to_string()),
        };
        date.map(Self)
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Step(pub crate::model::StepChoice);

impl TryFrom<toml::Value> for Step {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse).map(Self)
    }
}

/// Rewords the parser's `message` about the part of `text` in `span`.
pub fn explain(message: &str, text: &str, span: std::ops::Range<usize>) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    if let (true, Some(typed)) = (message.starts_with("unknown "), quoted.next()) {
        let kind = if message.starts_with("unknown field") { "key" } else { "value" };
        return format!("unknown {kind} {typed:?}; {}", suggestion("", typed, quoted));
    }
    let message =
        message.replace("f64", "a number").replace("u64", "a whole number").replace("missing field", "missing key");
    let line = text.get(..span.start).and_then(|before| before.lines().next_back());
    let key = line.and_then(|line| line.rsplit_once('=')?.0.trim_end().rsplit([' ', '{', ',']).next());
    match key.filter(|_| !text[..span.start].ends_with('\n')) {
        Some(key) => format!("{key}: {message}"),
        None => message,
    }
}
