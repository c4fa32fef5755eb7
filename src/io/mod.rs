//! Reading and writing files. `docs/formats.md` has the layouts.

mod disk;
mod formats;
mod shares;
mod text;

pub use disk::file_set::first_file;
#[cfg(command_line)]
pub use disk::file_set::{exists, remove};
#[cfg(command_line)]
pub use disk::journal::{Journal, Mark};
#[cfg(command_line)]
pub use disk::lock::Lock;
#[cfg(command_line)]
pub use disk::replace::{behind_links, hidden_name, remove_drafts};
pub use disk::replace::{check_writable, replace_file};
pub use formats::horizons_mass::planet_mass;
pub use formats::table::DatedOrbit;
#[cfg(command_line)]
pub use formats::table::protect;
#[cfg(command_line)]
pub use shares::scatter;
pub use shares::through_first;
pub use text::{decoded, read_text};

use crate::model::{Error, Result, Settings, State};
use crate::platform::{self, IS_BROWSER};
use crate::ranks::Ranks;
use formats::{gadget, hdf5, horizons, packed, snapshot, table, tipsy};
#[cfg(command_line)]
use glam::DVec4;
use std::io::{Cursor, Read};
use std::path::Path;

/// A file's kind is told from this many bytes at its start.
const SNIFFED: u64 = 1 << 16;

/// Of the format that keeps all of a state here.
#[cfg(feature = "window")]
pub const WHOLE_EXTENSION: &str = if IS_BROWSER { "holmberg" } else { "hdf5" };

