//! The native half of the Python package. `python/holmberg` checks the arguments and converts their units.
#![warn(clippy::unwrap_used, clippy::expect_used)]

mod arrays;
mod boundary;
mod simulation;

use arrays::{Table, Vectors, state_of, vectors_of};
use boundary::{Failure, detached, keep_hardware, parsed, shared_hardware};
use holmberg::{Options, Units};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use std::ffi::OsString;

/// A row for each body or point: the acceleration, and then the potential. Notices for the user come with it.
#[pyfunction]
fn forces<'py>(
    py: Python<'py>,
    mass: PyReadonlyArray1<f64>,
    position: Vectors,
    softening: Option<PyReadonlyArray1<f64>>,
    points: Option<Vectors>,
    options: Vec<(String, String)>,
) -> PyResult<(Table<'py>, Vec<String>)> {
    let (mut state, points) =
        (state_of(&mass, &position, None, None, softening.as_ref())?, points.as_ref().map(vectors_of));
    let (field, notes) = detached(py, || {
        let options = Options::parse(&options)?;
        state.softening_is_settled = true;
        options.apply(&mut state)?;
        let mut hardware = shared_hardware(&options);
        let field = hardware.field(state, points.as_deref())?;
        Ok((field, Vec::from_iter(keep_hardware(&hardware))))
    })?;
    Ok((arrays::table(py, field.iter().map(|row| row.to_array()))?, notes))
}

/// Reads an amount such as `500Myr` in the named units.
#[pyfunction]
fn amount(text: &str, quantity: &str, units: Option<&str>) -> PyResult<f64> {
    let units: Option<Units> = parsed("units", units.into())?;
    let amount = units.unwrap_or_default().read(parsed("quantity", quantity.into())?, text);
    Ok(amount.map_err(Failure::Refused)?)
}

/// The metres, kilograms and seconds in one of each of the named units, unless they are N-body units.
#[pyfunction]
fn scale(units: Option<&str>) -> PyResult<Option<(f64, f64, f64)>> {
    let units: Option<Units> = parsed("units", units.into())?;
    Ok(units.and_then(Units::in_si).map(|scale| (scale.length, scale.mass, scale.time)))
}

#[pyfunction]
fn run_command(py: Python<'_>, words: Vec<OsString>) -> PyResult<u8> {
    detached(py, || Ok(holmberg::run_command(words)))
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::{amount, boundary::Stopped, forces, run_command, scale, simulation::Simulation};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
