//! Scene files, and the generators that fill them with bodies. `docs/scenes.md` has the format.

#[cfg(feature = "window")]
mod address;
mod build;
mod built_in;
mod generators;
mod included;
mod listed;
mod obstacles;
mod potential;
mod syntax;

#[cfg(feature = "window")]
pub use address::Address;
pub use built_in::built_in_names;
#[cfg(feature = "window")]
pub use built_in::thumbnail;
pub use listed::BodyKeys;
#[cfg(feature = "window")]
pub use syntax::export::export;

use crate::model::{Error, Result, Units, suggestion};
use crate::platform;
use crate::ranks::Ranks;
use generators::sampling::Sampler;
use included::dating::Watcher;
use std::io::Read;
use std::path::{Path, PathBuf};
use syntax::document::Document;
use syntax::file::SceneFile;
use syntax::values;
use toml::Spanned;

/// A description of a system, from which a [`crate::State`] is built.
#[derive(Clone, Debug)]
pub struct Scene {
    file: SceneFile,
    document: Document,
    /// The scene files that led to this one, its own last.
    within: Vec<PathBuf>,
    bodies: Option<u64>,
    g: Option<f64>,
    softening: Option<f64>,
    ranks: Ranks,
    watcher: Watcher,
}

/// The broad kind of a scene, for sorting a gallery.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg(feature = "window")]
pub enum Theme {
    Galaxies,
    Planets,
    Balls,
    Games,
}

/// What generators need to know of the scene.
struct Setting {
    g: f64,
    /// The length that overrides all others, and the one for bodies that have none written.
    forced_softening: Option<f64>,
    usual_softening: Option<f64>,
    /// Whether bodies that have a radius collide.
    collisions: bool,
    planar: bool,
    units: Units,
    sampler: Sampler,
    /// What the user should be told.
    notes: Vec<String>,
}

impl Setting {
    /// The length for bodies that have `written`, and whose density calls for `suited`.
    fn softening(&self, written: Option<values::NotNegative>, suited: f64) -> f64 {
        let suited = if self.g > 0.0 { suited } else { 0.0 };
        self.forced_softening.or(written.map(|length| length.0)).or(self.usual_softening).unwrap_or(suited)
    }
}

type Flawed<T> = std::result::Result<T, String>;

impl Scene {
    /// Whether `input` is for [`Self::load`], and not for [`crate::io::read`].
    pub(crate) fn is_named_by(input: &Path) -> bool {
        crate::io::has_extension(input, "toml")
            || (input.extension().is_none() && !platform::is_file(input) && input.components().count() < 2)
            || (platform::is_file(input) && holds_scene(input))
    }

    /// A built-in scene by name, or a TOML file.
    pub fn load(name: impl AsRef<Path>) -> Result<Self> {
        let path = name.as_ref();
        let name = path.display().to_string();
        if let Some(text) = built_in::text(&name) {
            return Self::parse(text, &name);
        }
        if path.extension().is_none() && platform::age(path).is_none() {
            let hint = suggestion("scene", &name, built_in_names());
            return Err(Error::input(name, format!("there is no such file or scene; {hint}")));
        }
        Self::parse(&crate::io::read_text(path)?, &name)
    }

    /// Reads a scene's TOML. Messages call it `name`.
    pub fn parse(text: &str, name: &str) -> Result<Self> {
        let document = Document { name: name.to_owned(), text: text.to_owned(), overrides: Vec::new() };
        Self {
            file: SceneFile::default(),
            document,
            within: vec![name.into()],
            bodies: None,
            g: None,
            softening: None,
            ranks: Ranks::ALONE,
            watcher: Watcher::default(),
        }
        .checked()
    }

    /// Overrides a key such as `plummer.0.mass` or `body.Earth.radius` with a value in TOML. Follow with [`Self::checked`].
    #[cfg(command_line)]
    pub(crate) fn with_key(mut self, key: &str, value: &str) -> Self {
        self.document.overrides.push((key.to_owned(), value.to_owned()));
        self
    }

    /// Each rank then builds its share of the same bodies.
    #[cfg(command_line)]
    pub(crate) fn among(self, ranks: Ranks) -> Self {
        Self { ranks, ..self }
    }

