//! A simulation that Python holds.

use crate::arrays::{Columns, Field, Table, Vectors, copied, field_arrays, numbers, parted, table, vectors};
use crate::boundary::{Failure, detached, is_forked, keep_hardware, parsed_json, shared_hardware};
use holmberg::{BodyId, BodyKeys, Edit, EnergyGuard, Options, Picture, State, Target};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

type Pairs = Vec<(String, String)>;
type Numbers = HashMap<&'static str, f64>;

fn columns_of<'a>(
    mass: &'a PyReadonlyArray1<f64>,
    (position, velocity): &'a (Vectors, Vectors),
    radius: &'a PyReadonlyArray1<f64>,
    softening: Option<&'a PyReadonlyArray1<f64>>,
) -> PyResult<Columns<'a>> {
    Ok(Columns {
        mass: numbers(mass)?,
        position: vectors(position)?,
        velocity: Some(vectors(velocity)?),
        radius: Some(numbers(radius)?),
        softening: softening.map(numbers).transpose()?,
    })
}

struct Running {
    simulation: holmberg::Simulation,
    /// Made by the first run after an edit.
    guard: Option<EnergyGuard>,
    notes: Vec<String>,
}

impl Running {
    fn edit(&mut self, edit: Edit) -> Result<(), Failure> {
        self.simulation.edit([edit])?;
        self.guard = None;
        Ok(())
    }

    fn slots(&mut self, names: &[String]) -> Result<(&State, Vec<usize>), Failure> {
        let state = self.simulation.state()?;
        let slots = names.iter().map(|name| state.bodies.find(name)).collect::<Result<_, _>>();
        Ok((state, slots.map_err(|cause| Failure::Refused(format!("`body`: {cause}")))?))
    }

    fn ids(&mut self, names: &[String]) -> Result<Vec<BodyId>, Failure> {
        self.slots(names).map(|(state, slots)| slots.iter().map(|&slot| state.bodies.id[slot]).collect())
    }
}

#[pyclass(frozen, module = "holmberg._core")]
pub struct Simulation(Option<Mutex<Running>>);

impl Drop for Simulation {
    fn drop(&mut self) {
        // Freeing its buffers could wait for a thread that the fork did not copy.
        if is_forked() {
            std::mem::forget(self.0.take());
        }
    }
}

impl Simulation {
    fn start(state: State, options: &Options, notes: Vec<String>) -> Result<Self, Failure> {
        let simulation = holmberg::Simulation::new(state, shared_hardware(options))?;
        let resumed = simulation
            .not_resumed()
            .map(|reason| format!("The run goes on from its particles, not bit for bit: {reason}."));
        let notes = notes.into_iter().chain(resumed).chain(keep_hardware(simulation.hardware())).collect();
        Ok(Self(Some(Mutex::new(Running { simulation, guard: None, notes }))))
    }

    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Running) -> Result<T, Failure> + Send,
    ) -> PyResult<T> {
        detached(py, || {
            let running = self.0.as_ref().and_then(|running| running.lock().ok());
            let mut running =
                running.ok_or_else(|| Failure::Broken("this simulation was lost to an earlier fault".to_owned()))?;
            let (outcome, note) = (work(&mut running), keep_hardware(running.simulation.hardware()));
            running.notes.extend(note);
            outcome
        })
    }

    fn read<T: Send>(&self, py: Python<'_>, take: impl FnOnce(&State) -> T + Send) -> PyResult<T> {
        self.with(py, |running| Ok(take(running.simulation.state()?)))
    }

    fn picture(&self, py: Python<'_>, size: [u32; 2], framing: &str) -> PyResult<Picture> {
        self.with(py, |running| Ok(running.simulation.picture(size, &parsed_json("the view", framing)?)?))
    }
}

#[pymethods]
impl Simulation {
    #[staticmethod]
    fn load(py: Python<'_>, input: PathBuf, options: Pairs) -> PyResult<Self> {
        detached(py, || {
            let options = Options::parse(&options)?;
            let (state, notes) = options.load(input)?;
            Self::start(state, &options, notes)
        })
    }

