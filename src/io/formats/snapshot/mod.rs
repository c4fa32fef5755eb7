//! Our snapshots: GADGET-style HDF5, with everything else in the group `/Holmberg`.

mod reading;

pub use reading::read;

use super::hdf5_writer::{Census, Types, write_standard};
use crate::io::disk::file_set;
use crate::io::disk::replace::replace_by_path;
use crate::model::parallel::tabulate;
use crate::model::{
    Bodies, BodyId, Checkpoint, Column, Group, Identity, Presentation, Result, Settings, State, Values, World,
};
use crate::ranks::Ranks;
use rust_hdf5::types::H5Type;
use rust_hdf5::{H5File, H5Group};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

const VERSION: u32 = 3;
/// Beyond this many runs of one particle type, reading each by itself would be slower than sorting the bodies.
const MOST_TYPE_RUNS: usize = 64;

/// `/Holmberg/Description`, as JSON.
#[derive(Serialize, Deserialize)]
pub struct Description {
    /// Of the bodies.
    #[serde(default)]
    pub count: u64,
    /// The same in all the files of one snapshot, and zero if it has only one.
    #[serde(default)]
    set: u64,
    /// The particle type and the length of each run of bodies, in id order. It may be empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    type_runs: Vec<(usize, usize)>,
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
            set: 0,
            type_runs: Vec::new(),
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
            || bodies.count_where(|slot| bodies.group[slot] as usize >= self.groups.len()) > 0
        {
            return Err("its columns do not match the bodies".to_owned());
        }
        bodies.pinned = tabulate(pinned.len(), |slot| pinned[slot] != 0);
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
}

pub fn write(path: &Path, state: &State, potential: Option<&[f64]>, ranks: Ranks) -> Result<()> {
    let fingerprints = ranks.gather(ranks.are_several().then(|| state.fingerprint()).as_slice())?;
    let set = fingerprints.into_iter().fold(0, u64::wrapping_add);
    let types = Types::of(&state.bodies);
    let census = ranks.gather(&[Census::of(&state.bodies, &types)])?;
    let description = Description {
        checkpoint: state.checkpoint.as_deref().map(RestartBlock::describing),
        set,
        type_runs: types.runs(MOST_TYPE_RUNS),
        ..Description::of(state)
    };
    let fill = |draft: &Path| -> rust_hdf5::Result<()> {
        let file = H5File::options().no_locking().create(draft)?;
        write_standard(&file, (state, &types), potential, (&census, ranks.own))?;
        write_own(&file, state, &serde_json::to_vec(&description).map_err(std::io::Error::from)?)?;
        file.close_no_sync()
    };
    file_set::replace(path, ranks, |own| replace_by_path(own, |draft| fill(draft).map_err(std::io::Error::other)))
}

fn write_own(file: &H5File, state: &State, description: &[u8]) -> rust_hdf5::Result<()> {
    fn rows<T: H5Type>(group: &H5Group, name: &str, width: usize, values: &[T]) -> rust_hdf5::Result<()> {
        let shape = [(values.len() / width) as u64, width as u64];
        group.new_dataset::<T>().shape(&shape[..width.min(2)]).create(name)?.write_raw(values)
    }
    fn list<T: H5Type>(group: &H5Group, name: &str, values: &[T]) -> rust_hdf5::Result<()> {
        rows(group, name, 1, values)
    }
    let bodies = &state.bodies;
    let own = file.create_group("Holmberg")?;
    own.set_attr_numeric("Version", &VERSION)?;
    list(&own, "Description", description)?;
    list(&own, "Group", &bodies.group)?;
    if bodies.are_sized() {
        list(&own, "Radius", &bodies.radius)?;
    }
    // Without a length for all, the particles have their own beside them.
    if state.settings.softening.is_some() && bodies.are_softened() {
        list(&own, "Softening", &bodies.softening)?;
    }
    if bodies.are_any_pinned() {
        list::<u8>(&own, "Pinned", bytemuck::cast_slice(&bodies.pinned))?;
    }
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
    Ok(())
}
