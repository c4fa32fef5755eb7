//! NumPy arrays, to and from the library's columns. Long ones are copied on all cores.

use crate::boundary::Failure;
use holmberg::{Bodies, DVec3, DVec4, State};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use rayon::prelude::*;

/// The fewest values that are worth another thread.
const GRAIN: usize = 1 << 15;

/// Three columns.
pub type Vectors<'py> = PyReadonlyArray2<'py, f64>;
pub type Table<'py> = Bound<'py, PyArray2<f64>>;
/// Accelerations and potentials.
pub type Field<'py> = (Table<'py>, Bound<'py, PyArray1<f64>>);

pub fn mapped<T: Sync, U: Send>(values: &[T], map: impl Fn(&T) -> U + Send + Sync) -> Vec<U> {
    values.par_iter().with_min_len(GRAIN).map(map).collect()
}

pub fn copied<T: Copy + Send + Sync>(values: &[T]) -> Vec<T> {
    mapped(values, |&value| value)
}

pub fn table(py: Python<'_>, rows: Vec<DVec3>) -> PyResult<Table<'_>> {
    let count = rows.len();
    PyArray1::from_vec(py, bytemuck::cast_vec::<DVec3, f64>(rows)).reshape([count, 3])
}

pub fn parted(field: &[DVec4]) -> (Vec<DVec3>, Vec<f64>) {
    (mapped(field, |row| row.truncate()), mapped(field, |row| row.w))
}

pub fn field_arrays(py: Python<'_>, (acceleration, potential): (Vec<DVec3>, Vec<f64>)) -> PyResult<Field<'_>> {
    Ok((table(py, acceleration)?, PyArray1::from_vec(py, potential)))
}

/// The bodies' columns, borrowed from arrays in C order.
pub struct Columns<'a> {
    pub mass: &'a [f64],
    pub position: &'a [DVec3],
    pub velocity: Option<&'a [DVec3]>,
    pub radius: Option<&'a [f64]>,
    pub softening: Option<&'a [f64]>,
}

pub fn numbers<'a>(array: &'a PyReadonlyArray1<f64>) -> PyResult<&'a [f64]> {
    Ok(array.as_slice()?)
}

pub fn vectors<'a>(array: &'a Vectors) -> PyResult<&'a [DVec3]> {
    let rows = bytemuck::try_cast_slice(array.as_slice()?);
    Ok(rows.map_err(|_| Failure::Refused("vectors must have three numbers each".to_owned()))?)
}

impl Columns<'_> {
    pub fn state(&self) -> Result<State, Failure> {
        let count = self.mass.len();
        let velocity = self.velocity.map_or_else(|| bytemuck::zeroed_vec(count), copied);
        let mut bodies = Bodies::from_columns(copied(self.mass), copied(self.position), velocity)?;
        for (column, given) in [(&mut bodies.radius, self.radius), (&mut bodies.softening, self.softening)] {
            column
                .par_iter_mut()
                .zip(given.unwrap_or_default())
                .with_min_len(GRAIN)
                .for_each(|(own, given)| *own = *given);
        }
        Ok(State { softening_is_settled: self.softening.is_some(), ..State::new(bodies) })
    }
}
