//! Opening and saving in a session: scenes, snapshots, and unsaved work.

use super::history::Timeline;
use super::playhead::Playhead;
use super::unsaved::Unsaved;
use crate::benchmark::smooth_bodies;
use crate::games::Challenge;
use crate::io;
use crate::model::{Camera, Collisions, Result, State, Units};
use crate::sandbox::{Session, SessionEvent};
use crate::scene::{self, Address, Scene};
use glam::DVec3;
use std::path::{Path, PathBuf};

/// A scene with a duration plays in about this many seconds.
const PLAYING_SECONDS: f64 = 45.0;
/// Scenes with at least this many generated bodies are scaled to the adapter.
const SCALED_FROM: u64 = 50_000;

/// The scene that the present state was built from.
pub type Source = Box<Scene>;

/// About how many tracers move in the time that one body of a galaxy takes.
const TRACERS_FOR_A_BODY: u64 = 8;

/// A path in `folder` that names no file yet, made from `title`.
pub fn unused_name(folder: &Path, title: &str, extension: &str) -> PathBuf {
    let words: Vec<&str> =
        title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).take(6).collect();
    let stem = Some(words.join("-").to_lowercase())
        .filter(|stem| (1..100).contains(&stem.len()))
        .unwrap_or("scene".to_owned());
    let name = |number: u32| folder.join(format!("{stem}-{number}.{extension}"));
    (1..).map(name).find(|path| crate::platform::age(path).is_none()).unwrap_or_default()
}

/// Room for planets in solar units, or for galaxies in galactic ones.
pub fn empty_scene(units: Units) -> State {
    let mut state = State::default();
    let galactic = units == Units::Galactic;
    state.settings.units = Some(units);
    state.settings.collisions = if galactic { Collisions::None } else { Collisions::Fragment };
    let shown = &mut state.presentation;
    shown.title = if galactic { "My galaxies" } else { "My solar system" }.to_owned();
    shown.camera = Some(Camera::overhead(DVec3::ZERO, if galactic { 280.0 } else { 5.0 }));
    (shown.duration, shown.trail_time) = if galactic { (Some(2.0), Some(0.5)) } else { (Some(2000.0), Some(330.0)) };
    state
}

fn usual_speed(state: &State) -> f64 {
    match state.presentation.duration {
        // A ball falls in real time.
        _ if state.units() == Units::Si && state.world.acts() => 1.0,
        Some(duration) => duration / PLAYING_SECONDS,
        None => state.crossing_time(),
    }
}

impl Session {
    /// A built-in scene's name, or a file of any kind. With no `bodies`, a large scene is scaled to the adapter.
    pub fn open(&mut self, input: &Path, bodies: Option<u64>) -> Result<()> {
        if !Scene::is_named_by(input) {
            let mut loaded = io::load(input)?;
            if loaded.state.presentation.title.is_empty() {
                loaded.state.presentation.title = input.file_name().unwrap_or_default().to_string_lossy().into_owned();
            }
            loaded.notes.extend(loaded.lacks_units.then(|| "it has no units, so G is taken to be 1".to_owned()));
            // Save never replaces another program's file, or a snapshot of a command's run.
            let is_own =
                loaded.state.checkpoint.as_ref().is_some_and(|saved| saved.field::<serde_json::Value>("run").is_err());
            self.begin(loaded.state, None)?;
            self.file = (is_own
                && !Unsaved::is_at(input, &self.folder)
                && io::Format::of(input).is_ok_and(|format| format == io::Format::Snapshot))
            .then(|| input.to_owned());
            loaded
                .notes
                .into_iter()
                .for_each(|note| (self.tell)(SessionEvent::Said(format!("{}: {note}", input.display()))));
            self.unsaved = Unsaved::opened_from(input, &self.folder);
            return Ok(());
        }
        self.open_scene(Scene::load(input)?, input.extension().is_none(), bodies)
    }

    /// What a link's query and fragment name, or else the scene `usual`.
    pub fn open_link(&mut self, link: &str, usual: &str) -> Result<()> {
        match Address::parse(link)? {
            None => self.open(usual.as_ref(), None),
            Some(Address::Shared(scene)) => self.open_scene(*scene, false, None),
            Some(Address::BuiltIn { name, bodies, seed }) => {
                let scene = seed.into_iter().fold(Scene::load(name)?, Scene::with_seed);
                self.open_scene(bodies.into_iter().fold(scene, Scene::with_bodies), bodies.is_none(), None)
            }
        }
    }