fn check_hdf5(path: &Path) -> Result<()> {
    let cause = "a browser cannot read or write HDF5; `holmberg convert` turns it into a .holmberg file, and back";
    if IS_BROWSER { Err(Error::input(path.display(), cause)) } else { Ok(()) }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// What a file holds, and what its reader should be told about it.
#[derive(Debug, Default)]
pub struct Loaded {
    pub state: State,
    pub notes: Vec<String>,
    /// Of a table of orbits: one for each body but the last, which stands in for their primary.
    pub orbits: Option<Vec<DatedOrbit>>,
    /// The name of the file's axes, if they cannot be turned into a scene's.
    pub unknown_frame: Option<String>,
    /// The format could have given units or G, and this file gives neither.
    pub lacks_units: bool,
}

/// Reads a table or a snapshot of any kind, whatever its name.
pub fn read(path: impl AsRef<Path>) -> Result<State> {
    load(path.as_ref()).map(|loaded| loaded.state)
}

/// The file, and its first bytes, which have been read.
fn opened(path: &Path) -> Result<(impl Read + use<>, Vec<u8>)> {
    let (mut file, _) = platform::open(&first_file(path)).map_err(Error::file(path))?;
    let mut start = Vec::new();
    (&mut file).take(SNIFFED).read_to_end(&mut start).map_err(Error::file(path))?;
    Ok((file, start))
}

/// This rank's share of a snapshot, or `None` for a table, which one rank must read.
#[cfg(command_line)]
pub fn load_share(path: &Path, ranks: Ranks) -> Result<Option<Loaded>> {
    if !platform::is_file(&first_file(path)) {
        return Ok(None);
    }
    let start = opened(path)?.1;
    if start.starts_with(packed::SIGNATURE) || gadget::recognises(&start) || tipsy::recognises(&start) {
        return Err(Ranks::refusal(path.display(), "this format", "`holmberg convert` turns it into .hdf5"));
    }
    start.starts_with(hdf5::SIGNATURE).then(|| snapshot::read(path, ranks)).transpose()
}

/// This rank's share of one of our snapshots.
#[cfg(command_line)]
pub fn read_snapshot(path: &Path, ranks: Ranks) -> Result<State> {
    snapshot::read(path, ranks).map(|loaded| loaded.state)
}

pub fn load(path: &Path) -> Result<Loaded> {
    let (file, start) = opened(path)?;
    if start.starts_with(hdf5::SIGNATURE) {
        check_hdf5(path).and_then(|()| snapshot::read(path, Ranks::ALONE))
    } else if start.starts_with(packed::SIGNATURE) {
        packed::read(path)
    } else if gadget::recognises(&start) {
        gadget::read(path)
    } else if tipsy::recognises(&start) {
        tipsy::read(path)
    } else {
        let mut text = decoded(Cursor::new(start).chain(file));
        let mut start = Vec::new();
        (&mut text).take(SNIFFED).read_to_end(&mut start).map_err(Error::file(path))?;
        let is_horizons = horizons::recognises(&start);
        let text = Cursor::new(start).chain(text);
        if is_horizons { horizons::read(text, path) } else { table::read(text, path) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Table,
    Snapshot,
    Packed,
    Tipsy,
    Gadget,
}

impl Format {
    /// The format that an output's extension names.
    pub fn of(path: &Path) -> Result<Self> {
        let known = [
            ("csv", Self::Table),
            ("hdf5", Self::Snapshot),
            ("h5", Self::Snapshot),
            ("holmberg", Self::Packed),
            ("tipsy", Self::Tipsy),
            ("gadget", Self::Gadget),
        ];
        let format = known.into_iter().find(|(extension, _)| has_extension(path, extension));
        let cause = "the extension names the format, and must be .csv, .hdf5, .holmberg, .tipsy or .gadget";
        format.map(|(_, format)| format).ok_or_else(|| Error::input(path.display(), cause))
    }

    /// What `state` has that this format cannot hold.
    pub fn drops(self, state: &State) -> Vec<&'static str> {
        let bodies = &state.bodies;
        let settings = state.settings;
        let lossy = !matches!(self, Self::Snapshot | Self::Packed);
        let binary = matches!(self, Self::Tipsy | Self::Gadget);
        let identities = || bodies.identities.values();
        let g = settings.g.filter(|_| self == Self::Table);
        let plain = Settings { units: settings.units, g, softening: settings.softening, ..Settings::default() };
        let losses = [
            (binary, "digits beyond single precision"),
            (self == Self::Tipsy, "ids"),
            (binary && identities().any(|own| !own.name.is_empty()), "names"),
            (binary && bodies.groups.iter().any(|group| !group.name.is_empty()), "groups, but for their kinds"),
            (binary && bodies.radius.iter().any(|&radius| radius > 0.0), "radii"),
            (binary && bodies.pinned.contains(&true), "pins"),
            (binary && state.date().is_some(), "the date and the frame"),
            (self == Self::Table && state.time != 0.0, "the time"),
            (self == Self::Gadget && state.softening_range()[1] > 0.0, "the softening"),
            (lossy && settings != plain, "physical settings"),
            (lossy && (state.world.acts() || state.world.planar), "walls, boxes, drag and uniform gravity"),
            (lossy && !state.world.potentials.is_empty(), "the external potentials"),
            (lossy && identities().any(|own| own.material != Default::default()), "bodies' own drag and restitution"),
            (lossy && identities().any(|own| own.look != Default::default()), "looks"),
            (lossy && state.presentation.camera.is_some(), "the camera"),
            (lossy && state.checkpoint.is_some(), "the integrator's exact state"),
        ];
        losses.into_iter().filter_map(|(lost, name)| lost.then_some(name)).collect()
    }
}

/// Refuses an output that could not be written, so that no work is spent on it.
#[cfg(command_line)]
pub fn check_output(path: &Path) -> Result<()> {
    Format::of(path).and_then(|_| check_writable(path))
}

/// Replaces the file whole, or leaves it as it was.
pub fn write(path: impl AsRef<Path>, state: &State) -> Result<()> {
    let path = path.as_ref();
    check_writable(path)?;
    match Format::of(path)? {
        Format::Table => replace_file(path, |file| table::write_table(file, state, None)),
        Format::Snapshot => check_hdf5(path).and_then(|()| snapshot::write(path, state, None, Ranks::ALONE)),
        Format::Packed => packed::write(path, state),
        Format::Tipsy => tipsy::write(path, state),
        Format::Gadget => gadget::write(path, state),
    }
}

/// As [`write`], with each body's potential if it is known. Each rank writes a file of its share.
pub fn write_snapshot(path: &Path, state: &State, potential: Option<&[f64]>, ranks: Ranks) -> Result<()> {
    check_writable(path).and_then(|()| snapshot::write(path, state, potential, ranks))
}

/// Writes a table. `field` holds each body's acceleration and, in `w`, its potential.
#[cfg(command_line)]
pub fn write_with_field(path: &Path, state: &State, field: &[DVec4], ranks: Ranks) -> Result<()> {
    let ids = ranks.exchange(&shares::for_first(&state.bodies.id, ranks))?;
    let mut rows: Vec<(u64, DVec4)> = ids.into_iter().zip(ranks.exchange(&shares::for_first(field, ranks))?).collect();
    rows.sort_by_key(|&(id, _)| id);
    let field: Vec<DVec4> = rows.into_iter().map(|(_, field)| field).collect();
    through_first(state, path, ranks, |whole| replace_file(path, |file| table::write_table(file, whole, Some(&field))))
}
