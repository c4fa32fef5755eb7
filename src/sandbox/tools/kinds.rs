//! What the Add tool offers in each kind of scene.

use crate::model::{Colour, Settings, Skin, Units, World};

const SUN: f64 = 1.988_41e30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Earth,
    Moon,
    Mars,
    Jupiter,
    Saturn,
    Comet,
    Sun,
    RedDwarf,
    WhiteDwarf,
    NeutronStar,
    BlackHole,
    GiantBlackHole,
    Planet,
    Star,
    Ring,
    Cluster,
    Spiral,
    Elliptical,
    Ball,
    Wall,
    Box,
}

pub enum Size {
    /// In kilograms and metres.
    True(f64, f64),
    /// The mass beside the scene's star, and the radius as a share of the view's height.
    Suited(f64, f64),
}

/// Whether a scene holds things of the size of stars and planets, in real units.
pub fn is_of_planets(settings: &Settings, world: &World) -> bool {
    matches!(settings.units, Some(Units::Solar | Units::Si))
        && settings.gravitational_constant() > 0.0
        && !world.acts()
        && !world.planar
}

impl Kind {
    /// The first is the usual choice.
    pub fn offered(settings: &Settings, world: &World) -> &'static [Self] {
        use Kind::*;
        match settings.units {
            _ if world.acts() || settings.gravitational_constant() == 0.0 => &[Ball, Wall, Box],
            _ if world.planar => &[Planet, Star],
            Some(Units::Solar | Units::Si) => &[
                Earth,
                Moon,
                Mars,
                Jupiter,
                Saturn,
                Comet,
                Ring,
                Sun,
                RedDwarf,
                WhiteDwarf,
                NeutronStar,
                BlackHole,
                GiantBlackHole,
            ],
            Some(Units::Galactic) => &[Spiral, Elliptical, Cluster, GiantBlackHole],
            Some(Units::Cluster) => &[Cluster, Sun, BlackHole, GiantBlackHole],
            Some(Units::Nbody) | None => &[Planet, Star, Ring, Cluster, Spiral, Elliptical],
        }
    }

    /// A star with no colour gets that of its temperature. The dwarfs are Proxima Centauri and Sirius B, the comet is Halley's,
    /// and the giant black hole is the Galaxy's.
    pub(in crate::sandbox) fn traits(self) -> (&'static str, Size, Option<Skin>, Option<Colour>) {
        use Size::{Suited, True};
        let (name, size, skin, colour) = match self {
            Self::Earth => ("Earth", True(5.9722e24, 6.371e6), Skin::Ocean, Some([95, 155, 240])),
            Self::Moon => ("Moon", True(7.346e22, 1.7374e6), Skin::Rocky, Some([205, 200, 195])),
            Self::Mars => ("Mars", True(6.417e23, 3.3895e6), Skin::Rocky, Some([222, 130, 90])),
            Self::Jupiter => ("Jupiter", True(1.898e27, 6.9911e7), Skin::Banded, Some([224, 185, 143])),
            Self::Saturn => ("Saturn", True(5.683e26, 5.8232e7), Skin::Ringed, Some([236, 215, 158])),
            Self::Comet => ("Comet", True(2.2e14, 5.5e3), Skin::Icy, Some([170, 225, 235])),
            Self::Sun => ("Sun", True(SUN, 6.957e8), Skin::Star, None),
            Self::RedDwarf => ("Red dwarf", True(0.122 * SUN, 1.07e8), Skin::Star, None),
            Self::WhiteDwarf => ("White dwarf", True(1.02 * SUN, 5.6e6), Skin::Star, None),
            Self::NeutronStar => ("Neutron star", True(1.4 * SUN, 1.2e4), Skin::Star, None),
            Self::BlackHole => ("Black hole", True(10.0 * SUN, 2.953e4), Skin::BlackHole, Some([255, 150, 70])),
            Self::GiantBlackHole => {
                ("Giant black hole", True(4.3e6 * SUN, 1.27e10), Skin::BlackHole, Some([255, 150, 70]))
            }
            Self::Planet => ("Planet", Suited(5e-3, 0.005), Skin::Banded, None),
            Self::Star => ("Star", Suited(1.0, 0.02), Skin::Star, Some([255, 217, 160])),
            Self::Ball => ("Ball", Suited(1.0, 0.018), Skin::Plain, None),
            Self::Ring => return ("Ring", Suited(0.0, 0.05), None, None),
            Self::Cluster => return ("Cluster", Suited(1.0, 0.01), None, None),
            Self::Spiral => return ("Spiral galaxy", Suited(30.0, 0.016), None, None),
            Self::Elliptical => return ("Elliptical galaxy", Suited(40.0, 0.016), None, None),
            Self::Wall => return ("Wall", Suited(0.0, 0.0), None, None),
            Self::Box => return ("Box", Suited(0.0, 0.05), None, None),
        };
        (name, size, Some(skin), colour.map(Colour))
    }

    pub fn name(self) -> &'static str {
        self.traits().0
    }

    pub fn is_galaxy(self) -> bool {
        matches!(self, Self::Spiral | Self::Elliptical)
    }

    pub fn is_crowd(self) -> bool {
        self.is_galaxy() || matches!(self, Self::Cluster | Self::Ring)
    }

    pub fn is_obstacle(self) -> bool {
        matches!(self, Self::Wall | Self::Box)
    }

    /// Its radius follows from its mass.
    pub fn is_black_hole(self) -> bool {
        self.traits().2 == Some(Skin::BlackHole)
    }
}
