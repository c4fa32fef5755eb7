//! NumPy arrays, to and from the library's columns.

use crate::boundary::Failure;
use holmberg::{Bodies, DVec3, State};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

/// Three columns.
pub type Vectors<'py> = PyReadonlyArray2<'py, f64>;
pub type Table<'py> = Bound<'py, PyArray2<f64>>;

pub fn vectors_of(array: &Vectors) -> Vec<DVec3> {
    let numbers = array.as_array();
    let numbers = numbers.as_standard_layout();
    numbers.as_slice().unwrap_or_default().chunks_exact(3).map(DVec3::from_slice).collect()
}

pub fn table<const WIDTH: usize>(
    py: Python<'_>,
    rows: impl ExactSizeIterator<Item = [f64; WIDTH]>,
) -> PyResult<Table<'_>> {
    let count = rows.len();
    PyArray1::from_vec(py, Vec::from_iter(rows).into_flattened()).reshape([count, WIDTH])
}

pub fn state_of(
    mass: &PyReadonlyArray1<f64>,
    position: &Vectors,
    velocity: Option<&Vectors>,
    radius: Option<&PyReadonlyArray1<f64>>,
    softening: Option<&PyReadonlyArray1<f64>>,
) -> Result<State, Failure> {
    let mass = mass.as_array().to_vec();
    let velocity = velocity.map_or_else(|| vec![DVec3::ZERO; mass.len()], vectors_of);
    let mut bodies = Bodies::from_columns(mass, vectors_of(position), velocity)?;
    for (column, given) in [(&mut bodies.radius, radius), (&mut bodies.softening, softening)] {
        column.iter_mut().zip(given.iter().flat_map(|given| given.as_array())).for_each(|(own, given)| *own = *given);
    }
    Ok(State { softening_is_settled: softening.is_some(), ..State::new(bodies) })
}
