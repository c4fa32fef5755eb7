//! A whole state in one plain file, for the browser, which has no HDF5: a signature, a line of JSON, and then the columns.

use super::foreign;
use super::snapshot::Description;
use crate::io::{Loaded, replace_file};
use crate::model::{Bodies, Error, Result, State, check_memory};
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;

pub const SIGNATURE: &[u8] = b"\x89Holmberg ";
const VERSION: &[u8] = b"1\n";
/// Of all the columns together.
const BYTES_EACH: u64 = 85;

pub fn write(path: &Path, state: &State) -> Result<()> {
    replace_file(path, |file| encode(file, state))
}

pub fn encode(file: &mut dyn Write, state: &State) -> std::io::Result<()> {
    let bodies = &state.bodies;
    let description = serde_json::to_vec(&Description::of(state))?;
    let columns = [
        &bodies.mass,
        cast_slice(&bodies.position),
        cast_slice(&bodies.velocity),
        &bodies.radius[..],
        &bodies.softening,
    ];
    let head = [SIGNATURE, VERSION, &description, b"\n", cast_slice(&bodies.id)];
    let mut parts =
        head.into_iter().chain(columns.map(cast_slice)).chain([cast_slice(&bodies.group), cast_slice(&bodies.pinned)]);
    parts.try_for_each(|part| file.write_all(part))
}

pub fn read(path: &Path) -> Result<Loaded> {
    let (file, length) = crate::platform::open(path).map_err(Error::file(path))?;
    decode(file, length, path).map(|state| Loaded { state, ..Loaded::default() })
}

pub fn decode(file: impl Read, length: u64, path: &Path) -> Result<State> {
    fn column<T: Pod>(file: &mut impl Read, count: usize) -> std::io::Result<Vec<T>> {
        let mut values = vec![T::zeroed(); count];
        file.read_exact(cast_slice_mut(&mut values)).map(|()| values)
    }
    let refuse =
        |cause: &dyn std::fmt::Display| Error::input(path.display(), format!("it is cut off or damaged: {cause}"));
    let mut file = BufReader::new(file);
    let mut head = [Vec::new(), Vec::new()];
    head.iter_mut().try_for_each(|line| file.read_until(b'\n', line).map(drop)).map_err(Error::file(path))?;
    if head[0] != [SIGNATURE, VERSION].concat() {
        return Err(Error::input(path.display(), "it is from a newer Holmberg, or damaged"));
    }
    let described: Description = serde_json::from_slice(&head[1]).map_err(|cause| refuse(&cause))?;
    let left = length.saturating_sub((head[0].len() + head[1].len()) as u64);
    if left != described.count.saturating_mul(BYTES_EACH) {
        return Err(refuse(&"its length does not match its count of bodies"));
    }
    check_memory(described.count, Bodies::BYTES_EACH, 0)?;
    let file = &mut file;
    let count = described.count as usize;
    let mut bodies = Bodies::default();
    let mut fill = || -> std::io::Result<Vec<u8>> {
        (bodies.id, bodies.mass) = (column(file, count)?, column(file, count)?);
        (bodies.position, bodies.velocity) = (column(file, count)?, column(file, count)?);
        (bodies.radius, bodies.softening, bodies.group) =
            (column(file, count)?, column(file, count)?, column(file, count)?);
        column(file, count)
    };
    let pinned = fill().map_err(Error::file(path))?;
    let state = described.state(bodies, &pinned).map_err(|cause| refuse(&cause))?;
    foreign::finish(state, path).map(|loaded| loaded.state)
}
