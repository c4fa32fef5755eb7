//! `[[include]]`: the bodies of another scene, a table, a snapshot or a JPL Horizons table.

use super::dating::Dating;
use super::values::{Direction, Vector};
use super::{Flawed, Scene};
use crate::io::{self, Loaded};
use crate::model::Bodies;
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
    /// `within` lists the scene files that led here, the including one last.
    pub(super) fn load(&self, within: &[PathBuf]) -> Flawed<(Loaded, Dating)> {
        let built_in = self.file.to_str().is_some_and(|name| super::built_in_names().contains(&name));
        let folder = within.last().and_then(|path| path.parent()).filter(|_| !built_in).unwrap_or(Path::new(""));
        let path = folder.join(&self.file);
        if !built_in && !Scene::is_named_by(&path) {
            let loaded = io::load(&path).map_err(|cause| cause.to_string())?;
            let dating = loaded.origin.as_ref().map(Dating::of).unwrap_or_default();
            return Ok((loaded, dating));
        }
        if within.len() > 1 {
            return Err("a scene that is included cannot include other scenes".to_owned());
        }
        let mut scene = Scene::load(&path).map_err(|cause| cause.to_string())?;
        scene.within = [within, &[path]].concat();
        scene.build_dated().map_err(|cause| cause.to_string())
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