    /// `watch` hears what share of the way the included bodies have come, from their dates to the scene's.
    #[cfg(command_line)]
    pub(crate) fn watched(self, watch: impl Fn(f64) + Send + Sync + 'static) -> Self {
        Self { watcher: Watcher::new(watch), ..self }
    }

    /// Reads the keys. Until the scene's units are known, any physical ones serve for the amounts that carry one.
    pub(crate) fn checked(self) -> Result<Self> {
        Ok(Self { file: self.document.read(Units::Si)?, ..self })
    }

    /// Its own title, or else its name.
    pub fn title(&self) -> &str {
        self.file.title.as_deref().unwrap_or(&self.document.name)
    }

    /// May be empty.
    pub fn description(&self) -> &str {
        &self.file.description
    }

    #[cfg(feature = "window")]
    pub(crate) fn theme(&self) -> Theme {
        match &self.file {
            file if file.pilot.is_some() => Theme::Games,
            file if !file.wall.is_empty() => Theme::Balls,
            file if (!file.body.is_empty() || !file.include.is_empty()) && file.potential.is_empty() => Theme::Planets,
            _ => Theme::Galaxies,
        }
    }

    /// Those that it names, if any.
    pub fn units(&self) -> Option<Units> {
        self.file.units
    }

    /// Scales the generated populations to `bodies` in all.
    pub fn with_bodies(mut self, bodies: u64) -> Self {
        self.bodies = Some(bodies);
        self
    }

    /// Of its generated populations.
    pub fn seed(&self) -> u64 {
        self.file.seed
    }

    /// Draws other bodies from the same populations.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.file.seed = seed;
        self
    }

    /// Physics that the generators must know to reach equilibrium. `units` only labels a scene
    /// that has none.
    pub(crate) fn with_physics(mut self, units: Option<Units>, g: Option<f64>, softening: Option<f64>) -> Self {
        self.file.units = self.file.units.or(units);
        (self.g, self.softening) = (g, softening);
        self
    }

    /// The bodies in each generated population as written, in the order of their ids.
    fn populations(&self) -> Vec<u64> {
        let file = &self.file;
        let galaxies = file.galaxy.iter().map(|table| table.get_ref().bodies.0);
        let spheres = file.plummer.iter().map(|table| table.get_ref().bodies.0);
        let kings = file.king.iter().map(|table| table.get_ref().bodies.0);
        let clouds = file.cloud.iter().map(|table| table.get_ref().bodies.0);
        let rings = file.ring.iter().map(|table| table.get_ref().bodies.0);
        let scatters = file.scatter.iter().map(|table| table.get_ref().bodies.0);
        galaxies.chain(spheres).chain(kings).chain(clouds).chain(rings).chain(scatters).collect()
    }

    /// How many bodies the generators make.
    pub(crate) fn generated(&self) -> u64 {
        let written = self.populations().iter().sum();
        self.bodies.filter(|_| written > 0).unwrap_or(written)
    }

    #[cfg(feature = "window")]
    pub(crate) fn generates_only_tracers(&self) -> bool {
        self.file.ring.iter().filter(|ring| ring.get_ref().mass.0 == 0.0).count() == self.populations().len()
    }

    /// Blames a failure on the line of `table`.
    fn at<T, U>(&self, table: &Spanned<T>, outcome: Flawed<U>) -> Result<U> {
        outcome.map_err(|cause| Error::input(self.document.place(&table.span()), cause))
    }
}

/// Whether a file has a line that starts a list of bodies in TOML, as no table does.
fn holds_scene(path: &Path) -> bool {
    const LISTS: [&str; 8] = ["body", "include", "galaxy", "plummer", "king", "cloud", "ring", "scatter"];
    let mut start = Vec::new();
    platform::open(path).and_then(|(file, _)| crate::io::decoded(file).take(1 << 16).read_to_end(&mut start)).ok();
    let starts_list = |line: String| {
        LISTS.iter().any(|list| line.starts_with(&format!("[[{list}]]")) || line.starts_with(&format!("{list}=[")))
    };
    !start.contains(&0)
        && String::from_utf8_lossy(&start).lines().map(|line| line.replace([' ', '\t'], "")).any(starts_list)
}
