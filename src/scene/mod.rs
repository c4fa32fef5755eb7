//! Scene files, and the generators that fill them with bodies. `docs/scenes.md` has the format.

mod built_in;
mod clusters;
mod disc;
mod encounter;
mod file;
mod galaxy;
mod listed;
mod obstacles;
mod orbit;
mod ring;
mod sampling;
mod scatter;
mod sphere;
mod values;

pub use built_in::built_in_names;
pub use orbit::Elements;

use crate::model::{Bodies, Error, Pilot, Presentation, Result, Settings, State, TimeSpan, Units, World, check_memory, nearest};
use file::SceneFile;
use sampling::Sampler;
use std::ops::Range;
use std::path::Path;
use toml::Spanned;

/// A description of a system, from which a [`State`] is built.
#[derive(Clone, Debug)]
pub struct Scene {
    file: SceneFile,
    /// What error messages call it.
    name: String,
    text: String,
    bodies: Option<u64>,
    g: Option<f64>,
    softening: Option<f64>,
}

/// What generators need to know of the scene.
struct Setting {
    g: f64,
    softening: f64,
    planar: bool,
    sampler: Sampler,
}

type Flawed<T> = std::result::Result<T, String>;

impl Scene {
    /// A built-in scene by name, or a TOML file.
    pub fn load(name: impl AsRef<Path>) -> Result<Self> {
        let path = name.as_ref();
        let name = path.display().to_string();
        if let Some(text) = built_in::text(&name) {
            return Self::parse(text, &name);
        }
        if path.extension().is_none() && !path.exists() {
            let guess = nearest(&name, built_in_names()).unwrap_or_default();
            return Err(Error::input(name, format!("there is no such file or scene; the nearest scene is {guess:?}")));
        }
        Self::parse(&std::fs::read_to_string(path).map_err(Error::file(path))?, &name)
    }

    pub fn parse(text: &str, name: &str) -> Result<Self> {
        let file = toml::from_str(text).map_err(|error: toml::de::Error| {
            let span = error.span().unwrap_or_default();
            Error::input(place(name, text, &span), values::explain(error.message(), text, span))
        })?;
        Ok(Self { file, name: name.to_owned(), text: text.to_owned(), bodies: None, g: None, softening: None })
    }

    pub fn title(&self) -> &str {
        self.file.title.as_deref().unwrap_or(&self.name)
    }

    pub fn description(&self) -> &str {
        &self.file.description
    }

    pub fn units(&self) -> Option<Units> {
        self.file.units
    }

    /// Scales the generated populations to `bodies` in all.
    pub fn with_bodies(mut self, bodies: u64) -> Self {
        self.bodies = Some(bodies);
        self
    }

    pub fn with_seed(mut self, seed: u64) -> Self {
        self.file.seed = seed;
        self
    }

    /// Physics that the generators must know to reach equilibrium. `units` only labels a scene
    /// that has none.
    pub fn with_physics(mut self, units: Option<Units>, g: Option<f64>, softening: Option<f64>) -> Self {
        self.file.units = self.file.units.or(units);
        (self.g, self.softening) = (g, softening);
        self
    }

    /// The bodies in each generated population as written, in the order of their ids.
    fn populations(&self) -> Vec<u64> {
        let file = &self.file;
        let galaxies = file.galaxy.iter().map(|table| table.get_ref().bodies.0);
        let spheres = file.plummer.iter().map(|table| table.get_ref().bodies.0);
        let clouds = file.cloud.iter().map(|table| table.get_ref().bodies.0);
        let rings = file.ring.iter().map(|table| table.get_ref().bodies.0);
        let scatters = file.scatter.iter().map(|table| table.get_ref().bodies.0);
        galaxies.chain(spheres).chain(clouds).chain(rings).chain(scatters).collect()
    }

    /// How many bodies the generators make.
    pub fn generated(&self) -> u64 {
        let written = self.populations().iter().sum();
        self.bodies.filter(|_| written > 0).unwrap_or(written)
    }

    pub fn build(&self) -> Result<State> {
        let file = &self.file;
        check_memory(self.generated(), Bodies::BYTES_EACH, 0)?;
        let weights: Vec<f64> = self.populations().iter().map(|&count| count as f64).collect();
        let counts = sampling::apportion(self.generated() as usize, &weights)
            .map_err(|cause| Error::input("--bodies", cause))?;
        let settings = self.settings(&counts)?;
        let mut setting = Setting {
            g: settings.gravitational_constant(),
            softening: settings.softening.unwrap_or(0.0),
            planar: file.planar,
            sampler: Sampler::new(file.seed),
        };

        let mut bodies = Bodies::default();
        for table in &file.body {
            self.at(table, table.get_ref().add_to(&mut bodies, setting.g))?;
        }
        let mut counts = counts.into_iter();
        let mut count = || counts.next().unwrap_or_default();
        for (table, placement) in file.galaxy.iter().zip(self.placements(setting.g)?) {
            self.at(table, table.get_ref().add_to(&mut bodies, count(), placement, &mut setting))?;
        }
        for table in &file.plummer {
            table.get_ref().add_to(&mut bodies, count(), &mut setting);
        }
        for table in &file.cloud {
            table.get_ref().add_to(&mut bodies, count(), &mut setting);
        }
        for table in &file.ring {
            self.at(table, table.get_ref().add_to(&mut bodies, count(), &mut setting))?;
        }
        for table in &file.scatter {
            self.at(table, table.get_ref().add_to(&mut bodies, count(), &mut setting))?;
        }
        if bodies.is_empty() {
            return Err(Error::input(&self.name, "the scene has no bodies; add a [[body]] or a [[plummer]]"));
        }
        if !bodies.position.iter().chain(&bodies.velocity).all(|vector| vector.is_finite()) {
            return Err(Error::input(&self.name, "its masses and sizes are too far apart to compute with"));
        }
        let (world, presentation) = (self.world(&bodies)?, self.presentation(&bodies)?);
        Ok(State { presentation, bodies, settings, world, time: 0.0, checkpoint: None })
    }

