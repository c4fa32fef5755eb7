//! GADGET-2's binary format (Springel 2005): blocks between two lengths, in galactic units.

use super::binary::{Binary, single};
use super::foreign;
use crate::io::{Loaded, replace_file};
use crate::model::{Bodies, Error, Result, State, Units};
use glam::DVec3;
use std::io::{BufWriter, Write};
use std::path::Path;

const HEADER_BYTES: u32 = 256;
/// In format 2, a record of this length names each block.
const LABEL_BYTES: u32 = 8;

pub fn recognises(start: &[u8]) -> bool {
    let opens_with = |length: u32| start.starts_with(&length.to_le_bytes()) || start.starts_with(&length.to_be_bytes());
    (opens_with(HEADER_BYTES) && !super::tipsy::recognises(start))
        || (opens_with(LABEL_BYTES) && start.get(4..8) == Some(b"HEAD"))
}

struct Reader<'a> {
    file: Binary<'a>,
    labelled: bool,
    counts: [u64; 6],
    masses: [f64; 6],
    time: f64,
    redshift: f64,
    files: u64,
}

impl<'a> Reader<'a> {
    fn open(path: &'a Path) -> Result<Self> {
        let mut file = Binary::open(path)?;
        let first = file.whole(false)? as u32;
        file.big_endian = first > HEADER_BYTES;
        let labelled = first == LABEL_BYTES || first == LABEL_BYTES.swap_bytes();
        file.skip(if labelled { 16 } else { 0 })?;
        let mut counts = [0; 6];
        for count in &mut counts {
            *count = file.whole(false)?;
        }
        let masses = file.numbers(true)?;
        let [time, redshift] = file.numbers(true)?;
        file.skip(36)?;
        let files = file.whole(false)?;
        let [box_size, matter_density] = file.numbers(true)?;
        file.skip(112)?;
        if file.whole(false)? != u64::from(HEADER_BYTES) {
            return Err(file.refuse("its GADGET header is damaged"));
        }
        if foreign::looks_cosmological(matter_density, box_size, time, redshift) {
            return Err(file.refuse(foreign::COSMOLOGICAL));
        }
        file.expect(28 * counts.iter().sum::<u64>())?;
        Ok(Self { file, labelled, counts, masses, time, redshift, files })
    }

    /// Reads a block of `values` numbers with `read`, which is told whether they have 8 bytes.
    fn block(&mut self, name: &str, values: u64, read: impl FnOnce(&mut Binary, bool) -> Result<()>) -> Result<()> {
        if values == 0 {
            return Ok(());
        }
        self.file.skip(if self.labelled { 16 } else { 0 })?;
        // A block of over 4 GB has a length that wraps.
        let length = self.file.whole(false)?;
        let wide =
            [false, true].into_iter().find(|&wide| u64::from(((4 * values) << u32::from(wide)) as u32) == length);
        let path = self.file.path;
        let damaged =
            || Error::input(path.display(), format!("its block of {name} does not match its header's counts"));
        read(&mut self.file, wide.ok_or_else(damaged)?)?;
        if self.file.whole(false)? == length { Ok(()) } else { Err(damaged()) }
    }

    fn add_to(&mut self, bodies: &mut Bodies) -> Result<()> {
        let first = bodies.len();
        let mut weighed = Vec::new();
        for (kind, (count, mass)) in self.counts.into_iter().zip(self.masses).enumerate() {
            let slots = foreign::make_room(bodies, count, mass, foreign::group_of_type(kind))?;
            weighed.extend((mass == 0.0).then_some(slots));
        }
        let count = (bodies.len() - first) as u64;
        for (name, column) in [("positions", &mut bodies.position), ("velocities", &mut bodies.velocity)] {
            self.block(name, 3 * count, |file, wide| {
                column[first..]
                    .iter_mut()
                    .try_for_each(|vector| file.numbers(wide).map(|parts| *vector = DVec3::from(parts)))
            })?;
        }
        self.block("ids", count, |file, wide| {
            bodies.id[first..].iter_mut().try_for_each(|id| file.whole(wide).map(|read| *id = read))
        })?;
        self.block("masses", weighed.iter().map(|slots| slots.len() as u64).sum(), |file, wide| {
            weighed
                .iter()
                .cloned()
                .flatten()
                .try_for_each(|slot| file.number(wide).map(|mass| bodies.mass[slot] = mass))
        })
    }
}

pub fn read(path: &Path) -> Result<Loaded> {
    let first = Reader::open(path)?;
    let mut state = State { time: first.time, ..State::default() };
    state.settings.units = Some(Units::Galactic);
    for part in foreign::parts(path, first.files)? {
        Reader::open(&part)?.add_to(&mut state.bodies)?;
    }
    if state.bodies.is_empty() {
        return Err(Error::input(path.display(), "the file has no bodies"));
    }
    let mut loaded = foreign::finish(state, path)?;
    loaded.notes.push(foreign::ASSUMED_UNITS.to_owned());
    loaded.notes.extend(foreign::note_on_redshift(first.redshift));
    Ok(loaded)
}

pub fn write(path: &Path, state: &State) -> Result<()> {
    let bodies = &state.bodies;
    let own = foreign::scale_of(state);
    let galactic = Units::Galactic.scale();
    let length = own.length / galactic.length;
    let mass = own.mass / galactic.mass;
    let time = own.time / galactic.time;
    let kinds = &foreign::types(bodies);
    let of_type = |kind: u8| (0..bodies.len()).filter(move |&slot| kinds[slot] == kind);
    let slots = || (0..6).flat_map(of_type);
    let counts = [0, 1, 2, 3, 4, 5].map(|kind| (of_type(kind).count() as u32).to_le_bytes());
    let mut header = [0u8; HEADER_BYTES as usize];
    let now = (state.time * time).to_le_bytes();
    let one = 1f64.to_le_bytes();
    // Counts, the time, total counts, the number of files, and Hubble's parameter.
    for (offset, bytes) in
        [(0, counts.as_flattened()), (72, &now), (96, counts.as_flattened()), (124, &[1]), (152, &one)]
    {
        header[offset..offset + bytes.len()].copy_from_slice(bytes);
    }
    let id_bytes = if bodies.id.last() > Some(&u64::from(u32::MAX)) { 8 } else { 4 };

    replace_file(path, |file| {
        let mut output = BufWriter::new(file);
        let mut block = |bytes: usize, fill: &dyn Fn(&mut dyn Write) -> std::io::Result<()>| {
            output.write_all(&(bytes as u32).to_le_bytes())?;
            fill(&mut output)?;
            output.write_all(&(bytes as u32).to_le_bytes())
        };
        block(header.len(), &|output| output.write_all(&header))?;
        for (column, unit) in [(&bodies.position, length), (&bodies.velocity, length / time)] {
            block(12 * bodies.len(), &|output| {
                let mut values = slots().flat_map(|slot| (column[slot] * unit).to_array());
                values.try_for_each(|value| output.write_all(&single(value, false)?.to_le_bytes()))
            })?;
        }
        block(id_bytes * bodies.len(), &|output| {
            slots().try_for_each(|slot| output.write_all(&bodies.id[slot].to_le_bytes()[..id_bytes]))
        })?;
        block(4 * bodies.len(), &|output| {
            slots().try_for_each(|slot| output.write_all(&single(bodies.mass[slot] * mass, true)?.to_le_bytes()))
        })?;
        output.flush()
    })
}
