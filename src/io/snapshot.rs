//! Our snapshots: GADGET-style HDF5, with everything else in the group `/Holmberg`.

use super::hdf5::Source;
use super::hdf5_writer::write_standard;
use super::replace::replace_by_path;
use super::{Loaded, foreign};
use crate::model::{
    Bodies, BodyId, Checkpoint, Column, Group, Identity, Presentation, Result, Settings, State, Values, World,
};
use rust_hdf5::dataset::ReadNumeric;
use rust_hdf5::types::H5Type;
use rust_hdf5::{H5File, H5Group};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

const VERSION: u32 = 2;

/// `/Holmberg/Description`, as JSON.
#[derive(Serialize, Deserialize)]
pub struct Description {
    /// Of the bodies.
    #[serde(default)]
    pub count: u64,
    time: f64,
    settings: Settings,
    #[serde(default)]
    softening_is_settled: bool,
    world: World,
    presentation: Presentation,
    groups: Vec<Group>,
    identities: BTreeMap<BodyId, Identity>,
    next_id: BodyId,
    checkpoint: Option<RestartBlock>,
}

impl Description {
    /// Without the checkpoint.
    pub fn of(state: &State) -> Self {
        let bodies = &state.bodies;
        Self {
            count: bodies.len() as u64,
            time: state.time,
            settings: state.settings,
            softening_is_settled: state.softening_is_settled,
            world: state.world.clone(),
            presentation: state.presentation.clone(),
            groups: bodies.groups.clone(),
            identities: bodies.identities.clone(),
            next_id: bodies.next_id(),
            checkpoint: None,
        }
    }

    /// Joins it to the columns that were stored beside it. The error is what is damaged.
    pub fn state(self, mut bodies: Bodies, pinned: &[u8]) -> std::result::Result<State, String> {
        if pinned.len() != bodies.len()
            || !bodies.id.is_sorted()
            || bodies.group.iter().any(|&group| group as usize >= self.groups.len())
        {
            return Err("its columns do not match the bodies".to_owned());
        }
        bodies.pinned = pinned.iter().map(|&flag| flag != 0).collect();
        (bodies.groups, bodies.identities) = (self.groups, self.identities);
        bodies.reserve_ids(
            self.next_id.min(i64::MAX as u64).max(bodies.id.last().map_or(0, |last| last.saturating_add(1))),
        );
        let Self { time, settings, softening_is_settled, world, presentation, .. } = self;
        let state = State { bodies, time, settings, softening_is_settled, world, presentation, checkpoint: None };
        state.validate().map(|()| state).map_err(|cause| cause.to_string())
    }
}

/// A checkpoint's fields, and the columns that are in `/Holmberg/Restart`.
#[derive(Serialize, Deserialize)]
struct RestartBlock {
    #[serde(default = "first_version")]
    version: u32,
    fingerprint: u64,
    /// Of a version 1 block, only the field that names its run is still read.
    #[serde(alias = "notes")]
    fields: BTreeMap<String, serde_json::Value>,
    #[serde(default)]
    columns: BTreeMap<String, (ValueType, usize)>,
}

