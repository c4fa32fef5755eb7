//! Physical and numerical choices. `None` leaves a choice to the simulation.

use crate::model::{Error, Result, Units, choice};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

pub const DEFAULT_ACCURACY: f64 = 1e-3;
pub const ACCURACY_RANGE: RangeInclusive<f64> = 1e-5..=1e-2;

choice! {
    /// Where the bodies are moved.
    #[derive(Default)]
    pub enum Backend {
        /// The CPU for a few bodies or with no adapter, else the GPU
        #[default]
        Auto = "auto",
        /// Compute shaders on any adapter, software ones too
        Gpu = "gpu",
        /// A direct sum in double precision
        Cpu = "cpu",
    }
}

choice! {
    /// How the forces between bodies are summed.
    #[derive(Default)]
    pub enum Gravity {
        /// Whichever is faster at the accuracy asked
        #[default]
        Auto = "auto",
        /// Every pair
        Direct = "direct",
        /// The fast multipole method, on the GPU
        Tree = "tree",
    }
}

choice! {
    /// How a step is taken.
    pub enum Integrator {
        /// Adaptive 15th-order Gauss-Radau, on the CPU
        Radau = "radau",
        /// Second-order kick-drift-kick
        Leapfrog = "leapfrog",
        /// Explicit Euler, for teaching: orbits spiral outwards
        Euler = "euler",
        /// Semi-implicit Euler, for teaching: first order, but orbits close
        SemiImplicit = "semi-implicit",
        /// Fourth-order Hermite with a direct sum, for real stars
        Hermite = "hermite",
        /// Keplerian drifts and kicks on a fixed step, for long runs about one dominant mass
        WisdomHolman = "wisdom-holman",
    }
}

choice! {
    /// What bodies do when they touch.
    #[derive(Default)]
    pub enum Collisions {
        /// Bodies pass through each other
        #[default]
        None = "none",
        /// Bodies that touch become one
        Merge = "merge",
        /// Bodies that touch rebound
        Bounce = "bounce",
        /// Impacts merge, graze or shatter, and tides tear bodies apart
        Fragment = "fragment",
    }
}

impl Collisions {
    /// What an engine does. Bodies are broken on the host, before they touch.
    pub(crate) fn in_engine(self) -> Self {
        if self == Self::Fragment { Self::Merge } else { self }
    }
}

fn usual_fragments() -> u32 {
    4000
}

/// The physical and numerical choices that were given. `None` leaves a choice to the simulation.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Settings {
    /// With `None`, G is 1.
    pub units: Option<Units>,
    /// Overrides the units' gravitational constant.
    pub g: Option<f64>,
    /// One Plummer length for all bodies, in place of their own.
    pub softening: Option<f64>,
    /// How the forces are summed.
    pub gravity: Gravity,
    /// Bound on the tree's median relative force error.
    pub accuracy: f64,
    /// How a step is taken.
    pub integrator: Option<Integrator>,
    /// One fixed step for all bodies.
    pub dt: Option<f64>,
    /// Without a `dt`, all bodies share one adaptive step, and do not take their own.
    #[serde(default)]
    pub shared_step: bool,
    /// What bodies do when they touch.
    pub collisions: Collisions,
    /// Between bodies.
    pub restitution: f64,
    /// The most fragments that there may be at once.
    #[serde(default = "usual_fragments")]
    pub fragments: u32,
    /// Adds the first post-Newtonian terms of the heaviest bodies. It needs physical units.
    #[serde(default)]
    pub relativity: bool,
    /// Time runs towards the past.
    #[serde(default)]
    pub backwards: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            units: None,
            g: None,
            softening: None,
            gravity: Gravity::Auto,
            accuracy: DEFAULT_ACCURACY,
            integrator: None,
            dt: None,
            shared_step: false,
            collisions: Collisions::None,
            restitution: 1.0,
            fragments: usual_fragments(),
            relativity: false,
            backwards: false,
        }
    }
}

impl Settings {
    /// G, in the state's units.
    pub fn gravitational_constant(&self) -> f64 {
        self.g.unwrap_or(self.units.unwrap_or_default().g())
    }

    /// 1, or −1 if time runs backwards.
    pub fn direction(&self) -> f64 {
        if self.backwards { -1.0 } else { 1.0 }
    }

    /// Refuses a value that is out of range.
    pub fn validate(&self) -> Result<()> {
        if self.relativity && self.units.and_then(Units::in_si).is_none() {
            return Err(Error::input("`relativity`", "N-body units have no speed of light; name physical `units`"));
        }
        if self.collisions == Collisions::Fragment
            && (self.units.and_then(Units::in_si).is_none() || self.g == Some(0.0))
        {
            return Err(Error::input(
                "`collisions = fragment`",
                "it needs gravity and real densities; name physical `units`",
            ));
        }
        let rules: [(&str, Option<f64>, check::Rule); 6] = [
            ("`fragments`", Some(self.fragments.into()), check::fragments),
            ("G", self.g, check::not_negative),
            ("softening", self.softening, check::not_negative),
            ("accuracy", Some(self.accuracy), check::accuracy),
            ("restitution", Some(self.restitution), check::share),
            ("dt", self.dt, check::positive),
        ];
        for (name, value, rule) in rules {
            let checked = value.map(rule).transpose();
            checked.map_err(|cause| Error::input(name, cause))?;
        }
        Ok(())
    }
}

/// Rules for numbers, shared by flags, scenes and tables.
pub mod check {
    pub type Rule = fn(f64) -> Result<f64, String>;

    fn require(holds: bool, value: f64, wanted: &str) -> Result<f64, String> {
        match holds && value.is_finite() {
            true => Ok(value),
            false => Err(format!("must be {wanted}, not {value}")),
        }
    }

    pub fn finite(value: f64) -> Result<f64, String> {
        require(true, value, "a finite number")
    }

    pub fn positive(value: f64) -> Result<f64, String> {
        require(value > 0.0, value, "a finite number above zero")
    }

    pub fn not_negative(value: f64) -> Result<f64, String> {
        require(value >= 0.0, value, "a finite number, zero or more")
    }

    pub fn share(value: f64) -> Result<f64, String> {
        require((0.0..=1.0).contains(&value), value, "between 0 and 1")
    }

    pub fn fragments(value: f64) -> Result<f64, String> {
        require((0.0..=2e5).contains(&value) && value.fract() == 0.0, value, "a whole number from 0 to 200,000")
    }

    pub fn stops(value: f64) -> Result<f64, String> {
        require(value.abs() <= 20.0, value, "between -20 and 20")
    }

    pub fn accuracy(value: f64) -> Result<f64, String> {
        let holds = super::ACCURACY_RANGE.contains(&value);
        require(holds, value, "between 1e-5 and 1e-2")
    }
}
