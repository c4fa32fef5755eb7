//! Reads the GADGET layout of HDF5, which GADGET-4, SWIFT and AREPO share.

use super::foreign;
use crate::io::Loaded;
use crate::model::parallel::fill;
use crate::model::{Bodies, Error, Result, Scale, State, Units};
use crate::ranks::Ranks;
use bytemuck::cast_slice_mut;
use rayon::prelude::*;
use rust_hdf5::dataset::ReadNumeric;
use rust_hdf5::types::H5Type;
use rust_hdf5::{H5Dataset, H5File};
use std::ops::Range;
use std::path::Path;

pub const SIGNATURE: &[u8] = b"\x89HDF\r\n\x1a\n";
/// Rows that are copied at once.
pub const BATCH: usize = 1 << 18;
/// No filter shrinks positions by more than this.
const MOST_COMPRESSION: u64 = 2000;

/// A type that datasets are read as.
pub trait Number: ReadNumeric + H5Type + bytemuck::Pod + Send {}

impl<T: ReadNumeric + H5Type + bytemuck::Pod + Send> Number for T {}

pub struct Source<'a> {
    pub file: H5File,
    pub path: &'a Path,
}

impl<'a> Source<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        let file = H5File::options().no_locking().open(path);
        Ok(Self {
            file: file.map_err(|cause| {
                Error::input(path.display(), format!("this HDF5 file is cut off or damaged ({cause})"))
            })?,
            path,
        })
    }

    pub fn refuse(&self, cause: impl std::fmt::Display) -> Error {
        Error::input(self.path.display(), cause)
    }

    pub fn attribute(&self, group: &str, name: &str) -> Option<Vec<f64>> {
        let attribute = self.file.root_group().group(group).ok()?.attr(name).ok()?;
        let whole = || Some(attribute.read_numeric_as::<i64>().ok()?.into_iter().map(|value| value as f64).collect());
        attribute.read_numeric_as::<f64>().ok().or_else(whole)
    }

    /// From whichever group this code keeps it in.
    fn scalar(&self, name: &str) -> Option<f64> {
        ["Header", "Units", "Parameters", "Cosmology"]
            .iter()
            .find_map(|group| self.attribute(group, name)?.first().copied())
    }

    pub fn files_in_set(&self) -> usize {
        self.scalar("NumFilesPerSnapshot").map_or(1, |count| (count as usize).max(1))
    }

    /// A dataset and its number of values, which the file must be able to hold.
    pub fn dataset(&self, name: &str) -> Result<(H5Dataset, usize)> {
        let dataset =
            self.file.dataset(name).map_err(|cause| self.refuse(format!("{name} cannot be read ({cause})")))?;
        let values = dataset.total_elements().unwrap_or(u64::MAX);
        let bytes = self.path.metadata().map_or(0, |file| file.len());
        let elsewhere = self.check_parts(name, &dataset, 0)?;
        match elsewhere || values <= bytes.saturating_mul(if dataset.is_chunked() { MOST_COMPRESSION } else { 1 }) {
            true => Ok((dataset, values as usize)),
            false => Err(self.refuse(format!("{name} claims more than the file holds"))),
        }
    }

    /// Says whether a dataset is virtual, and refuses one with a gap, which HDF5 would fill with zeros.
    fn check_parts(&self, name: &str, dataset: &H5Dataset, depth: u32) -> Result<bool> {
        let mappings = dataset.virtual_mappings().unwrap_or_default();
        let shape = dataset.shape().unwrap_or_default();
        let mut covered = 0u64;
        for mapping in &mappings {
            let file = &mapping.source_file_name;
            let inner = &mapping.source_dset_name;
            let lacks = |what: &str| self.refuse(format!("{name} has a part in {file}, {what}"));
            let path = if file == "." { self.path.to_owned() } else { self.path.with_file_name(file) };
            let part = Source::open(&path).map_err(|_| lacks("which is missing or damaged"))?;
            let theirs = part
                .file
                .dataset(inner)
                .ok()
                .filter(|_| depth < 4)
                .ok_or_else(|| lacks(&format!("which has no {inner}")))?;
            part.check_parts(inner, &theirs, depth + 1)?;
            let boxes = mapping.virtual_selection.to_boxes(&shape).map_err(|_| lacks("whose place is not stated"))?;
            let volume = |sides: &[u64]| sides.iter().fold(1, |product: u64, &side| product.saturating_mul(side));
            let wanted = boxes.iter().map(|(_, sides)| volume(sides)).fold(0, u64::saturating_add);
            if theirs.total_elements().unwrap_or(0) < wanted {
                return Err(lacks("which is too short"));
            }
            covered = covered.saturating_add(wanted);
        }
        match mappings.is_empty() || covered >= dataset.total_elements().unwrap_or(u64::MAX) {
            true => Ok(!mappings.is_empty()),
            false => Err(self.refuse(format!("the parts of {name} leave some of it empty"))),
        }
    }

    /// Fills `values`, which has `width` of them in each row.
    pub fn read_into<T: Number>(&self, name: &str, width: usize, values: &mut [T]) -> Result<()> {
        self.read_rows(name, width, (0, values.len() / width), values)
    }

    /// The same, from row `first` of a dataset that must have `rows`.
    pub fn read_rows<T: Number>(
        &self,
        name: &str,
        width: usize,
        (first, rows): (usize, usize),
        values: &mut [T],
    ) -> Result<()> {
        let (dataset, length) = self.dataset(name)?;
        let rank = dataset.ndims().unwrap_or(0);
        if length != rows * width || !(1..=2).contains(&rank) {
            return Err(self.refuse(format!("{name} has {length} numbers where {} are expected", rows * width)));
        }
        if dataset.shape().is_ok_and(|shape| shape.first() != Some(&(rows as u64))) && length > 0 {
            return Err(self.refuse(format!("{name} must have {width} numbers in each row")));
        }
        let is_own_type = dataset.datatype().is_ok_and(|stored| stored == T::hdf5_type());
        let read = |dataset: &H5Dataset, batch: usize, values: &mut [T]| {
            let start = &[(first + batch * BATCH) as u64, 0][..rank];
            let shape = &[(values.len() / width) as u64, width as u64][..rank];
            match is_own_type {
                true => dataset.read_slice_into(values, start, shape),
                false => dataset.read_numeric_slice_as::<T>(start, shape).map(|read| values.copy_from_slice(&read)),
            }
            .map_err(|cause| cause.to_string())
        };
        // A file's handle serves one thread, so each opens its own.
        let path = self.path;
        let open = || H5File::options().no_locking().open(path).and_then(|file| Ok((file.dataset(name)?, file)));
        let outcome = match values.len() {
            0 => Ok(()),
            length if length <= BATCH * width => read(&dataset, 0, values),
            _ => values.par_chunks_mut(BATCH * width).enumerate().try_for_each_init(open, |opened, (batch, values)| {
                read(&opened.as_ref().map_err(ToString::to_string)?.0, batch, values)
            }),
        };
        outcome.map_err(|cause| self.refuse(format!("{name} is cut off or damaged ({cause})")))
    }

    /// Of each particle type.
    pub fn counts(&self) -> Result<Vec<f64>> {
        let counts = self.attribute("Header", "NumPart_ThisFile");
        counts.ok_or_else(|| self.refuse("it is not a GADGET-style snapshot: /Header has no NumPart_ThisFile"))
    }

    /// `wanted` gives the rows to read of a type that has so many.
    pub fn add_to(&self, bodies: &mut Bodies, wanted: impl Fn(usize, usize) -> Range<usize>) -> Result<()> {
        let counts = self.counts()?;
        for kind in (0..counts.len()).filter(|&kind| counts[kind] > 0.0) {
            let count = self.count_of(kind, counts[kind])?;
            let rows = wanted(kind, count);
            let slots = foreign::make_room_for_rows(bodies, (&rows, count), 0.0, foreign::group_of_type(kind))?;
            self.read_type(kind, (rows.start, count), bodies, slots)?;
        }
        Ok(())
    }

    /// How many bodies a type has, if that is as many as the header has `claimed`.
    pub fn count_of(&self, kind: usize, claimed: f64) -> Result<usize> {
        let name = format!("PartType{kind}/Coordinates");
        match self.dataset(&name)?.1 as f64 == 3.0 * claimed {
            true => Ok(claimed as usize),
            false => Err(self.refuse(format!("the header's {claimed} bodies do not match {name}"))),
        }
    }

    /// Fills `slots` with bodies of one type. `place` is their first row, and the count of the type's rows.
    pub fn read_type(
        &self,
        kind: usize,
        place: (usize, usize),
        bodies: &mut Bodies,
        slots: Range<usize>,
    ) -> Result<()> {
        let name = |dataset: &str| format!("PartType{kind}/{dataset}");
        let has = |dataset: &&str| self.file.dataset(&name(dataset)).is_ok();
        let read = |dataset, width, values: &mut [f64]| self.read_rows(&name(dataset), width, place, values);
        read("Coordinates", 3, cast_slice_mut(&mut bodies.position[slots.clone()]))?;
        read("Velocities", 3, cast_slice_mut(&mut bodies.velocity[slots.clone()]))?;
        let masses = &mut bodies.mass[slots.clone()];
        match self.attribute("Header", "MassTable").and_then(|table| table.get(kind).copied()).unwrap_or(0.0) {
            0.0 => read(["DynamicalMasses", "Mass"].into_iter().find(has).unwrap_or("Masses"), 1, masses)?,
            common => fill(masses, common),
        }
        match ["Softenings", "eps"].into_iter().find(has) {
            Some(dataset) => read(dataset, 1, &mut bodies.softening[slots.clone()])?,
            None => fill(&mut bodies.softening[slots.clone()], self.softening(kind).unwrap_or(0.0)),
        }
        if has(&"ParticleIDs") {
            self.read_rows(&name("ParticleIDs"), 1, place, &mut bodies.id[slots])?;
        }
        Ok(())
    }

    /// This rank's share of another code's snapshot, from all its files.
    pub fn read_foreign(&self, ranks: Ranks) -> Result<Loaded> {
        let number = |name: &str| self.scalar(name).unwrap_or(0.0);
        let expanding = self.any_of(&["ComovingIntegrationOn", "Cosmological run"]).map(|flag| flag != 0.0);
        let by_header =
            || foreign::looks_cosmological(number("Omega0"), number("BoxSize"), number("Time"), number("Redshift"));
        if expanding.unwrap_or_else(by_header) {
            return Err(self.refuse(foreign::COSMOLOGICAL));
        }
        let mut state = State { time: number("Time"), ..State::default() };
        for part in foreign::parts(self.path, self.files_in_set() as u64)? {
            Source::open(&part)?.add_to(&mut state.bodies, |_, count| ranks.share(count))?;
        }
        if ranks.all(state.bodies.is_empty())? {
            return Err(self.refuse("the file has no bodies"));
        }
        // A writer that was stopped leaves zeros in the room that it had set aside.
        let unwritten = state.bodies.count_where(|slot| state.bodies.position[slot] == glam::DVec3::ZERO);
        if unwritten > 2 {
            return Err(
                self.refuse(format!("{unwritten} bodies are at exactly (0, 0, 0), so a part of it was never written"))
            );
        }
        foreign::soften_gas(&mut state.bodies);
        let units = self.units()?;
        state.settings.g = self.gravitational_constant();
        foreign::adopt_units(&mut state, units.unwrap_or(Units::Galactic.scale()), self.path)?;
        let mut loaded = foreign::finish(state, self.path)?;
        loaded.notes.extend(units.is_none().then(|| foreign::ASSUMED_UNITS.to_owned()));
        loaded.notes.extend(foreign::note_on_redshift(number("Redshift")).filter(|_| expanding.is_none()));
        Ok(loaded)
    }

    /// The first of these that the file has.
    fn any_of(&self, names: &[&str]) -> Option<f64> {
        names.iter().find_map(|name| self.scalar(name))
    }

    /// In the file's units, as GADGET, GIZMO and SWIFT each keep it. GIZMO's key is spelt so.
    fn gravitational_constant(&self) -> Option<f64> {
        let swift = self.attribute("PhysicalConstants/InternalUnits", "newton_G").and_then(|g| g.first().copied());
        let others = self.any_of(&["GravityConstantInternal", "Gravitational_Constant_In_Code_Inits"]);
        swift.or(others).filter(|&g| g > 0.0 && g.is_finite())
    }

    /// As the same three keep them, in cgs. `None` if the file names none.
    fn units(&self) -> Result<Option<Scale>> {
        let length = self.any_of(&["UnitLength_in_cm", "UnitLength_In_CGS", "Unit length in cgs (U_L)"]);
        let mass = self.any_of(&["UnitMass_in_g", "UnitMass_In_CGS", "Unit mass in cgs (U_M)"]);
        let speed = self.any_of(&["UnitVelocity_in_cm_per_s", "UnitVelocity_In_CGS"]);
        let time = length.zip(speed).map(|(length, speed)| length / speed).or(self.scalar("Unit time in cgs (U_t)"));
        match (length, mass, time) {
            (Some(length), Some(mass), Some(time)) => {
                Ok(Some(Scale { length: length / 100.0, mass: mass / 1000.0, time }))
            }
            (None, None, None) if speed.is_none() => Ok(None),
            _ => Err(self.refuse("it names only some of its units of length, mass and speed")),
        }
    }

    /// As GADGET-4, AREPO and SWIFT each keep it.
    fn softening(&self, kind: usize) -> Option<f64> {
        let by_class = |word: &str| {
            let class = self.scalar(&format!("Softening{word}OfPartType{kind}"))?;
            self.scalar(&format!("SofteningComoving{word}{class}"))
        };
        let swift = || {
            let of = |matter: &str| {
                let name = format!("Maximal physical {matter} softening length (Plummer equivalent) [internal units]");
                self.attribute("GravityScheme", &name)?.first().copied()
            };
            of("baryon").filter(|_| ![1, 2].contains(&kind)).or(of("DM"))
        };
        by_class("Class").or(by_class("Type")).or_else(swift).filter(|&length| length > 0.0 && length.is_finite())
    }
}
