//! Our snapshots: GADGET-style HDF5, with everything else in the group `/Holmberg`.

use super::hdf5::Source;
use super::hdf5_writer::{Census, write_standard};
use super::replace::replace_by_path;
use super::{Loaded, file_set, foreign};
use crate::model::{
    Bodies, BodyId, Checkpoint, Column, Group, Identity, Presentation, Result, Settings, State, Values, World,
};
use crate::ranks::Ranks;
use rust_hdf5::dataset::ReadNumeric;
use rust_hdf5::types::H5Type;
use rust_hdf5::{H5File, H5Group};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const VERSION: u32 = 2;

/// `/Holmberg/Description`, as JSON.
#[derive(Serialize, Deserialize)]
pub struct Description {
    /// Of the bodies.
    #[serde(default)]
    pub count: u64,
    /// The same in all the files of one snapshot, and zero if it has only one.
    #[serde(default)]
    set: u64,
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

pub fn write(path: &Path, state: &State, potential: Option<&[f64]>, ranks: Ranks) -> Result<()> {
    let fingerprints = ranks.gather(ranks.are_several().then(|| state.fingerprint()).as_slice())?;
    let (set, census) =
        (fingerprints.into_iter().fold(0, u64::wrapping_add), ranks.gather(&[Census::of(&state.bodies)])?);
    let description = Description {
        checkpoint: state.checkpoint.as_deref().map(RestartBlock::describing),
        set,
        ..Description::of(state)
    };
    let fill = |draft: &Path| -> rust_hdf5::Result<()> {
        let file = H5File::options().no_locking().create(draft)?;
        write_standard(&file, state, potential, (&census, ranks.own))?;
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
    Ok(())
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

/// This rank's share of a snapshot, which may be another code's.
pub fn read(path: &Path, ranks: Ranks) -> Result<Loaded> {
    let first = file_set::first_file(path);
    let source = Source::open(&first)?;
    match source.attribute("Holmberg", "Version").as_deref() {
        None => foreign::finish(source.read_foreign(ranks)?, path),
        Some([version]) if (1.0..=f64::from(VERSION)).contains(version) => {
            read_share(&file_set::files(path)?, ranks).map(|state| Loaded { state, ..Loaded::default() })
        }
        Some(version) => {
            let version = version.first().copied().unwrap_or_default();
            Err(source.refuse(format!(
                "this snapshot is of version {version}, from a newer Holmberg; this one reads up to version {VERSION}"
            )))
        }
    }
}

fn damaged(source: &Source, cause: impl std::fmt::Display) -> crate::model::Error {
    source.refuse(format!("its /Holmberg group is damaged: {cause}"))
}

fn description(source: &Source) -> Result<Description> {
    serde_json::from_slice(&list::<u8>(source, "Description")?).map_err(|cause| damaged(source, cause))
}

/// With a file for each rank, each reads its own. Otherwise the restart block keeps only what says which run it is from.
fn read_share(files: &[PathBuf], ranks: Ranks) -> Result<State> {
    let first = description(&Source::open(&files[0])?)?;
    let open = |path| {
        let source = Source::open(path)?;
        let described = description(&source)?;
        match (described.set, &described.groups) == (first.set, &first.groups) {
            true => Ok((source, described)),
            false => Err(source.refuse(format!("it is not from the same snapshot as {}", files[0].display()))),
        }
    };
    if files.len() == ranks.count {
        let (source, mut described) = open(&files[ranks.own])?;
        let block = described.checkpoint.take();
        let mut state = read_own(&source, described, None)?;
        let is_changed = || block.as_ref().is_none_or(|block| block.fingerprint != state.fingerprint());
        if !ranks.any(ranks.are_several() && is_changed())? {
            state.checkpoint = block.map(|block| Arc::new(block.read(&source)));
        }
        return Ok(state);
    }
    let count_in = |path: &PathBuf| Ok(Source::open(path)?.counts()?.iter().sum::<f64>() as usize);
    let counts = files.iter().map(count_in).collect::<Result<Vec<usize>>>()?;
    let (own, mut passed, mut share) = (ranks.share(counts.iter().sum()), 0, None::<State>);
    for (path, count) in files.iter().zip(counts) {
        let rows = own.start.saturating_sub(passed)..own.end.saturating_sub(passed).min(count);
        passed += count;
        if !rows.is_empty() {
            let (source, described) = open(path)?;
            let part = read_own(&source, described, Some(rows).filter(|rows| rows.len() < count))?;
            match &mut share {
                Some(share) => share.bodies.join(part.bodies),
                None => share = Some(part),
            }
        }
    }
    let mut state = foreign::finish(share.unwrap_or_default(), &files[0])?.state;
    state.checkpoint = first.checkpoint.map(|RestartBlock { version, fields, .. }| {
        let mut checkpoint = Checkpoint { version, fingerprint: state.fingerprint(), fields, columns: BTreeMap::new() };
        checkpoint.put("ranks", files.len());
        Arc::new(checkpoint)
    });
    Ok(state)
}

/// The least id that has `rank` bodies below it, and how many of each type those are. Each type is in id order.
fn cut(source: &Source, rank: usize, next_id: BodyId) -> Result<(BodyId, Vec<usize>)> {
    fn least(mut range: Range<u64>, holds: impl Fn(u64) -> Result<bool>) -> Result<u64> {
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end - 1);
            range = if holds(middle)? { range.start..middle } else { middle + 1..range.end };
        }
        Ok(range.start)
    }
    let counts = source.counts()?;
    let below = |id: BodyId| -> Result<Vec<usize>> {
        let of_kind = |(kind, &count): (usize, &f64)| {
            let reaches = |row: u64| {
                let mut found = [0];
                let name = format!("PartType{kind}/ParticleIDs");
                source.read_rows::<u64>(&name, 1, (row as usize, count as usize), &mut found).map(|()| found[0] >= id)
            };
            least(0..count as u64, reaches).map(|row| row as usize)
        };
        counts.iter().enumerate().map(of_kind).collect()
    };
    let id = least(0..next_id, |id| Ok(below(id)?.iter().sum::<usize>() >= rank))?;
    Ok((id, below(id)?))
}

/// The bodies of one file, or only `rows` of them, which count in id order.
fn read_own(source: &Source, mut described: Description, rows: Option<Range<usize>>) -> Result<State> {
    let (mut bodies, count) = (Bodies::default(), source.counts()?.iter().sum::<f64>() as usize);
    if let Some(rows) = &rows {
        let ((low, starts), (high, ends)) =
            (cut(source, rows.start, described.next_id)?, cut(source, rows.end, described.next_id)?);
        source.add_to(&mut bodies, |kind, _| starts[kind]..ends[kind])?;
        if bodies.len() != rows.len() || !bodies.id.iter().all(|id| (low..high).contains(id)) {
            return Err(
                source.refuse("another program has reordered its bodies; `holmberg convert` restores the order")
            );
        }
        described.identities.retain(|id, _| (low..high).contains(id));
    } else {
        source.add_to(&mut bodies, |_, count| 0..count)?;
    }
    bodies.sort_by_id();
    let (place, mut pinned) = ((rows.map_or(0, |rows| rows.start), count), vec![0u8; bodies.len()]);
    source.read_rows("Holmberg/Group", 1, place, &mut bodies.group)?;
    source.read_rows("Holmberg/Radius", 1, place, &mut bodies.radius)?;
    source.read_rows("Holmberg/Pinned", 1, place, &mut pinned)?;
    // The lengths beside the particles are those in force, which the settings may have overridden.
    bodies.softening.fill(0.0);
    if source.file.dataset("Holmberg/Softening").is_ok() {
        source.read_rows("Holmberg/Softening", 1, place, &mut bodies.softening)?;
    }
    let state = described.state(bodies, &pinned).map_err(|cause| damaged(source, cause))?;
    foreign::finish(state, source.path).map(|loaded| loaded.state)
}
