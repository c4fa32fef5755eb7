//! What every call into the library passes through: the GIL, panics, forks, errors and the shared device.

use holmberg::{Error, Hardware, Options};
use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, OnceLock, PoisonError};

pyo3::create_exception!(
    holmberg,
    Stopped,
    PyRuntimeError,
    "The simulation cannot go on. The message has the time and the cause."
);

pub enum Failure {
    Library(Error),
    Refused(String),
    Broken(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Library(Error::File { path, source }) => match source.raw_os_error().filter(|_| cfg!(unix)) {
                Some(number) => PyOSError::new_err((number, source.kind().to_string(), path.into_os_string())),
                None => std::io::Error::new(source.kind(), Error::File { path, source }.to_string()).into(),
            },
            Failure::Library(error @ (Error::Input { .. } | Error::TooManyBodies { .. })) => {
                PyValueError::new_err(error.to_string())
            }
            Failure::Library(error @ Error::Stopped { .. }) => Stopped::new_err(error.to_string()),
            Failure::Library(error) => PyRuntimeError::new_err(error.to_string()),
            Failure::Refused(cause) => PyValueError::new_err(cause),
            Failure::Broken(cause) => PyRuntimeError::new_err(cause),
        }
    }
}

/// Whether this process is a fork of one that had used the library. It has none of that one's threads, so it would hang.
pub fn is_forked() -> bool {
    static FIRST_USER: OnceLock<u32> = OnceLock::new();
    *FIRST_USER.get_or_init(std::process::id) != std::process::id()
}

/// Runs `work` without the GIL.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T, Failure> + Send) -> PyResult<T> {
    if is_forked() {
        return Err(PyRuntimeError::new_err(
            "holmberg cannot be used after a fork of a process that has used it; use multiprocessing.get_context(\"spawn\")",
        ));
    }
    let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(work)));
    Ok(outcome.unwrap_or_else(|_| {
        Err(Failure::Broken("holmberg met a fault of its own; its place is on standard error".to_owned()))
    })?)
}

/// Fills in one of the library's types. A refusal names the key within `value`, or else `name`.
pub fn parsed<T: serde::de::DeserializeOwned>(name: &str, value: serde_json::Value) -> Result<T, Failure> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let place = error.path().iter().next_back().map_or_else(|| name.to_owned(), ToString::to_string);
        Failure::Refused(format!("`{place}`: {}", error.inner()))
    })
}

pub fn parsed_json<T: serde::de::DeserializeOwned>(name: &str, json: &str) -> Result<T, Failure> {
    parsed(name, serde_json::from_str(json).map_err(|cause| Failure::Refused(format!("{name}: {cause}")))?)
}

/// One for each adapter name that has been looked for.
static OPENED: Mutex<Vec<Hardware>> = Mutex::new(Vec::new());

/// What `options` ask for, with the device of an earlier call.
pub fn shared_hardware(options: &Options) -> Hardware {
    let (asked, opened) = (options.hardware(), OPENED.lock().unwrap_or_else(PoisonError::into_inner));
    let mut hardware = opened.iter().find(|known| known.adapter == asked.adapter).unwrap_or(&asked).clone();
    hardware.backend = asked.backend;
    hardware
}

/// Keeps the device for later calls. It gives a notice the first time that there proves to be none.
pub fn keep_hardware(hardware: &Hardware) -> Option<String> {
    let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    let is_new = hardware.has_looked() && opened.iter().all(|known| known.adapter != hardware.adapter);
    opened.extend(is_new.then(|| hardware.clone()));
    (is_new && hardware.lacks_adapter())
        .then(|| "There is no GPU adapter, so gravity is a direct sum on the CPU.".to_owned())
}
