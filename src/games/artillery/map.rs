//! Seeded maps, on which nothing overlaps. Lengths are such that the field is 16 by 9, and G = 1.

use crate::model::{Body, Camera, Collisions, Colour, Look, Skin, State};
use crate::model::{Choice, choice};
use glam::{DVec2, DVec3};
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_pcg::Pcg64;

pub const HALF_FIELD: DVec2 = DVec2::new(8.0, 4.5);
pub const STATION_RADIUS: f64 = 0.15;
/// The least gap between any two things.
const CLEARANCE: f64 = 0.3;
/// A body that finds no room in this many tries is left out, so generation always ends.
const TRIES: usize = 200;
const TINTS: [[u8; 3]; 6] =
    [[214, 160, 110], [120, 170, 235], [190, 120, 100], [150, 205, 180], [200, 185, 150], [180, 150, 220]];

choice! {
    #[derive(Default)]
    pub enum Scenario {
        /// A few planets
        #[default]
        Planets = "planets",
        /// Many small rocks
        Asteroids = "asteroids",
        /// A star among planets
        StarSystem = "star-system",
        /// Two stars
        Binary = "binary",
        /// One huge body
        Giant = "giant",
        /// A small, dense star
        WhiteDwarf = "white-dwarf",
        /// A black hole
        BlackHole = "black-hole",
        /// Shots that enter one mouth leave by another
        Wormholes = "wormholes",
        /// Any of the others, at random
        LuckyDip = "lucky-dip",
    }
}

/// What a map has on it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Layout {
    pub scenario: Scenario,
    /// `None` leaves it to the scenario.
    pub planets: Option<usize>,
}

