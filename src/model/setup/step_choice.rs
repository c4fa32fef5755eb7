//! The value of `dt`, as typed.

use crate::model::{Measure, Quantity, Settings, check};
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepChoice {
    /// Each body takes the step that it needs.
    Adaptive,
    /// One adaptive step for all.
    Shared,
    Fixed(Measure),
}

impl StepChoice {
    pub fn apply(self, settings: &mut Settings) -> Result<(), String> {
        let units = settings.units.unwrap_or_default();
        settings.dt = match self {
            Self::Fixed(span) => Some(span.in_units(Quantity::Time, units).and_then(check::positive)?),
            _ => None,
        };
        settings.shared_step = self == Self::Shared;
        Ok(())
    }
}

impl FromStr for StepChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "adaptive" => Ok(Self::Adaptive),
            "shared" => Ok(Self::Shared),
            _ => {
                let span: Measure =
                    text.parse().map_err(|cause| format!("{cause}; it may also be adaptive or shared"))?;
                check::positive(span.amount).map(|_| Self::Fixed(span))
            }
        }
    }
}