    /// Tells the window the fragment of a link to this scene: its name while it is as it was built, and else its bodies as they are.
    pub fn share(&mut self, camera: Camera, follow: Option<u64>) -> Result<()> {
        let named = self.source.as_deref().filter(|_| !self.is_edited).and_then(Address::naming);
        let fragment = named.map_or_else(|| Address::holding(&self.as_seen(camera, follow)?), Ok)?;
        (self.tell)(SessionEvent::Shared(fragment));
        Ok(())
    }

    fn as_seen(&mut self, camera: Camera, follow: Option<u64>) -> Result<State> {
        let mut state = self.simulation().resumable_state()?.clone();
        (state.presentation.camera, state.presentation.follow) = (Some(camera), follow);
        Ok(state)
    }

    fn open_scene(&mut self, mut scene: Scene, is_scaled: bool, bodies: Option<u64>) -> Result<()> {
        if scene.generated() >= SCALED_FROM && is_scaled {
            if let (None, None, Some(device)) = (bodies, self.fitted_bodies, &self.hardware.device) {
                self.fitted_bodies = Some(smooth_bodies(device)?);
            }
            let fitted = self.fitted_bodies.map(|fitted| match scene.generates_only_tracers() {
                true => (TRACERS_FOR_A_BODY * fitted).min(scene.generated().max(fitted)),
                false => fitted,
            });
            scene = scene.with_bodies(bodies.or(fitted).unwrap_or(SCALED_FROM));
        }
        let (state, notes) = scene.build_with_notes()?;
        self.begin(state, Some(Box::new(scene)))?;
        notes.into_iter().for_each(|note| (self.tell)(SessionEvent::Said(note)));
        Ok(())
    }

    /// Replaces the scene. Its unsaved work is put away first, and a failure leaves it as it is.
    pub fn begin(&mut self, mut state: State, source: Option<Source>) -> Result<()> {
        self.attempt(Self::put_away);
        state.presentation.camera = Some(state.camera());
        let speed = usual_speed(&state);
        let simulation = crate::simulation::Simulation::new(state, self.hardware.clone())?;
        self.view = crate::film::SimulationView::new(simulation, &self.gpu)?;
        (self.source, self.playhead, self.opened) = (source, Playhead::new(speed), self.opened + 1);
        (self.history, self.timeline, self.unsaved, self.challenge, self.file, self.is_edited) = Default::default();
        self.select(Vec::new());
        self.monitor.restart();
        self.pause()
    }

    pub fn begin_challenge(&mut self) -> Result<()> {
        self.begin(Challenge::scene(), None)?;
        self.challenge = Some(Challenge::new(&self.folder));
        Ok(())
    }

    /// Starts again with a new seed.
    pub fn throw_again(&mut self) -> Result<()> {
        let Some(scene) = self.source.take() else { return self.rewind(f64::NEG_INFINITY, None) };
        let seed = scene.seed().wrapping_add(1);
        let state = self.source.insert(Box::new(scene.with_seed(seed))).build()?;
        let back = self.way_back(None)?;
        self.restore(state)?;
        self.history.push(back);
        self.timeline = Timeline::default();
        Ok(())
    }

    /// The extension names the format: `.toml` for a scene, or any that [`io::write`] takes.
    pub fn save(&mut self, path: &Path, camera: Camera, follow: Option<u64>) -> Result<()> {
        let state = self.as_seen(camera, follow)?;
        let is_scene = io::has_extension(path, "toml");
        if is_scene { scene::export(path, &state) } else { io::write(path, &state) }?;
        let dropped = if is_scene { Vec::new() } else { io::Format::of(path)?.drops(&state) };
        if dropped.is_empty() {
            self.unsaved.forget(path);
            (self.file, self.stale) = (Some(path.to_owned()), true);
            self.tell_saved(path);
        } else {
            (self.tell)(SessionEvent::Said(format!("Saved {}, without: {}", path.display(), dropped.join("; "))));
        }
        Ok(())
    }

    /// Keeps edited work where the next start will find it.
    pub(in crate::sandbox) fn put_away(&mut self) -> Result<()> {
        // A game in progress is not work.
        if self.challenge.is_some() {
            self.unsaved = Unsaved::default();
        }
        self.unsaved.keep(&mut self.view.simulation, &self.folder)
    }
}
