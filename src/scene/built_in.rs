//! The scenes in `scenes/`, embedded in the program.

use include_dir::{Dir, include_dir};

static SCENES: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenes");

pub fn built_in_names() -> Vec<&'static str> {
    let mut names: Vec<_> = SCENES.files().filter_map(|file| file.path().file_stem()?.to_str()).collect();
    names.sort_unstable();
    names
}

pub fn text(name: &str) -> Option<&'static str> {
    SCENES.get_file(format!("{name}.toml"))?.contents_utf8()
}

/// A small PNG of a scene or a game. `tools/thumbnails` draws them.
#[cfg(feature = "window")]
pub fn thumbnail(name: &str) -> Option<&'static [u8]> {
    SCENES.get_file(format!("pictures/{name}.png")).map(|file| file.contents())
}
