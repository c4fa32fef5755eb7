//! The native half of the Python package. `python/holmberg` checks the arguments and converts their units.
#![warn(clippy::unwrap_used, clippy::expect_used)]

mod arrays;
mod boundary;
mod simulation;

use arrays::{Columns, Field, Vectors, field_arrays, numbers, parted, vectors};
use boundary::{Failure, detached, keep_hardware, parsed, shared_hardware};
use holmberg::{Options, Units};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use std::ffi::OsString;

/// The acceleration and the potential of each body or point. Notices for the user come with them.
#[pyfunction]
fn forces<'py>(
    py: Python<'py>,
    mass: PyReadonlyArray1<f64>,
    position: Vectors,
    softening: Option<PyReadonlyArray1<f64>>,
    points: Option<Vectors>,
    options: Vec<(String, String)>,
) -> PyResult<(Field<'py>, Vec<String>)> {
    let softening = softening.as_ref().map(numbers).transpose()?;
    let columns =
        Columns { mass: numbers(&mass)?, position: vectors(&position)?, velocity: None, radius: None, softening };
    let points = points.as_ref().map(vectors).transpose()?;
    let (field, notes) = detached(py, || {
        let mut state = columns.state()?;
        let options = Options::parse(&options)?;
        state.softening_is_settled = true;
        options.apply(&mut state)?;
        let mut hardware = shared_hardware(&options);
        let field = parted(&hardware.field(state, points)?);
        Ok((field, Vec::from_iter(keep_hardware(&hardware))))
    })?;
    Ok((field_arrays(py, field)?, notes))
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
