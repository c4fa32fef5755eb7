//! Turns a scene's tables into a state.

use super::generators::galaxy;
use super::generators::sampling::{self, Sampler};
use super::included::arrivals::{self, Arrival};
use super::included::dating::{Dating, Gravitation};
use super::syntax::file::SceneFile;
use super::syntax::values;
use super::{Flawed, Scene, Setting};
use crate::io::Loaded;
use crate::model::{
    Bodies, Choice, Collisions, Error, Measure, Pilot, Potential, Presentation, Quantity, Result, Settings, State,
    Units, World, check_memory, show_date,
};
use crate::simulation::settle_softening;
use toml::Spanned;

/// An included file, in the scene's units.
struct Included {
    loaded: Loaded,
    their_units: Option<Units>,
    /// Its bodies are yet to be brought to the scene's date, among the others.
    are_arrivals: bool,
}

impl Scene {
    /// Generates the bodies. The same scene always gives the same ones.
    pub fn build(&self) -> Result<State> {
        self.build_with_notes().map(|(state, _)| state)
    }

    /// With what the user should be told.
    pub(crate) fn build_with_notes(&self) -> Result<(State, Vec<String>)> {
        let tables = &self.file.include;
        let mut units = self.file.units;
        let mut dating = self.dating();
        let mut files = Vec::new();
        let mut notes = Vec::new();
        for table in tables {
            let (mut loaded, is_scene) = self.at(table, table.get_ref().load(self))?;
            loaded.state.settings.units.take_if(|units| *units == Units::Nbody);
            let theirs = Dating::of(&loaded.state);
            if let Some(date) = theirs.date.filter(|_| dating.date.is_none() && !is_scene) {
                loaded.notes.push(format!("the scene starts on its date, {}", show_date(date)));
            }
            // What the scene leaves unsaid comes from the first file that says it.
            units = units.or(loaded.state.settings.units);
            dating = Dating { date: dating.date.or(theirs.date), frame: dating.frame.or(theirs.frame) };
            files.push((loaded, is_scene));
        }
        let epoch = dating.date.map(values::Date);
        let frame = dating.frame;
        let seed = self.file.seed;
        let file = SceneFile { units, epoch, frame, seed, ..self.document.read(units.unwrap_or_default())? };
        let mut scene = Self { file, ..self.clone() };
        let mut included = Vec::new();
        for (table, (loaded, is_scene)) in tables.iter().zip(files) {
            let own = self.at(table, scene.adopt(loaded, is_scene))?;
            notes.extend(own.loaded.notes.iter().map(|note| format!("{}: {note}", table.get_ref().file.display())));
            included.push(own);
        }
        let own_g = self.file.physics.g.map(|g| g.0);
        scene.g = self.g.or(own_g).or(included.iter().find_map(|file| file.loaded.state.settings.g));
        let (state, own_notes) = scene.assemble(included)?;
        Ok((state, [notes, own_notes].concat()))
    }

    fn dating(&self) -> Dating {
        Dating { date: self.file.epoch.map(|epoch| epoch.0), frame: self.file.frame }
    }

    /// Converts a file to the scene's units and, if it is a system of its own, to the scene's date and axes.
    fn adopt(&self, mut loaded: Loaded, is_scene: bool) -> Flawed<Included> {
        let units = self.file.units.unwrap_or_default();
        let dating = self.dating();
        let their_units = loaded.state.settings.units;
        let theirs = Dating::of(&loaded.state);
        loaded.state.set_units(units).map_err(|_| "the file has physical units, and the scene has nbody units")?;
        if their_units.is_none() && units != Units::Nbody {
            loaded.notes.push(format!("it has no units, and is taken to be in the scene's, {}", units.word()));
        }
        if let Some(date) = dating.date.filter(|_| loaded.orbits.is_some() && theirs.date.is_some()) {
            loaded.notes.push(format!("each row is brought from its own date to {}", show_date(date)));
        } else if !is_scene || theirs.date.is_some() {
            loaded.notes.extend(dating.notes_on(theirs));
        }
        let own_potentials = self.potentials().unwrap_or_default();
        if !loaded.state.world.potentials.iter().all(|theirs| own_potentials.contains(theirs)) {
            let lost = "its external potentials are not included; add them to this scene as [[potential]]";
            loaded.notes.push(lost.to_owned());
        }
        let are_arrivals = arrivals::are_arrivals(&loaded, is_scene, dating);
        if !are_arrivals {
            dating.bring(&mut loaded.state, &self.watcher)?;
        }
        Ok(Included { loaded, their_units, are_arrivals })
    }

