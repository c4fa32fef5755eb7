//! `holmberg scenes`

use crate::model::Result;
use crate::scene::{Scene, built_in_names};

pub fn execute() -> Result<()> {
    for name in built_in_names() {
        let scene = Scene::load(name)?;
        super::print(format!("{name:<16}{}\n{:<16}{}", scene.title(), "", scene.description()))?;
    }
    Ok(())
}
