//! The Tipsy format: single-precision records with G = 1, and units in a `.param` file beside it.

use super::binary::{Binary, single};
use super::foreign;
use crate::io::{Loaded, read_text, replace_file};
use crate::model::{Error, Result, Scale, State, Units};
use glam::DVec3;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

/// Gas, dark matter and stars: GADGET's type, the floats in a record, and which is the softening.
const FAMILIES: [(usize, u64, Option<u64>); 3] = [(0, 12, None), (1, 9, Some(7)), (4, 11, Some(9))];

/// Whether the header is big-endian, if it has three dimensions and counts that add up.
fn byte_order(start: &[u8]) -> Option<bool> {
    let words: &[[u8; 4]] = start.get(8..28)?.as_chunks().0;
    [true, false].into_iter().find(|&big| {
        let word = |index: usize| u64::from(if big { u32::from_be_bytes } else { u32::from_le_bytes }(words[index]));
        word(1) == 3 && word(0) > 0 && word(0) == word(2) + word(3) + word(4)
    })
}

pub fn recognises(start: &[u8]) -> bool {
    byte_order(start).is_some()
}

pub fn read(path: &Path) -> Result<Loaded> {
    let mut probe = Binary::open(path)?;
    probe.skip(12)?;
    let mut file = Binary::open(path)?;
    file.big_endian = probe.whole(false)? != 3;
    let mut state = State { time: file.number(true)?, ..State::default() };
    file.skip(8)?;
    let counts = [file.whole(false)?, file.whole(false)?, file.whole(false)?];
    let records: u64 = counts.iter().zip(FAMILIES).map(|(count, (_, floats, _))| 4 * floats * count).sum();
    // Some writers leave out the header's padding.
    file.skip(if file.left == records { 0 } else { 4 })?;
    file.expect(records)?;
    if file.left > records {
        return Err(file.refuse("it is longer than its header says; only single-precision Tipsy can be read"));
    }
    for (count, (kind, floats, softening_at)) in counts.into_iter().zip(FAMILIES) {
        for slot in foreign::make_room(&mut state.bodies, count, 0.0, foreign::group_of_type(kind))? {
            let [mass, x, y, z, vx, vy, vz] = file.numbers(false)?;
            let bodies = &mut state.bodies;
            (bodies.mass[slot], bodies.position[slot], bodies.velocity[slot]) =
                (mass, DVec3::new(x, y, z), DVec3::new(vx, vy, vz));
            for index in 7..floats {
                // Some codes keep an integer id here, which reads as a tiny float.
                let value = file.number(false)?;
                if Some(index) == softening_at && value > 1e-20 {
                    bodies.softening[slot] = value;
                }
            }
        }
    }
    foreign::soften_gas(&mut state.bodies);
    let scale = units_beside(path)?;
    if let Some(scale) = scale {
        foreign::adopt_units(&mut state, scale, path)?;
    }
    Ok(Loaded { lacks_units: scale.is_none(), ..foreign::finish(state, path)? })
}

fn own_parameters(path: &Path) -> PathBuf {
    path.with_added_extension("param")
}

fn units_beside(path: &Path) -> Result<Option<Scale>> {
    let Some(path) = [own_parameters(path), path.with_extension("param")].into_iter().find(|path| path.is_file())
    else {
        return Ok(None);
    };
    let text = read_text(&path)?;
    let value = |key: &str| {
        let mut pairs = text.lines().filter_map(|line| line.split('#').next()?.split_once('='));
        let found = pairs.find(|(name, _)| name.trim() == key).map(|(_, value)| value.trim().parse::<f64>());
        found.transpose().map_err(|_| Error::input(path.display(), format!("{key} is not a number")))
    };
    if value("bComove")?.is_some_and(|flag| flag != 0.0) {
        return Err(Error::input(path.display(), foreign::COSMOLOGICAL));
    }
    let kiloparsec = Units::Galactic.scale().length;
    let sun = Units::Solar.scale().mass;
    Ok(value("dKpcUnit")?.zip(value("dMsolUnit")?).map(|(length, mass)| {
        let length = length * kiloparsec;
        let mass = mass * sun;
        Scale { length, mass, time: (length.powi(3) / (Units::Si.g() * mass)).sqrt() }
    }))
}

pub fn write(path: &Path, state: &State) -> Result<()> {
    let bodies = &state.bodies;
    let g = state.settings.gravitational_constant();
    let speed = if state.units() == Units::Nbody && g > 0.0 { g } else { state.units().g() }.sqrt();
    let family = |dark: bool| (0..bodies.len()).filter(move |&slot| bodies.group_of(slot).dark == dark);
    replace_file(path, |file| {
        let mut output = BufWriter::new(file);
        output.write_all(&(state.time * speed).to_be_bytes())?;
        for word in [bodies.len(), 3, 0, family(true).count(), family(false).count(), 0] {
            output.write_all(&(word as u32).to_be_bytes())?;
        }
        for dark in [true, false] {
            for slot in family(dark) {
                // Only a star has its metals and its time of formation before the softening. The potential is last.
                let rest = &[0.0, 0.0, state.softening(slot), 0.0][2 * usize::from(dark)..];
                output.write_all(&single(bodies.mass[slot], true)?.to_be_bytes())?;
                let vectors = [bodies.position[slot], bodies.velocity[slot] / speed].map(|vector| vector.to_array());
                for &value in vectors.as_flattened().iter().chain(rest) {
                    output.write_all(&single(value, false)?.to_be_bytes())?;
                }
            }
        }
        output.flush()
    })?;
    let units = state.units().in_si().map(|Scale { length, mass, .. }| {
        let length = length / Units::Galactic.scale().length;
        let mass = mass / Units::Solar.scale().mass;
        format!("dKpcUnit = {length:e}\ndMsolUnit = {mass:e}\n")
    });
    // Units left by an earlier file of this name would be believed. Its other keys are the user's.
    let own = own_parameters(path);
    let old = if own.exists() { read_text(&own)? } else { String::new() };
    let is_ours = |line: &&str| {
        line.split_once('=').is_some_and(|(key, _)| ["dKpcUnit", "dMsolUnit", "bComove"].contains(&key.trim()))
    };
    let kept: String = old.lines().filter(|line| !is_ours(line)).map(|line| format!("{line}\n")).collect();
    match units.or((own.exists() || path.with_extension("param").exists()).then(String::new)) {
        Some(text) => replace_file(&own, |file| writeln!(file, "{kept}{text}bComove = 0")),
        None => Ok(()),
    }
}