fn first_version() -> u32 {
    1
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ValueType {
    U32,
    U64,
    F32,
    F64,
}

impl RestartBlock {
    fn describing(checkpoint: &Checkpoint) -> Self {
        let kind = |values: &Values| match values {
            Values::U32(_) => ValueType::U32,
            Values::U64(_) => ValueType::U64,
            Values::F32(_) => ValueType::F32,
            Values::F64(_) => ValueType::F64,
        };
        let columns =
            checkpoint.columns.iter().map(|(name, column)| (name.clone(), (kind(&column.values), column.width)));
        let Checkpoint { version, fingerprint, .. } = *checkpoint;
        Self { version, fingerprint, fields: checkpoint.fields.clone(), columns: columns.collect() }
    }

    /// A column that cannot be read is left out. The run then goes on from the particles, and says so.
    fn read(self, source: &Source) -> Checkpoint {
        let column = |(name, (kind, width)): (String, (ValueType, usize))| {
            let path = format!("Restart/{name}");
            let values = match kind {
                ValueType::U32 => rows(source, &path, width).map(Values::U32),
                ValueType::U64 => rows(source, &path, width).map(Values::U64),
                ValueType::F32 => rows(source, &path, width).map(Values::F32),
                ValueType::F64 => rows(source, &path, width).map(Values::F64),
            };
            Some((name, Column { width, values: values.ok()? }))
        };
        let Self { version, fingerprint, fields, columns } = self;
        Checkpoint { version, fingerprint, fields, columns: columns.into_iter().filter_map(column).collect() }
    }
}

pub fn write(path: &Path, state: &State, potential: Option<&[f64]>) -> Result<()> {
    let description =
        Description { checkpoint: state.checkpoint.as_deref().map(RestartBlock::describing), ..Description::of(state) };
    replace_by_path(path, |draft| {
        write_file(draft, state, potential, &serde_json::to_vec(&description)?).map_err(std::io::Error::other)
    })
}

fn write_file(path: &Path, state: &State, potential: Option<&[f64]>, description: &[u8]) -> rust_hdf5::Result<()> {
    fn rows<T: H5Type>(group: &H5Group, name: &str, width: usize, values: &[T]) -> rust_hdf5::Result<()> {
        let shape = [(values.len() / width) as u64, width as u64];
        group.new_dataset::<T>().shape(&shape[..width.min(2)]).create(name)?.write_raw(values)
    }
    fn list<T: H5Type>(group: &H5Group, name: &str, values: &[T]) -> rust_hdf5::Result<()> {
        rows(group, name, 1, values)
    }
    let (file, bodies) = (H5File::options().no_locking().create(path)?, &state.bodies);
    write_standard(&file, state, potential)?;
    let own = file.create_group("Holmberg")?;
    own.set_attr_numeric("Version", &VERSION)?;
    list(&own, "Description", description)?;
    list(&own, "Group", &bodies.group)?;
    list(&own, "Radius", &bodies.radius)?;
    if bodies.are_softened() {
        list(&own, "Softening", &bodies.softening)?;
    }
    list::<u8>(&own, "Pinned", bytemuck::cast_slice(&bodies.pinned))?;
    if let Some(checkpoint) = &state.checkpoint {
        let restart = own.create_group("Restart")?;
        for (name, Column { width, values }) in &checkpoint.columns {
            match values {
                Values::U32(values) => rows(&restart, name, *width, values),
                Values::U64(values) => rows(&restart, name, *width, values),
                Values::F32(values) => rows(&restart, name, *width, values),
                Values::F64(values) => rows(&restart, name, *width, values),
            }?;
        }
    }
    file.close_no_sync()
}

fn rows<T: ReadNumeric>(source: &Source, name: &str, width: usize) -> Result<Vec<T>> {
    let name = format!("Holmberg/{name}");
    let length = source.dataset(&name)?.1;
    crate::model::check_memory(length as u64 / 4, 4 * size_of::<T>() as u64, 0)?;
    let mut values = vec![T::default(); length];
    source.read_into(&name, width.clamp(1, 64), &mut values).map(|()| values)
}

fn list<T: ReadNumeric>(source: &Source, name: &str) -> Result<Vec<T>> {
    rows(source, name, 1)
}

pub fn read(path: &Path) -> Result<Loaded> {
    let source = Source::open(path)?;
    match source.attribute("Holmberg", "Version").as_deref() {
        None => foreign::finish(source.read_foreign()?, path),
        Some([version]) if (1.0..=f64::from(VERSION)).contains(version) => {
            read_own(&source).map(|state| Loaded { state, ..Loaded::default() })
        }
        Some(version) => {
            let version = version.first().copied().unwrap_or_default();
            Err(source.refuse(format!(
                "this snapshot is of version {version}, from a newer Holmberg; this one reads up to version {VERSION}"
            )))
        }
    }
}

fn read_own(source: &Source) -> Result<State> {
    let damaged = |cause: &dyn std::fmt::Display| source.refuse(format!("its /Holmberg group is damaged: {cause}"));
    let mut described: Description =
        serde_json::from_slice(&list::<u8>(source, "Description")?).map_err(|cause| damaged(&cause))?;
    let mut bodies = Bodies::default();
    source.add_to(&mut bodies)?;
    bodies.sort_by_id();
    source.read_into("Holmberg/Group", 1, &mut bodies.group)?;
    source.read_into("Holmberg/Radius", 1, &mut bodies.radius)?;
    // The lengths beside the particles are those in force, which the settings may have overridden.
    bodies.softening.fill(0.0);
    if source.file.dataset("Holmberg/Softening").is_ok() {
        source.read_into("Holmberg/Softening", 1, &mut bodies.softening)?;
    }
    let block = described.checkpoint.take();
    let mut state = described.state(bodies, &list(source, "Pinned")?).map_err(|cause| damaged(&cause))?;
    state.checkpoint = block.map(|block| Arc::new(block.read(source)));
    foreign::finish(state, source.path).map(|loaded| loaded.state)
}