impl From<Scenario> for Layout {
    fn from(scenario: Scenario) -> Self {
        Self { scenario, planets: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Disc {
    pub centre: DVec2,
    pub radius: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Map {
    /// Pinned, and solid.
    pub planets: Vec<Body>,
    /// A shot that enters either of a pair leaves the other with the same velocity.
    pub wormholes: Vec<[Disc; 2]>,
}

struct Builder<'a> {
    map: Map,
    stations: Vec<DVec2>,
    random: &'a mut Pcg64,
}

impl Builder<'_> {
    /// A free place, within `spread` of the field about its middle.
    fn room(&mut self, radius: f64, spread: f64) -> Option<Disc> {
        let reach = (HALF_FIELD * spread - 0.5 * radius).max(DVec2::ZERO);
        let mut tries = (0..TRIES).map(|_| (2.0 * DVec2::from_array(self.random.random()) - 1.0) * reach);
        tries
            .find(|&centre| self.map.is_free(Disc { centre, radius }, &self.stations))
            .map(|centre| Disc { centre, radius })
    }

    fn scatter(&mut self, count: usize, radii: std::ops::Range<f64>, density: f64, spread: f64, skin: Option<Skin>) {
        for _ in 0..count {
            let radius = self.random.random_range(radii.clone());
            let Some(Disc { centre, .. }) = self.room(radius, spread) else { continue };
            let usual: &[Skin] = if radius > 0.75 {
                &[Skin::Banded]
            } else if radius > 0.3 {
                &[Skin::Rocky, Skin::Icy, Skin::Banded]
            } else {
                &[Skin::Rocky]
            };
            let colour = match skin {
                Some(Skin::Star) if radius < 0.3 => Some(&[190, 210, 255]),
                Some(Skin::Star) => [[255, 205, 130], [255, 150, 100]].choose(self.random),
                _ => TINTS.choose(self.random),
            };
            let look = Look {
                colour: colour.copied().map(Colour),
                skin: skin.or(usual.choose(self.random).copied()),
                trail: Some(false),
                heat: None,
            };
            self.map.planets.push(Body {
                look,
                ..Body::new(density * radius * radius).sized(radius).at(centre.extend(0.0)).pinned()
            });
        }
    }

    fn fill(&mut self, Layout { scenario, planets }: Layout) {
        let star = Some(Skin::Star);
        let others = Vec::from_iter(Scenario::all().filter(|&case| case != Scenario::LuckyDip));
        match scenario {
            Scenario::LuckyDip => {
                let chosen = others.choose(self.random).copied().unwrap_or_default();
                return self.fill(Layout { scenario: chosen, planets });
            }
            Scenario::Planets => {
                let count = planets.unwrap_or(7);
                // Many planets must be smaller, to fit.
                return self.scatter(count, 0.3..1.15 * (7.0 / count.max(7) as f64).sqrt(), 4.5, 0.9, None);
            }
            Scenario::Asteroids => return self.scatter(planets.unwrap_or(32), 0.1..0.34, 6.0, 1.0, None),
            Scenario::StarSystem => self.scatter(1, 0.9..1.2, 11.0, 0.2, star),
            Scenario::Binary => self.scatter(2, 0.65..0.95, 11.0, 0.5, star),
            Scenario::Giant => self.scatter(1, 2.2..2.8, 3.0, 0.3, None),
            Scenario::WhiteDwarf => self.scatter(1, 0.13..0.16, 600.0, 0.3, star),
            Scenario::BlackHole => self.scatter(1, 0.16..0.19, 650.0, 0.25, Some(Skin::BlackHole)),
            Scenario::Wormholes => (0..2).for_each(|_| self.dig_wormhole()),
        }
        let planets = planets.unwrap_or_else(|| self.random.random_range(3..=5));
        self.scatter(planets, 0.3..0.6, 4.5, 0.9, None);
    }

    fn dig_wormhole(&mut self) {
        let Some(first) = self.room(0.42, 0.9) else { return };
        // The first mouth must keep the second away.
        self.map.wormholes.push([first; 2]);
        let second = self.room(0.42, 0.9);
        self.map.wormholes.pop();
        self.map.wormholes.extend(second.map(|second| [first, second]));
    }
}

impl Map {
    /// The map, and a place for each station.
    pub fn generate(layout: impl Into<Layout>, stations: usize, random: &mut Pcg64) -> (Self, Vec<DVec2>) {
        // Stations go first, each in its own sector of an outer band, so there is always room for them.
        let phase = if stations == 2 { 0.0 } else { random.random::<f64>() };
        let place = |index: usize| {
            let turn = (index as f64 + phase + random.random_range(-0.22..0.22)) / stations as f64;
            DVec2::from_angle(std::f64::consts::TAU * turn) * HALF_FIELD * random.random_range(0.74..0.92)
        };
        let mut places: Vec<DVec2> = (0..stations).map(place).collect();
        places.shuffle(random);
        let mut builder = Builder { map: Self::default(), stations: places, random };
        builder.fill(layout.into());
        (builder.map, builder.stations)
    }

    pub fn discs(&self) -> impl Iterator<Item = Disc> {
        let planets =
            self.planets.iter().map(|planet| Disc { centre: planet.position.truncate(), radius: planet.radius });
        planets.chain(self.wormholes.iter().flatten().copied())
    }

    fn is_free(&self, disc: Disc, stations: &[DVec2]) -> bool {
        let mut all = self.discs().chain(stations.iter().map(|&centre| Disc { centre, radius: 2.0 * STATION_RADIUS }));
        all.all(|other| other.centre.distance(disc.centre) > other.radius + disc.radius + CLEARANCE)
    }

    /// Somewhere for a station to jump to.
    pub fn free_place(&self, stations: &[DVec2], random: &mut Pcg64) -> Option<DVec2> {
        Builder { map: self.clone(), stations: stations.to_vec(), random }
            .room(2.0 * STATION_RADIUS, 0.92)
            .map(|disc| disc.centre)
    }

    /// The planets, which take in whatever hits them.
    pub fn state(&self) -> State {
        let mut state = State::new(self.planets.iter().cloned().collect());
        (state.settings.collisions, state.settings.softening, state.world.planar) =
            (Collisions::Merge, Some(0.0), true);
        let distance = HALF_FIELD.y / Camera::HALF_VIEW;
        state.presentation.camera = Some(Camera::overhead(DVec3::ZERO, distance));
        state
    }
}
