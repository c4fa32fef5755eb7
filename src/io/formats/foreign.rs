//! What other codes' files have in common: particle types, units of their own, and sets of files.

use crate::io::Loaded;
use crate::model::parallel::{first_where, tabulate};
use crate::model::{Bodies, Error, Group, Result, Scale, Skin, State, Units, check_memory};
use std::path::{Path, PathBuf};

/// GADGET's particle types.
const TYPES: [&str; 6] = ["gas", "halo", "disc", "bulge", "stars", "boundary"];

pub const COSMOLOGICAL: &str =
    "this is a cosmological run, with a redshift and comoving coordinates, which cannot be continued here";

pub fn group_of_type(kind: usize) -> Group {
    TYPES.get(kind).map_or_else(|| Group::named(&format!("type {kind}")), |name| Group::named(name))
}

pub const BLACK_HOLES: usize = 5;

/// Each body's type: the one that it was read with, or that suits it. Gas has lost its pressure, so it is not written as gas.
pub fn types(bodies: &Bodies) -> Vec<u8> {
    let of_group = |group: &Group| match TYPES.iter().position(|&name| name == group.name) {
        Some(kind @ 1..) => kind,
        _ if group.name == "black_hole" => BLACK_HOLES,
        _ if group.dark => 1,
        _ => 4,
    };
    let by_group: Vec<usize> = bodies.groups.iter().map(of_group).collect();
    let mut types = tabulate(bodies.len(), |slot| by_group[bodies.group[slot] as usize] as u8);
    let holes = bodies.identities.iter().filter(|(_, identity)| identity.look.skin == Some(Skin::BlackHole));
    holes.filter_map(|(&id, _)| bodies.slot(id)).for_each(|slot| types[slot] = BLACK_HOLES as u8);
    types
}

pub const ASSUMED_UNITS: &str = "it names no units, so GADGET's usual ones are taken: kpc, 1e10 Suns and km/s";

/// Whether a header is of an expanding universe, whose `time` is the scale factor. That is never zero.
pub fn looks_cosmological(matter_density: f64, box_size: f64, time: f64, redshift: f64) -> bool {
    let is_scale_factor = (time * (1.0 + redshift) - 1.0).abs() < 1e-3;
    (redshift > 0.0 && time != 0.0)
        || (is_scale_factor && (redshift != 0.0 || (matter_density > 0.0 && box_size > 0.0)))
}

/// For a header that passes as not cosmological, and has a redshift all the same.
pub fn note_on_redshift(redshift: f64) -> Option<String> {
    (redshift > 0.0)
        .then(|| format!("its redshift of {redshift} is passed over, and its lengths are taken as physical"))
}

/// What a state's units are in SI. N-body units become 1 kpc and 1e10 solar masses, with the time that keeps their G.
pub fn scale_of(state: &State) -> Scale {
    let galactic = Units::Galactic.scale();
    let g = state.settings.g.filter(|&g| g > 0.0).unwrap_or(1.0);
    state.units().in_si().unwrap_or(Scale { time: galactic.time * (g / Units::Galactic.g()).sqrt(), ..galactic })
}

/// Converts a state from a file's units, given in SI, to the nearest of ours.
pub fn adopt_units(state: &mut State, theirs: Scale, path: &Path) -> Result<()> {
    if ![theirs.length, theirs.mass, theirs.time].iter().all(|unit| unit.is_normal() && *unit > 0.0) {
        return Err(Error::input(path.display(), "its units must be positive numbers"));
    }
    let units = Units::near_length(theirs.length);
    // Codes differ in the fourth digit of the Sun's mass.
    let snapped = |factor: f64| if (factor - 1.0).abs() < 1e-3 { 1.0 } else { factor };
    let ours = units.scale();
    state.rescale(
        snapped(theirs.length / ours.length),
        snapped(theirs.mass / ours.mass),
        snapped(theirs.time / ours.time),
    );
    state.settings.units = Some(units);
    Ok(())
}

