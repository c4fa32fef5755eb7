//! Our snapshots: GADGET-style HDF5, with everything else in the group `/Holmberg`.

use super::hdf5::Source;
use super::hdf5_writer::write_standard;
use super::replace::replace_by_path;
use super::{Loaded, foreign};
use crate::model::{BodyId, Checkpoint, Group, Identity, Presentation, Result, Settings, State, World};
use rust_hdf5::dataset::ReadNumeric;
use rust_hdf5::types::H5Type;
use rust_hdf5::{H5File, H5Group};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

const VERSION: u32 = 1;

/// `/Holmberg/Description`, as JSON.
#[derive(Serialize, Deserialize)]
struct Description {
    time: f64,
    settings: Settings,
    world: World,
    presentation: Presentation,
    groups: Vec<Group>,
    identities: BTreeMap<BodyId, Identity>,
    next_id: BodyId,
    checkpoint: Option<CheckpointNotes>,
}

#[derive(Serialize, Deserialize)]
struct CheckpointNotes {
    fingerprint: u64,
    notes: BTreeMap<String, serde_json::Value>,
    arrays: Vec<String>,
}

pub fn write(path: &Path, state: &State) -> Result<()> {
    let bodies = &state.bodies;
    let description = Description {
        time: state.time,
        settings: state.settings,
        world: state.world.clone(),
        presentation: state.presentation.clone(),
        groups: bodies.groups.clone(),
        identities: bodies.identities.clone(),
        next_id: bodies.next_id(),
        checkpoint: state.checkpoint.as_deref().map(|Checkpoint { fingerprint, notes, arrays }| CheckpointNotes {
            fingerprint: *fingerprint,
            notes: notes.clone(),
            arrays: arrays.keys().cloned().collect(),
        }),
    };
    replace_by_path(path, |draft| {
        write_file(draft, state, &serde_json::to_vec(&description)?).map_err(std::io::Error::other)
    })
}

fn write_file(path: &Path, state: &State, description: &[u8]) -> rust_hdf5::Result<()> {
    fn list<T: H5Type>(group: &H5Group, name: &str, values: &[T]) -> rust_hdf5::Result<()> {
        group.new_dataset::<T>().shape([values.len() as u64]).create(name)?.write_raw(values)
    }
    let (file, bodies) = (H5File::options().no_locking().create(path)?, &state.bodies);
    write_standard(&file, state)?;
    let own = file.create_group("Holmberg")?;
    own.set_attr_numeric("Version", &VERSION)?;
    list(&own, "Description", description)?;
    list(&own, "Group", &bodies.group)?;
    list(&own, "Radius", &bodies.radius)?;
    list::<u8>(&own, "Pinned", bytemuck::cast_slice(&bodies.pinned))?;
    if let Some(checkpoint) = &state.checkpoint {
        let integrator = own.create_group("Integrator")?;
        checkpoint.arrays.iter().try_for_each(|(name, words)| list(&integrator, name, words))?;
    }
    file.close_no_sync()
}

fn list<T: ReadNumeric>(source: &Source, name: &str) -> Result<Vec<T>> {
    let name = format!("Holmberg/{name}");
    let length = source.dataset(&name)?.1;
    crate::model::check_memory(length as u64 / 4, 4 * size_of::<T>() as u64, 0)?;
    let mut values = vec![T::default(); length];
    source.read_into(&name, 1, &mut values).map(|()| values)
}

pub fn read(path: &Path) -> Result<Loaded> {
    let source = Source::open(path)?;
    match source.attribute("Holmberg", "Version").as_deref() {
        None => foreign::finish(source.read_foreign()?, path),
        Some([version]) if *version == f64::from(VERSION) => {
            read_own(&source).map(|state| Loaded { state, ..Loaded::default() })
        }
        Some(version) => {
            let version = version.first().copied().unwrap_or_default();
            Err(source.refuse(format!(
                "this snapshot is of version {version}, from a newer Holmberg; this one reads version {VERSION}"
            )))
        }
    }
}

fn read_own(source: &Source) -> Result<State> {
    let damaged = |cause: &dyn std::fmt::Display| source.refuse(format!("its /Holmberg group is damaged: {cause}"));
    let described: Description =
        serde_json::from_slice(&list::<u8>(source, "Description")?).map_err(|cause| damaged(&cause))?;
    let Description { time, settings, world, presentation, .. } = described;
    let mut state = State { time, settings, world, presentation, ..State::default() };
    state.validate().map_err(|cause| damaged(&cause))?;
    let bodies = &mut state.bodies;
    source.add_to(bodies)?;
    bodies.sort_by_id();
    source.read_into("Holmberg/Group", 1, &mut bodies.group)?;
    source.read_into("Holmberg/Radius", 1, &mut bodies.radius)?;
    let pinned: Vec<u8> = list(source, "Pinned")?;
    if pinned.len() != bodies.len() || bodies.group.iter().any(|&group| group as usize >= described.groups.len()) {
        return Err(damaged(&"its columns do not match the bodies"));
    }
    bodies.pinned = pinned.into_iter().map(|flag| flag != 0).collect();
    (bodies.groups, bodies.identities) = (described.groups, described.identities);
    bodies.reserve_ids(described.next_id.min(i64::MAX as u64));
    if let Some(CheckpointNotes { fingerprint, notes, arrays }) = described.checkpoint {
        let array = |name: String| Ok((name.clone(), list(source, &format!("Integrator/{name}"))?));
        state.checkpoint = Some(Arc::new(Checkpoint {
            fingerprint,
            notes,
            arrays: arrays.into_iter().map(array).collect::<Result<_>>()?,
        }));
    }
    foreign::finish(state, source.path).map(|loaded| loaded.state)
}
