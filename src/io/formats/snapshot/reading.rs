//! Reads a snapshot, or one rank's share of it, from however many files it is in.

use super::{Description, RestartBlock, VERSION, ValueType};
use crate::io::Loaded;
use crate::io::disk::file_set;
use crate::io::formats::foreign;
use crate::io::formats::hdf5::{Number, Source};
use crate::model::parallel::zeros;
use crate::model::{Bodies, BodyId, Checkpoint, Column, Group, Result, State, Values};
use crate::ranks::Ranks;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

impl RestartBlock {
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

fn rows<T: Number>(source: &Source, name: &str, width: usize) -> Result<Vec<T>> {
    let name = format!("Holmberg/{name}");
    let length = source.dataset(&name)?.1;
    crate::model::check_memory(length as u64 / 4, 4 * size_of::<T>() as u64, 0)?;
    let mut values = zeros(length);
    source.read_into(&name, width.clamp(1, 64), &mut values).map(|()| values)
}

fn list<T: Number>(source: &Source, name: &str) -> Result<Vec<T>> {
    rows(source, name, 1)
}

/// This rank's share of a snapshot, which may be another code's.
pub fn read(path: &Path, ranks: Ranks) -> Result<Loaded> {
    let first = file_set::first_file(path);
    let source = Source::open(&first)?;
    match source.attribute("Holmberg", "Version").as_deref() {
        None => source.read_foreign(ranks),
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

fn is_before_version_3(source: &Source) -> bool {
    source.attribute("Holmberg", "Version").is_some_and(|version| version.first() < Some(&3.0))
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
        let mut block = described.checkpoint.take();
        let mut state = read_own(&source, described, None)?;
        if let Some(block) = block.as_mut().filter(|_| is_before_version_3(&source)) {
            let is_unchanged = block.fingerprint == state.digest_in_order(&state.bodies);
            block.fingerprint = if is_unchanged { state.fingerprint() } else { block.fingerprint };
        }
        let is_changed = || block.as_ref().is_none_or(|block| block.fingerprint != state.fingerprint());
        if !ranks.any(ranks.are_several() && is_changed())? {
            state.checkpoint = block.map(|block| Arc::new(block.read(&source)));
        }
        return Ok(state);
    }
    let count_in = |path: &PathBuf| Ok(Source::open(path)?.counts()?.iter().sum::<f64>() as usize);
    let counts = files.iter().map(count_in).collect::<Result<Vec<usize>>>()?;
    let own = ranks.share(counts.iter().sum());
    let mut passed = 0;
    let mut share = None::<State>;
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

/// All the bodies of a file, each run of a type straight into its place. `None` unless the runs match the header.
fn read_runs(source: &Source, runs: &[(usize, usize)]) -> Result<Option<Bodies>> {
    let counts = source.counts()?;
    let in_runs = |kind: usize| runs.iter().filter(|run| run.0 == kind).map(|run| run.1 as f64).sum::<f64>();
    let are_sound = !runs.is_empty() && runs.iter().all(|&(kind, length)| kind < counts.len() && length > 0);
    if !are_sound || (0..counts.len()).any(|kind| in_runs(kind) != counts[kind]) {
        return Ok(None);
    }
    runs.iter().try_for_each(|&(kind, _)| source.count_of(kind, counts[kind]).map(drop))?;
    let mut bodies = Bodies::default();
    foreign::make_room(&mut bodies, counts.iter().sum::<f64>() as u64, 0.0, Group::named(""))?;
    let mut rows_read = vec![0; counts.len()];
    let mut first = 0;
    for &(kind, length) in runs {
        source.read_type(kind, (rows_read[kind], counts[kind] as usize), &mut bodies, first..first + length)?;
        rows_read[kind] += length;
        first += length;
    }
    Ok(Some(bodies))
}

/// The bodies of one file, or only `rows` of them, which count in id order.
fn read_own(source: &Source, mut described: Description, rows: Option<Range<usize>>) -> Result<State> {
    let mut bodies = Bodies::default();
    let count = source.counts()?.iter().sum::<f64>() as usize;
    if let Some(rows) = &rows {
        let (low, starts) = cut(source, rows.start, described.next_id)?;
        let (high, ends) = cut(source, rows.end, described.next_id)?;
        source.add_to(&mut bodies, |kind, _| starts[kind]..ends[kind])?;
        if bodies.len() != rows.len() || !bodies.id.iter().all(|id| (low..high).contains(id)) {
            return Err(
                source.refuse("another program has reordered its bodies; `holmberg convert` restores the order")
            );
        }
        described.identities.retain(|id, _| (low..high).contains(id));
    } else if let Some(in_order) = read_runs(source, &described.type_runs)? {
        bodies = in_order;
    } else {
        source.add_to(&mut bodies, |_, count| 0..count)?;
    }
    bodies.sort_by_id();
    let place = (rows.map_or(0, |rows| rows.start), count);
    let mut pinned = vec![0u8; bodies.len()];
    source.read_rows("Holmberg/Group", 1, place, &mut bodies.group)?;
    let has = |name: &str| source.file.dataset(name).is_ok();
    if has("Holmberg/Radius") {
        source.read_rows("Holmberg/Radius", 1, place, &mut bodies.radius)?;
    }
    if has("Holmberg/Pinned") {
        source.read_rows("Holmberg/Pinned", 1, place, &mut pinned)?;
    }
    // The lengths beside the particles are those in force, which the settings may have overridden.
    if has("Holmberg/Softening") {
        source.read_rows("Holmberg/Softening", 1, place, &mut bodies.softening)?;
    } else if described.settings.softening.is_some() || is_before_version_3(source) {
        bodies.softening = zeros(bodies.len());
    }
    let state = described.state(bodies, &pinned).map_err(|cause| damaged(source, cause))?;
    foreign::finish(state, source.path).map(|loaded| loaded.state)
}
