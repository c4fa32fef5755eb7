mod binary;
mod dates;
mod horizons;
mod scenes;
mod tables;

use crate::{Scene, State, io};

/// Builds a scene that includes files with these names and texts, after `head`. It also gives the notes.
fn including(head: &str, files: &[(&str, &str)]) -> Result<(State, String), String> {
    let folder = tempfile::tempdir().unwrap();
    let mut scene = format!("{head}\n");
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
        scene += &format!("[[include]]\nfile = '{name}'\n");
    }
    let built = Scene::parse(&scene, folder.path().join("scene.toml").to_str().unwrap()).unwrap().build_with_notes();
    built.map(|(state, notes)| (state, notes.join("\n"))).map_err(|error| error.to_string())
}

/// Reads `bytes` as a file, and gives the message of a refusal.
fn read(bytes: impl AsRef<[u8]>) -> Result<State, String> {
    let file = tempfile::Builder::new().prefix("input").tempfile().unwrap();
    std::fs::write(&file, bytes).unwrap();
    io::read(&file).map_err(|error| error.to_string())
}

/// Copies of `whole` with a few bytes changed, or cut short.
fn damaged(whole: &[u8], copies: u64) -> impl Iterator<Item = Vec<u8>> {
    use rand::Rng;
    (0..copies).map(|seed| {
        let (mut random, mut bytes) = (crate::tests::common::random(seed), whole.to_vec());
        for _ in 0..random.random_range(1..4) {
            let (at, from) = (random.random_range(0..bytes.len()), random.random_range(0..bytes.len()));
            bytes[at] = if random.random() { random.random() } else { whole[from] };
        }
        bytes.truncate(if seed % 4 == 0 { random.random_range(0..whole.len()) } else { whole.len() });
        bytes
    })
}

/// A damaged file is refused by name, or gives bodies that a simulation can hold.
fn survives_damage(whole: &[u8], copies: u64) {
    for bytes in damaged(whole, copies) {
        match read(bytes) {
            Ok(state) => assert!(state.bodies.first_flaw().is_none() && state.bodies.id.is_sorted_by(|a, b| a < b)),
            Err(message) => assert!(message.contains("input") || message.contains("do not fit"), "{message}"),
        }
    }
}