    fn world(&self, bodies: &Bodies) -> Result<World> {
        let (file, planar) = (&self.file, self.file.planar);
        let walls = file.wall.iter().map(|table| self.at(table, table.get_ref().obstacle(planar)));
        let boxes = file.solid.iter().map(|table| self.at(table, table.get_ref().obstacle(planar)));
        let (uniform_gravity, drag) = (file.physics.uniform_gravity.0, file.physics.drag.0);
        let world = World { uniform_gravity, drag, planar, obstacles: walls.chain(boxes).collect::<Result<_>>()? };
        world.validate()?;
        let mut vectors = bodies.position.iter().chain(&bodies.velocity).chain([&uniform_gravity]);
        match planar && vectors.any(|vector| vector.z != 0.0) {
            true => Err(Error::input(&self.name, "in a planar scene, every z must be 0")),
            false => Ok(world),
        }
    }

    fn settings(&self, counts: &[usize]) -> Result<Settings> {
        let physics = &self.file.physics;
        // A galaxy's equilibrium depends on the softening, so it is settled here.
        let suited = self.file.galaxy.iter().zip(counts).map(|(galaxy, &count)| galaxy.get_ref().softening(count));
        Ok(Settings {
            units: self.file.units,
            g: self.g.or(physics.g.map(|g| g.0)),
            softening: self.softening.or(physics.softening.map(|length| length.0)).or(suited.reduce(f64::min)),
            gravity: physics.gravity,
            accuracy: physics.accuracy.map_or(Settings::default().accuracy, |accuracy| accuracy.0),
            integrator: physics.integrator,
            dt: self.time(&physics.dt)?,
            collisions: physics.collisions,
            restitution: physics.restitution.map_or(1.0, |share| share.0),
        })
    }

    fn placements(&self, g: f64) -> Result<Vec<galaxy::Placement>> {
        let galaxies: Vec<_> = self.file.galaxy.iter().map(Spanned::get_ref).collect();
        match &self.file.encounter {
            Some(table) => self.at(table, table.get_ref().place(&galaxies, g)),
            None => Ok(galaxies.iter().map(|galaxy| galaxy.placement(0.0)).collect()),
        }
    }

    fn presentation(&self, bodies: &Bodies) -> Result<Presentation> {
        let file = &self.file;
        let follow = file.camera.as_ref().and_then(|camera| camera.follow.as_ref());
        let follow = follow.map(|name| self.at(name, bodies.find(name.get_ref())));
        let pilot = file.pilot.as_ref().map(|pilot| {
            let body = bodies.id[self.at(&pilot.body, bodies.find(pilot.body.get_ref()))?];
            Ok::<_, Error>(Pilot { body, thrust: pilot.thrust.0, walk: pilot.walk.0, jump: pilot.jump.0 })
        });
        Ok(Presentation {
            pilot: pilot.transpose()?,
            click_restarts: file.click_restarts,
            title: self.title().to_owned(),
            description: file.description.clone(),
            duration: self.time(&file.duration)?,
            camera: file.camera.as_ref().map(|camera| camera.complete(bodies)),
            follow: follow.transpose()?.map(|slot| bodies.id[slot]),
            trail_time: self.time(&file.trail_time)?,
        })
    }

    fn time(&self, written: &Option<Spanned<values::Duration>>) -> Result<Option<f64>> {
        let convert = |span: TimeSpan| span.in_units(self.file.units.unwrap_or_default());
        let positive = |time: &Spanned<values::Duration>| {
            self.at(time, convert(time.get_ref().0).and_then(crate::model::check::positive))
        };
        written.as_ref().map(positive).transpose()
    }

    /// Blames a failure on the line of `table`.
    fn at<T, U>(&self, table: &Spanned<T>, outcome: Flawed<U>) -> Result<U> {
        outcome.map_err(|cause| Error::input(place(&self.name, &self.text, &table.span()), cause))
    }
}

fn place(name: &str, text: &str, span: &Range<usize>) -> String {
    let line = text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1;
    format!("{name}, line {line}")
}