/// All the files of a snapshot that comes in `count`, such as `snap.0.hdf5` and `snap.1.hdf5`.
pub fn parts(path: &Path, count: u64) -> Result<Vec<PathBuf>> {
    if count <= 1 {
        return Ok(vec![path.to_owned()]);
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let pieces: Vec<&str> = name.split('.').collect();
    let refuse = |cause: String| Error::input(path.display(), format!("this is one of {count} files, {cause}"));
    let numbered = pieces.iter().rposition(|piece| piece.parse::<u64>().is_ok_and(|index| index < count));
    let at = numbered.ok_or_else(|| refuse("but its name has no number such as .0".to_owned()))?;
    let part = |index: u64| {
        let part = path.with_file_name([&pieces[..at], &[&index.to_string()], &pieces[at + 1..]].concat().join("."));
        if part.is_file() { Ok(part) } else { Err(refuse(format!("and {} is missing", part.display()))) }
    };
    (0..count).map(part).collect()
}

/// Adds `count` blank bodies, if they fit, and gives their slots.
pub fn make_room(bodies: &mut Bodies, count: u64, mass: f64, group: Group) -> Result<std::ops::Range<usize>> {
    let first = bodies.len();
    let held = bodies.len() as u64;
    check_memory(held.saturating_add(count), Bodies::BYTES_EACH + 32, held * Bodies::BYTES_EACH)?;
    if count > 0 {
        bodies.push_crowd(count as usize, mass, group);
    }
    Ok(first..bodies.len())
}

/// As [`make_room`], for only `rows` of the `count` bodies. They get the ids and the group that they would among all.
pub fn make_room_for_rows(
    bodies: &mut Bodies,
    (rows, count): (&std::ops::Range<usize>, usize),
    mass: f64,
    group: Group,
) -> Result<std::ops::Range<usize>> {
    let first_id = bodies.next_id();
    bodies.reserve_ids(first_id + rows.start as u64);
    if rows.is_empty() {
        bodies.groups.push(group.clone());
    }
    make_room(bodies, rows.len() as u64, mass, group).inspect(|_| bodies.reserve_ids(first_id + count as u64))
}

/// Where a file has no length for its gas, that takes the least of the others.
pub fn soften_gas(bodies: &mut Bodies) {
    if bodies.groups.iter().all(|group| group.name != TYPES[0]) {
        return;
    }
    let least = bodies.softening.iter().copied().filter(|&length| length > 0.0).reduce(f64::min).unwrap_or(0.0);
    for slot in 0..bodies.len() {
        if bodies.softening[slot] == 0.0 && bodies.group_of(slot).name == TYPES[0] {
            bodies.softening[slot] = least;
        }
    }
}

/// Checks the bodies that a binary file gave, and puts them in the order of their ids.
pub fn finish(mut state: State, path: &Path) -> Result<Loaded> {
    let bodies = &mut state.bodies;
    let mut notes = Vec::new();
    if let Some((slot, flaw)) = bodies.first_flaw() {
        return Err(Error::input(format!("{}, body {}", path.display(), bodies.id[slot]), flaw));
    }
    if !state.time.is_finite() {
        return Err(Error::input(path.display(), "its time is not a finite number"));
    }
    bodies.sort_by_id();
    let repeats = first_where(bodies.len().saturating_sub(1), |slot| bodies.id[slot] == bodies.id[slot + 1]).is_some();
    if repeats || bodies.id.last() > Some(&(i64::MAX as u64)) {
        bodies.id = (0..bodies.len() as u64).collect();
        notes.push("its ids repeat or are too large, so the bodies are numbered from 0".to_owned());
    }
    bodies.reserve_ids(bodies.id.last().map_or(0, |last| last + 1));
    if bodies.groups.iter().any(|group| group.name == TYPES[0]) {
        notes.push("its gas becomes plain bodies, which have gravity and no pressure".to_owned());
    }
    Ok(Loaded { state, notes, ..Loaded::default() })
}
