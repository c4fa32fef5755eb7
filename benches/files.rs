//! Times making, writing and reading a galaxy: `cargo bench --bench files -- [BODIES]`.

use holmberg::{Error, Result, Scene};
use std::time::Instant;

fn timed<T>(name: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let start = Instant::now();
    work().inspect(|_| println!("{name:<14}{:7.2} s", start.elapsed().as_secs_f64()))
}

fn main() -> Result<()> {
    let bodies = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(8_000_000);
    let folder = tempfile::tempdir().map_err(|source| Error::File { path: std::env::temp_dir(), source })?;
    let state = timed("generate", || Scene::load("spiral")?.with_bodies(bodies).build())?;
    for extension in ["hdf5", "gadget", "tipsy", "csv"] {
        let path = folder.path().join("galaxy").with_extension(extension);
        timed(&format!("write {extension}"), || holmberg::write(&path, &state))?;
        timed(&format!("read {extension}"), || holmberg::read(&path))?;
    }
    Ok(())
}