    #[staticmethod]
    fn from_arrays(
        py: Python<'_>,
        mass: PyReadonlyArray1<f64>,
        motion: (Vectors, Vectors),
        radius: PyReadonlyArray1<f64>,
        softening: Option<PyReadonlyArray1<f64>>,
        options: Pairs,
    ) -> PyResult<Self> {
        let columns = columns_of(&mass, &motion, &radius, softening.as_ref())?;
        detached(py, || {
            let mut state = columns.state()?;
            let options = Options::parse(&options)?;
            let notes = options.apply(&mut state)?;
            Self::start(state, &options, notes)
        })
    }

    /// What the user should be told, since the last call.
    fn take_notes(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |running| Ok(std::mem::take(&mut running.notes)))
    }

    /// Works for up to `seconds`, and says whether it came to the time or the count of steps.
    fn advance(&self, py: Python<'_>, time: f64, steps: u64, seconds: f64) -> PyResult<bool> {
        self.with(py, |Running { simulation, guard, notes }| {
            let direction = simulation.direction();
            simulation.head_for(time)?;
            let guard = match guard {
                Some(guard) if simulation.direction() == direction => guard,
                _ => guard.insert(EnergyGuard::new(simulation)?),
            };
            let has_arrived = simulation
                .advance(Target::Either { time, steps }, Instant::now() + Duration::from_secs_f64(seconds))?;
            if guard.is_due(simulation) || (has_arrived && guard.is_due_at_a_stop(simulation)) {
                notes.extend(guard.check(simulation)?.1);
            }
            Ok(has_arrived)
        })
    }

    fn settle(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |running| Ok(running.simulation.settle()?))
    }

    /// The time, as a number and as text, and the count of steps. It does not wait for the device.
    fn clock(&self, py: Python<'_>) -> PyResult<(f64, String, u64)> {
        self.with(py, |Running { simulation, .. }| {
            Ok((simulation.time(), simulation.last_state().units().show_time(simulation.time()), simulation.steps()))
        })
    }

    /// The title, the name of the units, G, and the scene's duration.
    fn about(&self, py: Python<'_>) -> PyResult<(String, String, f64, Option<f64>)> {
        self.with(py, |running| {
            let state = running.simulation.last_state();
            let units = serde_json::json!(state.units()).as_str().unwrap_or_default().to_owned();
            Ok((
                state.presentation.title.clone(),
                units,
                state.settings.gravitational_constant(),
                state.presentation.duration,
            ))
        })
    }

    fn count(&self, py: Python<'_>) -> PyResult<usize> {
        self.read(py, |state| state.bodies.len())
    }

    fn id<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<BodyId>>> {
        Ok(PyArray1::from_vec(py, self.read(py, |state| copied(&state.bodies.id))?))
    }

    fn numbers<'py>(&self, py: Python<'py>, column: &str) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let numbers = self.read(py, |state| match column {
            "mass" => copied(&state.bodies.mass),
            "radius" => copied(&state.bodies.radius),
            _ => state
                .settings
                .softening
                .map_or_else(|| copied(&state.bodies.softening), |length| vec![length; state.bodies.len()]),
        });
        Ok(PyArray1::from_vec(py, numbers?))
    }

    fn vectors<'py>(&self, py: Python<'py>, column: &str) -> PyResult<Table<'py>> {
        let vectors = self.read(py, |State { bodies, .. }| {
            copied(if column == "position" { &bodies.position } else { &bodies.velocity })
        })?;
        table(py, vectors)
    }

    /// The slot and the name of each body that has one.
    fn names(&self, py: Python<'_>) -> PyResult<(Vec<usize>, Vec<String>)> {
        self.read(py, |State { bodies, .. }| {
            let slots = bodies.identities.keys().filter_map(|&id| bodies.slot(id));
            slots.map(|slot| (slot, bodies.name(slot).to_owned())).unzip()
        })
    }

    /// The names of the groups, and each body's index into them.
    fn groups<'py>(&self, py: Python<'py>) -> PyResult<(Vec<String>, Bound<'py, PyArray1<u32>>)> {
        let (names, indices) = self.read(py, |State { bodies, .. }| {
            (bodies.groups.iter().map(|group| group.name.clone()).collect(), copied(&bodies.group))
        })?;
        Ok((names, PyArray1::from_vec(py, indices)))
    }

    fn field<'py>(&self, py: Python<'py>) -> PyResult<Field<'py>> {
        field_arrays(py, self.with(py, |running| Ok(parted(&running.simulation.field()?.1)))?)
    }

    /// The kinetic, potential and dissipated energies, and the momentum.
    fn totals(&self, py: Python<'_>) -> PyResult<(f64, f64, f64, [f64; 3])> {
        let totals = self.with(py, |running| Ok(running.simulation.totals()?))?;
        Ok((totals.kinetic, totals.potential, totals.spent, totals.momentum.to_array()))
    }

    /// `keys` are those of a scene's `[[body]]`, as JSON.
    fn add(&self, py: Python<'_>, keys: &str) -> PyResult<BodyId> {
        self.with(py, |running| {
            let state = running.simulation.state()?;
            let (id, body) = (state.bodies.next_id(), parsed_json::<BodyKeys>("the body", keys)?.body(state)?);
            running.edit(Edit::Add(body)).map(|()| id)
        })
    }

    /// Gives the first of the new ids.
    fn extend(
        &self,
        py: Python<'_>,
        mass: PyReadonlyArray1<f64>,
        motion: (Vectors, Vectors),
        radius: PyReadonlyArray1<f64>,
        softening: PyReadonlyArray1<f64>,
    ) -> PyResult<BodyId> {
        let columns = columns_of(&mass, &motion, &radius, Some(&softening))?;
        self.with(py, |running| {
            let bodies = columns.state()?.bodies;
            let id = running.simulation.last_state().bodies.next_id();
            running.edit(Edit::Join(Box::new(bodies))).map(|()| id)
        })
    }

    fn remove(&self, py: Python<'_>, names: Vec<String>) -> PyResult<()> {
        self.with(py, |running| running.ids(&names).and_then(|ids| running.edit(Edit::Remove(ids))))
    }

    fn shift(&self, py: Python<'_>, names: Vec<String>, position: [f64; 3], velocity: [f64; 3]) -> PyResult<()> {
        let (position, velocity) = (position.into(), velocity.into());
        self.with(py, |running| {
            running.ids(&names).and_then(|ids| running.edit(Edit::Shift { ids, position, velocity }))
        })
    }

    /// The primary's id and the elements. `names` has the body, and may then have its primary.
    fn orbit(&self, py: Python<'_>, names: Vec<String>) -> PyResult<(BodyId, Numbers)> {
        self.with(py, |running| {
            let (state, slots) = running.slots(&names)?;
            let orbit = slots.first().and_then(|&slot| state.orbit(slot, slots.get(1).copied()));
            let orbit = orbit
                .ok_or_else(|| Failure::Refused("`body`: no heavier body holds it; name one as `around`".to_owned()))?;
            let elements = [
                ("semi_major_axis", orbit.semi_major_axis),
                ("pericentre", orbit.pericentre),
                ("eccentricity", orbit.eccentricity),
                ("inclination", orbit.inclination),
                ("ascending_node", orbit.ascending_node),
                ("argument_of_pericentre", orbit.argument_of_pericentre),
                ("mean_anomaly", orbit.mean_anomaly),
                ("period", orbit.period),
            ];
            Ok((orbit.around, elements.into()))
        })
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.with(py, |running| Ok(running.simulation.save(path)?))
    }

    /// `framing` has the fields of [`holmberg::Framing`], as JSON.
    fn rgb<'py>(&self, py: Python<'py>, size: [u32; 2], framing: &str) -> PyResult<Bound<'py, PyArray1<u8>>> {
        Ok(PyArray1::from_vec(py, self.picture(py, size, framing)?.rgb()))
    }

    fn png(&self, py: Python<'_>, size: [u32; 2], framing: &str) -> PyResult<Vec<u8>> {
        let mut file = Vec::new();
        self.picture(py, size, framing)?.encode(&mut file)?;
        Ok(file)
    }
}
