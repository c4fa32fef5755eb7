//! Writes the GADGET layout of HDF5, as pynbody and yt expect it.

use super::foreign;
use super::hdf5::BATCH;
use crate::model::State;
use bytemuck::cast_slice;
use rust_hdf5::types::{H5Type, VarLenUnicode};
use rust_hdf5::{H5File, H5Group};

/// Writes `/Header`, `/Units` and the particles. Dark matter is type 1, and all else type 4, the stars.
pub fn write_standard(file: &H5File, state: &State) -> rust_hdf5::Result<()> {
    let (bodies, scale) = (&state.bodies, foreign::scale_of(state));
    let (centimetres, grams) = (100.0 * scale.length, 1000.0 * scale.mass);
    let family = |dark: bool| (0..bodies.len()).filter(move |&slot| bodies.group_of(slot).dark == dark);
    let counts = [0, family(true).count() as u32, 0, 0, family(false).count() as u32, 0];
    let reach = bodies.position.iter().map(|place| place.abs().max_element()).fold(0.0, f64::max);

    let header = file.create_group("Header")?;
    header.set_attr_array_numeric("NumPart_ThisFile", &counts)?;
    header.set_attr_array_numeric("NumPart_Total", &counts)?;
    header.set_attr_array_numeric("NumPart_Total_HighWord", &[0u32; 6])?;
    header.set_attr_array_numeric("MassTable", &[0f64; 6])?;
    header.set_attr_numeric("NumFilesPerSnapshot", &1i32)?;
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

    for (kind, dark) in [(1, true), (4, false)].into_iter().filter(|&(kind, _)| counts[kind] > 0) {
        let (group, slots) = (file.create_group(&format!("PartType{kind}"))?, family(dark).collect::<Vec<usize>>());
        column(&group, &slots, ("Coordinates", "U_L", centimetres), cast_slice::<_, f64>(&bodies.position), 3)?;
        column(
            &group,
            &slots,
            ("Velocities", "U_V", centimetres / scale.time),
            cast_slice::<_, f64>(&bodies.velocity),
            3,
        )?;
        column(&group, &slots, ("Masses", "U_M", grams), &bodies.mass, 1)?;
        column(&group, &slots, ("ParticleIDs", "id", 1.0), &bodies.id, 1)?;
    }
    Ok(())
}

fn column<T: H5Type + Copy>(
    group: &H5Group,
    slots: &[usize],
    (name, description, in_cgs): (&str, &str, f64),
    values: &[T],
    width: usize,
) -> rust_hdf5::Result<()> {
    let rank = width.min(2);
    let dataset = group.new_dataset::<T>().shape(&[slots.len() as u64, width as u64][..rank]).create(name)?;
    for (batch, slots) in slots.chunks(BATCH).enumerate() {
        let rows: Vec<T> = slots.iter().flat_map(|slot| &values[width * slot..][..width]).copied().collect();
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
