//! `[[include]]`: the bodies of another scene, a table, a snapshot or a JPL Horizons table.

use crate::io::{self, Loaded};
use crate::model::Bodies;
use crate::scene::syntax::values::{Direction, Vector};
use crate::scene::{Flawed, Scene};
use glam::{DQuat, DVec3};
use serde::Deserialize;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Include {
    pub file: PathBuf,
    #[serde(default)]
    position: Vector,
    #[serde(default)]
    velocity: Vector,
    /// Where the file's z axis points.
    spin: Option<Direction>,
}

impl Scene {
    /// The files that it includes, and those that they do.
    #[cfg(command_line)]
    pub(crate) fn included_files(&self) -> Vec<PathBuf> {
        let direct = |scene: &Self| -> Vec<PathBuf> {
            let folder = Path::new(&scene.document.name).parent().unwrap_or(Path::new(""));
            scene.file.include.iter().map(|table| folder.join(&table.get_ref().file)).collect()
        };
        let scenes =
            direct(self).into_iter().filter(|path| Self::is_named_by(path)).filter_map(|path| Self::load(path).ok());
        scenes.flat_map(|scene| direct(&scene)).chain(direct(self)).collect()
    }
}

impl Include {
    /// What the file holds, and whether it is a scene.
    pub(in crate::scene) fn load(&self, including: &Scene) -> Flawed<(Loaded, bool)> {
        let within = &including.within;
        let built_in = self.file.to_str().is_some_and(|name| crate::scene::built_in_names().contains(&name));
        let folder = within.last().and_then(|path| path.parent()).filter(|_| !built_in).unwrap_or(Path::new(""));
        let path = folder.join(&self.file);
        if !built_in && !Scene::is_named_by(&path) {
            return Ok((io::load(&path).map_err(|cause| cause.to_string())?, false));
        }
        if within.len() > 1 {
            return Err("a scene that is included cannot include other scenes".to_owned());
        }
        let mut scene = Scene::load(&path).map_err(|cause| cause.to_string())?;
        scene.within = [&within[..], &[path]].concat();
        scene.watcher = including.watcher.clone();
        let (state, notes) = scene.build_with_notes().map_err(|cause| cause.to_string())?;
        Ok((Loaded { state, notes, ..Loaded::default() }, true))
    }

    pub(in crate::scene) fn add_to(&self, bodies: &mut Bodies, mut included: Bodies) {
        let turn = DQuat::from_rotation_arc(DVec3::Z, self.spin.map_or(DVec3::Z, |spin| spin.0));
        for slot in 0..included.len() {
            included.position[slot] = self.position.0 + turn * included.position[slot];
            included.velocity[slot] =
                self.velocity.0 * f64::from(!included.pinned[slot]) + turn * included.velocity[slot];
        }
        bodies.append(&included);
    }
}
