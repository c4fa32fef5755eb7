//! Writes the GADGET layout of HDF5, as pynbody and yt expect it.

use super::foreign;
use super::hdf5::BATCH;
use crate::model::parallel::GRAIN;
use crate::model::{Bodies, State};
use bytemuck::cast_slice;
use rayon::prelude::*;
use rust_hdf5::types::{H5Type, VarLenUnicode};
use rust_hdf5::{H5Dataset, H5File, H5Group};
use std::borrow::Cow;
use std::ops::Range;

/// What the header of every file in a set must know of each.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Census {
    counts: [u64; 6],
    reach: f64,
}

/// Each body's particle type. Dark matter is type 1, black holes type 5, and all else type 4, the stars.
pub struct Types(Vec<u8>);

impl Types {
    pub fn of(bodies: &Bodies) -> Self {
        let mut types = foreign::types(bodies);
        types.par_iter_mut().enumerate().with_min_len(GRAIN).for_each(|(slot, kind)| {
            if usize::from(*kind) != foreign::BLACK_HOLES {
                *kind = if bodies.group_of(slot).dark { 1 } else { 4 };
            }
        });
        Self(types)
    }

    /// The type and the length of each run of one type, or nothing if there are over `most`.
    pub fn runs(&self, most: usize) -> Vec<(usize, usize)> {
        let runs = self.0.chunk_by(u8::eq).map(|run| (run[0].into(), run.len()));
        Some(Vec::from_iter(runs.take(most + 1))).filter(|runs| runs.len() <= most).unwrap_or_default()
    }

    /// For each batch of slots, how many are of this type.
    fn counts(&self, kind: usize) -> Vec<usize> {
        self.0.par_chunks(BATCH).map(|batch| batch.iter().filter(|&&own| usize::from(own) == kind).count()).collect()
    }
}

impl Census {
    pub fn of(bodies: &Bodies, types: &Types) -> Self {
        let reach = bodies.position.par_iter().with_min_len(GRAIN).map(|place| place.abs().max_element());
        let counts = std::array::from_fn(|kind| types.counts(kind).iter().sum::<usize>() as u64);
        Self { counts, reach: reach.reduce(|| 0.0, f64::max) }
    }
}

