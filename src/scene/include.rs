//! `[[include]]`: the bodies of another scene, a table, a snapshot or a JPL Horizons table.

use super::values::{Direction, Vector};
use super::{Flawed, Scene};
use crate::io::{self, Ephemeris, Loaded, Plane};
use crate::model::{Backend, Bodies, FEW, State, Units};
use crate::simulation::Simulation;
use glam::{DQuat, DVec3};
use serde::Deserialize;
use std::path::{Path, PathBuf};

/// Of the ecliptic at J2000, in degrees (IAU 1976).
const OBLIQUITY: f64 = 84_381.448 / 3600.0;
const MOST_YEARS_APART: f64 = 1000.0;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Include {
    file: PathBuf,
    #[serde(default)]
    position: Vector,
    #[serde(default)]
    velocity: Vector,
    /// Where the file's z axis points.
    spin: Option<Direction>,
}

/// The date and axes of a scene of the solar system.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dating {
    pub epoch: Option<f64>,
    pub plane: Option<Plane>,
}

impl Scene {
    /// The files that it includes, and those that they do.
    pub(crate) fn included_files(&self) -> Vec<PathBuf> {
        let direct = |scene: &Self| -> Vec<PathBuf> {
            let folder = Path::new(&scene.name).parent().unwrap_or(Path::new(""));
            scene.file.include.iter().map(|table| folder.join(&table.get_ref().file)).collect()
        };
        let scenes = direct(self)
            .into_iter()
            .filter(|path| io::has_extension(path, "toml"))
            .filter_map(|path| Self::load(path).ok());
        scenes.flat_map(|scene| direct(&scene)).chain(direct(self)).collect()
    }
}

impl Include {
    /// `within` lists the scene files that led here, the including one last.
    pub(super) fn load(&self, within: &[PathBuf]) -> Flawed<(Loaded, Dating)> {
        let built_in = self.file.to_str().is_some_and(|name| super::built_in_names().contains(&name));
        let folder = within.last().and_then(|path| path.parent()).filter(|_| !built_in).unwrap_or(Path::new(""));
        let path = folder.join(&self.file);
        if !built_in && !io::has_extension(&path, "toml") {
            return io::load(&path).map(|loaded| (loaded, Dating::default())).map_err(|cause| cause.to_string());
        }
        if within.len() > 1 {
            return Err("a scene that is included cannot include other scenes".to_owned());
        }
        let mut scene = Scene::load(&path).map_err(|cause| cause.to_string())?;
        scene.within = [within, &[path]].concat();
        let state = scene.build().map_err(|cause| cause.to_string())?;
        Ok((Loaded { state, ..Loaded::default() }, scene.dating()))
    }

    pub(super) fn add_to(&self, bodies: &mut Bodies, mut included: Bodies) {
        let turn = DQuat::from_rotation_arc(DVec3::Z, self.spin.map_or(DVec3::Z, |spin| spin.0));
        for slot in 0..included.len() {
            included.position[slot] = self.position.0 + turn * included.position[slot];
            included.velocity[slot] =
                self.velocity.0 * f64::from(!included.pinned[slot]) + turn * included.velocity[slot];
        }
        bodies.append(&included);
    }
}

/// Takes a body from its ephemeris's axes, centre and date to those of the scene that has `others`.
pub fn arrive(body: &mut Bodies, from: &Ephemeris, others: &Bodies, units: Units, to: Dating) -> Flawed<()> {
    let (Some(epoch), Some(plane), Some(scale)) = (to.epoch, to.plane, units.in_si()) else {
        return Err(
            "to take a Horizons table, a scene needs units, an epoch and a frame, as solar-system has".to_owned()
        );
    };
    let turn = DQuat::from_rotation_x(match (from.plane.clone(), plane) {
        (Err(name), _) => {
            return Err(format!("the table's frame, {name:?}, is neither the ICRF nor the ecliptic of J2000"));
        }
        (Ok(Plane::Icrf), Plane::Ecliptic) => -OBLIQUITY.to_radians(),
        (Ok(Plane::Ecliptic), Plane::Icrf) => OBLIQUITY.to_radians(),
        _ => 0.0,
    });
    if (from.epoch - epoch).abs() > 365.25 * MOST_YEARS_APART {
        return Err(format!("the table's date is over {MOST_YEARS_APART} years from the scene's"));
    }
    let span = (from.epoch - epoch) * 86_400.0 / scale.time;
    let massive = (0..others.len()).filter(|&slot| others.mass[slot] > 0.0 || !others.name(slot).is_empty());
    let system: Bodies = massive.take(FEW).map(|slot| others.body(slot)).collect();
    let mut system = evolved(system, units, span)?;
    let (origin, motion) = match from.centre.strip_suffix(" Barycenter").unwrap_or(&from.centre) {
        "Solar System" => {
            let momentum: DVec3 =
                system.velocity.iter().zip(&system.mass).map(|(velocity, mass)| velocity * *mass).sum();
            (system.centre_of_mass(), momentum / system.total_mass())
        }
        name => {
            let slot =
                system.find(name).map_err(|cause| format!("the table is centred on {}, and {cause}", from.centre))?;
            (system.position[slot], system.velocity[slot])
        }
    };
    // As a tracer, it leaves the others to retrace their paths.
    system.push(
        crate::model::Body::new(0.0).at(origin + turn * body.position[0]).moving(motion + turn * body.velocity[0]),
    );
    let system = evolved(system, units, -span)?;
    (body.position[0], body.velocity[0]) = (system.position[system.len() - 1], system.velocity[system.len() - 1]);
    Ok(())
}

/// `span` may be negative.
fn evolved(mut bodies: Bodies, units: Units, span: f64) -> Flawed<Bodies> {
    let face = |bodies: &mut Bodies| bodies.velocity.iter_mut().for_each(|velocity| *velocity *= span.signum());
    face(&mut bodies);
    let mut state = State::new(bodies);
    (state.settings.units, state.settings.softening) = (Some(units), Some(0.0));
    state.settings.integrator = Some(crate::model::Integrator::Radau);
    let run = || {
        let mut simulation = Simulation::new(state, Backend::Cpu)?;
        simulation.run_until(span.abs())?;
        simulation.state().map(|state| state.bodies.clone())
    };
    let mut bodies = run().map_err(|cause| format!("on the way between the two dates, the run {cause}"))?;
    face(&mut bodies);
    Ok(bodies)
}