    /// Included systems come first, so that listed bodies can orbit them. Arrivals need both.
    fn given_bodies(&self, mut included: Vec<Included>, setting: &mut Setting, settings: Settings) -> Result<Bodies> {
        let tables = &self.file.include;
        let mut bodies = Bodies::default();
        let mut arrivals = Vec::new();
        for (index, Included { loaded, their_units, are_arrivals }) in included.iter_mut().enumerate() {
            let state = &mut loaded.state;
            let without_own = setting.usual_softening.filter(|_| !state.bodies.are_softened());
            match setting.forced_softening.or(state.settings.softening).or(without_own) {
                Some(length) => state.bodies.softening.fill(length),
                None => drop(settle_softening(state)),
            }
            if *are_arrivals {
                arrivals
                    .extend(self.at(&tables[index], arrivals::arrivals(index, loaded, *their_units, self.dating()))?);
            } else {
                tables[index].get_ref().add_to(&mut bodies, std::mem::take(&mut state.bodies));
            }
        }
        for table in &self.file.body {
            self.at(table, table.get_ref().add_to(&mut bodies, setting))?;
        }
        let gravity = Gravitation { settings, potentials: &self.potentials()? };
        let outcome = arrivals::arrive(&mut arrivals, &mut bodies, gravity, &self.watcher);
        setting.notes.extend(outcome.or_else(|(index, cause)| self.at(&tables[index], Err(cause)))?);
        for Arrival { file, slot, body, .. } in arrivals {
            included[file].loaded.state.bodies.replace(slot, body);
        }
        for (table, Included { loaded: Loaded { state, orbits, .. }, .. }) in tables.iter().zip(included) {
            let own = orbits.map_or(state.bodies.len(), |orbits| orbits.len());
            table.get_ref().add_to(&mut bodies, state.bodies.select(&Vec::from_iter(0..own)));
        }
        Ok(bodies)
    }