/// Writes `/Header`, `/Units` and the particles, as file number `own` of `set`.
pub fn write_standard(
    file: &H5File,
    (state, types): (&State, &Types),
    potential: Option<&[f64]>,
    (set, own): (&[Census], usize),
) -> rust_hdf5::Result<()> {
    let bodies = &state.bodies;
    let scale = foreign::scale_of(state);
    let centimetres = 100.0 * scale.length;
    let grams = 1000.0 * scale.mass;
    let counts = set[own].counts.map(|count| count as u32);
    let reach = set.iter().map(|file| file.reach).fold(0.0, f64::max);
    let totals: [u64; 6] = std::array::from_fn(|kind| set.iter().map(|file| file.counts[kind]).sum());

    let header = file.create_group("Header")?;
    header.set_attr_array_numeric("NumPart_ThisFile", &counts)?;
    header.set_attr_array_numeric("NumPart_Total", &totals.map(|total| total as u32))?;
    header.set_attr_array_numeric("NumPart_Total_HighWord", &totals.map(|total| (total >> 32) as u32))?;
    header.set_attr_array_numeric("MassTable", &[0f64; 6])?;
    header.set_attr_numeric("NumFilesPerSnapshot", &(set.len() as i32))?;
    let gigayears = state.time * scale.time / 3.155_76e16;
    // yt wraps positions into the box.
    let box_size = if reach > 0.0 { 4.0 * reach } else { 1.0 };
    let zeros = ["Redshift", "Omega0", "OmegaLambda"].map(|name| (name, 0.0));
    for (name, value) in [("Time", state.time), ("Time_GYR", gigayears), ("BoxSize", box_size), ("HubbleParam", 1.0)]
        .into_iter()
        .chain(zeros)
    {
        header.set_attr_numeric(name, &value)?;
    }
    let units = file.create_group("Units")?;
    units.set_attr_numeric("UnitLength_in_cm", &centimetres)?;
    units.set_attr_numeric("UnitMass_in_g", &grams)?;
    units.set_attr_numeric("UnitVelocity_in_cm_per_s", &(centimetres / scale.time))?;

    let speed = centimetres / scale.time;
    let common_softening = state.settings.softening.map(|length| vec![length; bodies.len().min(BATCH)]);
    let softening = |slots: Range<usize>| match &common_softening {
        Some(common) => &common[..slots.len()],
        None => &bodies.softening[slots],
    };
    for kind in (0..6).filter(|&kind| counts[kind] > 0) {
        let family =
            Family { group: file.create_group(&format!("PartType{kind}"))?, kind, types, counts: types.counts(kind) };
        family.write(("Coordinates", "U_L", centimetres), 3, |slots| cast_slice::<_, f64>(&bodies.position[slots]))?;
        family.write(("Velocities", "U_V", speed), 3, |slots| cast_slice::<_, f64>(&bodies.velocity[slots]))?;
        family.write(("Masses", "U_M", grams), 1, |slots| &bodies.mass[slots])?;
        family.write(("ParticleIDs", "id", 1.0), 1, |slots| &bodies.id[slots])?;
        // pynbody reads the softening under this name only.
        family.write(("eps", "U_L", centimetres), 1, softening)?;
        if let Some(potential) = potential {
            family.write(("Potential", "U_V^2 for unit mass", speed * speed), 1, |slots| &potential[slots])?;
        }
    }
    Ok(())
}

/// The bodies of one type, and their group in the file.
struct Family<'a> {
    group: H5Group,
    kind: usize,
    types: &'a Types,
    /// In each batch of slots.
    counts: Vec<usize>,
}

impl Family<'_> {
    /// `values` gives the numbers of all the bodies in some slots, `width` of them for each.
    fn write<'a, T: H5Type + Copy + Send + Sync + 'a>(
        &self,
        (name, description, in_cgs): (&str, &str, f64),
        width: usize,
        values: impl Fn(Range<usize>) -> &'a [T],
    ) -> rust_hdf5::Result<()> {
        let rank = width.min(2);
        let shape = |rows: usize| [rows as u64, width as u64];
        let dataset = self.group.new_dataset::<T>().shape(&shape(self.counts.iter().sum())[..rank]).create(name)?;
        let kind = self.kind;
        let mut written = 0;
        for ((batch, types), &count) in self.types.0.chunks(BATCH).enumerate().zip(&self.counts) {
            let all = values(batch * BATCH..batch * BATCH + types.len());
            let own: Cow<[T]> = match count {
                0 => continue,
                _ if count == types.len() => all.into(),
                _ => {
                    let rows = all.par_chunks(width).zip(types).with_min_len(GRAIN);
                    rows.filter(|&(_, &own)| usize::from(own) == kind)
                        .flat_map_iter(|(row, _)| row.iter().copied())
                        .collect()
                }
            };
            dataset.write_slice(&[written as u64, 0][..rank], &shape(count)[..rank], &own)?;
            written += count;
        }
        describe(&dataset, description, in_cgs)
    }
}

/// The attributes from which pynbody takes a dataset's unit.
fn describe(dataset: &H5Dataset, description: &str, in_cgs: f64) -> rust_hdf5::Result<()> {
    dataset.new_attr::<VarLenUnicode>().shape(()).create("VarDescription")?.write_string(description)?;
    for (name, value) in [("CGSConversionFactor", in_cgs), ("aexp-scale-exponent", 0.0), ("h-scale-exponent", 0.0)] {
        dataset.new_attr::<f64>().shape(()).create(name)?.write_numeric(&value)?;
    }
    Ok(())
}
