//! Writes the GADGET layout of HDF5, as pynbody and yt expect it.

use super::foreign;
use super::hdf5::BATCH;
use crate::model::{Bodies, State};
use bytemuck::cast_slice;
use rust_hdf5::types::{H5Type, VarLenUnicode};
use rust_hdf5::{H5File, H5Group};

/// What the header of every file in a set must know of each.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Census {
    counts: [u64; 6],
    reach: f64,
}

/// Dark matter is type 1, black holes type 5, and all else type 4, the stars.
fn kinds(bodies: &Bodies) -> impl Iterator<Item = usize> {
    foreign::types(bodies).into_iter().enumerate().map(|(slot, kind)| match usize::from(kind) {
        foreign::BLACK_HOLES => foreign::BLACK_HOLES,
        _ if bodies.group_of(slot).dark => 1,
        _ => 4,
    })
}

impl Census {
    pub fn of(bodies: &Bodies) -> Self {
        let mut counts = [0; 6];
        kinds(bodies).for_each(|kind| counts[kind] += 1);
        Self { counts, reach: bodies.position.iter().map(|place| place.abs().max_element()).fold(0.0, f64::max) }
    }
}

/// Writes `/Header`, `/Units` and the particles, as file number `own` of `set`.
pub fn write_standard(
    file: &H5File,
    state: &State,
    potential: Option<&[f64]>,
    (set, own): (&[Census], usize),
) -> rust_hdf5::Result<()> {
    let bodies = &state.bodies;
    let scale = foreign::scale_of(state);
    let centimetres = 100.0 * scale.length;
    let grams = 1000.0 * scale.mass;
    let family =
        |wanted: usize| kinds(bodies).enumerate().filter(move |&(_, kind)| kind == wanted).map(|(slot, _)| slot);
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
    let (positions, velocities) = (cast_slice::<_, f64>(&bodies.position), cast_slice::<_, f64>(&bodies.velocity));
    for kind in (0..6).filter(|&kind| counts[kind] > 0) {
        let group = file.create_group(&format!("PartType{kind}"))?;
        let slots = family(kind).collect::<Vec<usize>>();
        column(&group, &slots, ("Coordinates", "U_L", centimetres), |index| positions[index], 3)?;
        column(&group, &slots, ("Velocities", "U_V", speed), |index| velocities[index], 3)?;
        column(&group, &slots, ("Masses", "U_M", grams), |slot| bodies.mass[slot], 1)?;
        column(&group, &slots, ("ParticleIDs", "id", 1.0), |slot| bodies.id[slot], 1)?;
        // pynbody reads the softening under this name only.
        column(&group, &slots, ("eps", "U_L", centimetres), |slot| state.softening(slot), 1)?;
        if let Some(potential) = potential {
            column(&group, &slots, ("Potential", "U_V^2 for unit mass", speed * speed), |slot| potential[slot], 1)?;
        }
    }
    Ok(())
}

/// `value` gives the numbers of all bodies by index, `width` of them for each.
fn column<T: H5Type + Copy>(
    group: &H5Group,
    slots: &[usize],
    (name, description, in_cgs): (&str, &str, f64),
    value: impl Fn(usize) -> T,
    width: usize,
) -> rust_hdf5::Result<()> {
    let rank = width.min(2);
    let dataset = group.new_dataset::<T>().shape(&[slots.len() as u64, width as u64][..rank]).create(name)?;
    for (batch, slots) in slots.chunks(BATCH).enumerate() {
        let rows: Vec<T> = slots.iter().flat_map(|slot| width * slot..width * (slot + 1)).map(&value).collect();
        dataset.write_slice(
            &[(batch * BATCH) as u64, 0][..rank],
            &[slots.len() as u64, width as u64][..rank],
            &rows,
        )?;
    }
    dataset.new_attr::<VarLenUnicode>().shape(()).create("VarDescription")?.write_string(description)?;
    for (name, value) in [("CGSConversionFactor", in_cgs), ("aexp-scale-exponent", 0.0), ("h-scale-exponent", 0.0)] {
        dataset.new_attr::<f64>().shape(()).create(name)?.write_numeric(&value)?;
    }
    Ok(())
}