    fn assemble(&self, included: Vec<Included>) -> Result<(State, Vec<String>)> {
        let file = &self.file;
        check_memory(self.generated() / self.ranks.count as u64, Bodies::BYTES_EACH, 0)?;
        let weights: Vec<f64> = self.populations().iter().map(|&count| count as f64).collect();
        let counts = sampling::apportion(self.generated() as usize, &weights)
            .map_err(|cause| Error::input("`bodies`", cause))?;
        let mut settings = self.settings()?;
        let mut setting = Setting {
            g: settings.gravitational_constant(),
            forced_softening: self.softening,
            usual_softening: file.physics.softening.map(|length| length.0),
            collisions: settings.collisions != Collisions::None,
            planar: file.planar,
            units: file.units.unwrap_or_default(),
            sampler: Sampler::new(file.seed, self.ranks),
            notes: Vec::new(),
        };

        let mut bodies = self.given_bodies(included, &mut setting, settings)?;
        bodies.reserve((self.generated() as usize).div_ceil(self.ranks.count));
        let mut counts = counts.into_iter();
        let mut count = || counts.next().unwrap_or_default();
        for (table, placement) in file.galaxy.iter().zip(self.placements(setting.g)?) {
            self.at(table, table.get_ref().add_to(&mut bodies, count(), placement, &mut setting))?;
        }
        for table in &file.plummer {
            self.at(table, table.get_ref().add_to(&mut bodies, count(), &mut setting))?;
        }
        for table in &file.king {
            self.at(table, table.get_ref().add_to(&mut bodies, count(), &mut setting))?;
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
        if self.ranks.all(bodies.is_empty())? {
            return Err(Error::input(&self.document.name, "the scene has no bodies; add a [[body]] or a [[plummer]]"));
        }
        if bodies.count_where(|slot| !(bodies.position[slot].is_finite() && bodies.velocity[slot].is_finite())) > 0 {
            return Err(Error::input(&self.document.name, "its masses and sizes are too far apart to compute with"));
        }
        let world = self.world(&bodies)?;
        let presentation = self.presentation(&bodies)?;
        // A length that all bodies have from the scene also applies to any that are added later.
        let common = self.softening.or(setting.usual_softening);
        let is_common = self.ranks.all(bodies.softening.iter().all(|&own| Some(own) == common))?;
        settings.softening = common.filter(|_| is_common);
        setting.sampler.keep_own(&mut bodies);
        let state = State { presentation, bodies, settings, world, softening_is_settled: true, ..State::default() };
        Ok((state, setting.notes))
    }

    fn potentials(&self) -> Result<Vec<Potential>> {
        let units = self.file.units.unwrap_or_default();
        let tables = self.file.potential.iter().map(|table| self.at(table, table.get_ref().potentials(units)));
        Ok(tables.collect::<Result<Vec<_>>>()?.concat())
    }

    fn world(&self, bodies: &Bodies) -> Result<World> {
        let file = &self.file;
        let planar = self.file.planar;
        let walls = file.wall.iter().map(|table| self.at(table, table.get_ref().obstacle(planar)));
        let boxes = file.solid.iter().map(|table| self.at(table, table.get_ref().obstacle(planar)));
        let uniform_gravity = file.physics.uniform_gravity.0;
        let drag = file.physics.drag.0;
        let potentials = self.potentials()?;
        let world =
            World { potentials, uniform_gravity, drag, planar, obstacles: walls.chain(boxes).collect::<Result<_>>()? };
        world.validate()?;
        let mut vectors = bodies.position.iter().chain(&bodies.velocity).chain([&uniform_gravity]);
        let is_flat =
            vectors.all(|vector| vector.z == 0.0) && world.potentials.iter().all(|each| each.position.z == 0.0);
        match planar && !is_flat {
            true => Err(Error::input(&self.document.name, "in a planar scene, every z must be 0")),
            false => Ok(world),
        }
    }

    fn settings(&self) -> Result<Settings> {
        let physics = &self.file.physics;
        let mut settings = Settings {
            units: self.file.units,
            g: self.g.or(physics.g.map(|g| g.0)),
            gravity: physics.gravity,
            accuracy: physics.accuracy.map_or(Settings::default().accuracy, |accuracy| accuracy.0),
            integrator: physics.integrator,
            collisions: physics.collisions,
            fragments: physics.fragments.unwrap_or(Settings::default().fragments),
            relativity: physics.relativity,
            restitution: physics.restitution.map_or(1.0, |share| share.0),
            ..Settings::default()
        };
        physics.dt.iter().try_for_each(|step| self.at(step, step.get_ref().0.apply(&mut settings)))?;
        Ok(settings)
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
            let id = |name: &Spanned<String>| self.at(name, bodies.find(name.get_ref())).map(|slot| bodies.id[slot]);
            let body = id(&pilot.body)?;
            let goal = pilot.goal.as_ref().map(id).transpose()?;
            Ok::<_, Error>(Pilot {
                body,
                goal,
                reach: pilot.reach.0,
                thrust: pilot.thrust.0,
                walk: pilot.walk.0,
                jump: pilot.jump.0,
            })
        });
        Ok(Presentation {
            pilot: pilot.transpose()?,
            epoch: file.epoch.map(|epoch| epoch.0),
            frame: file.frame,
            measured_from: None,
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
        let convert = |span: Measure| span.in_units(Quantity::Time, self.file.units.unwrap_or_default());
        let positive = |time: &Spanned<values::Duration>| {
            self.at(time, convert(time.get_ref().0).and_then(crate::model::check::positive))
        };
        written.as_ref().map(positive).transpose()
    }
}
