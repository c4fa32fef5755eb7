//! What the tools do to a session. Each goes through one edit path, and can be undone.

use super::history::{Timeline, Undo, along};
use super::report::SELECTION_SAMPLE;
use crate::model::{Bodies, Body, BodyId, Edit, Error, Identity, Result, Settings, State, World};
use crate::render::{Area, Shot, pick};
use crate::sandbox::{OrbitPlan, Recipe, Session};
use crate::simulation::Simulation;
use glam::DVec3;
use std::sync::Arc;

/// Edits in a row with the same number are undone together.
pub type Gesture = Option<u64>;

/// The edit that takes `edit` back whatever the time, if there is one.
fn inverse(edit: &Edit, state: &State) -> Option<Edit> {
    match edit {
        Edit::Restyle(id, _) => Some(Edit::Restyle(*id, state.bodies.identities.get(id).cloned().unwrap_or_default())),
        Edit::Settings(_) => Some(Edit::Settings(state.settings)),
        Edit::World(_) => Some(Edit::World(state.world.clone())),
        _ => None,
    }
}

/// From this many bodies, undo takes back an edit of a few of them in the present. Going back to the moment of the edit
/// would mean downloading the whole state for each.
const UNDONE_IN_PLACE_FROM: usize = 100_000;

/// Adds the rest of each crowd that is mostly among `ids`, so that a galaxy is thrown with its halo
/// and its outskirts. A dark group follows the group before it.
fn with_their_groups(bodies: &Bodies, ids: Vec<BodyId>) -> Vec<BodyId> {
    const LEAST_CROWD: usize = 50;
    let mut sizes = vec![0; bodies.groups.len()];
    let mut boxed = vec![0; bodies.groups.len()];
    bodies.group.iter().for_each(|&group| sizes[group as usize] += 1);
    let grouped = ids.iter().filter_map(|&id| Some((id, bodies.group[bodies.slot(id)?] as usize)));
    grouped.clone().for_each(|(_, group)| boxed[group] += 1);
    let mut whole: Vec<bool> = Vec::new();
    for (index, group) in bodies.groups.iter().enumerate() {
        let mostly = !group.name.is_empty() && sizes[index] >= LEAST_CROWD && 4 * boxed[index] >= 3 * sizes[index];
        whole.push(mostly || (group.dark && whole.last() == Some(&true) && 10 * boxed[index] >= sizes[index]));
    }
    // Another galaxy's strays stay with their own.
    let takes_crowds = whole.contains(&true);
    let singles = grouped
        .filter(|&(_, group)| !(takes_crowds && sizes[group] >= LEAST_CROWD && 10 * boxed[group] < sizes[group]));
    let crowds = bodies.id.iter().zip(&bodies.group).filter(|(_, group)| whole[**group as usize]);
    singles.map(|(id, _)| id).chain(crowds.map(|(&id, _)| id)).collect()
}

impl Session {
    pub fn edit(&mut self, edits: Vec<Edit>, gesture: Gesture) -> Result<()> {
        let continues = gesture.is_some() && gesture == self.history.gesture;
        let back = match &edits[..] {
            _ if continues => None,
            [only] => Some(self.way_back(Some(only))?),
            _ => Some(self.way_back(None)?),
        };
        self.apply(edits)?;
        self.history.gesture = gesture;
        back.into_iter().for_each(|back| self.history.push(back));
        Ok(())
    }

    pub(in crate::sandbox) fn way_back(&mut self, edit: Option<&Edit>) -> Result<Undo> {
        let timeless = edit.and_then(|edit| inverse(edit, self.view.simulation.last_state()));
        let is_large = self.view.simulation.count() >= UNDONE_IN_PLACE_FROM;
        let in_place = edit.filter(|_| is_large).map(|edit| self.inverse_now(edit)).transpose()?.flatten();
        match timeless.or(in_place) {
            Some(edit) => Ok(Undo::Edit(Box::new(edit))),
            None => Ok(Undo::State(Arc::new(self.simulation().resumable_state()?.clone()))),
        }
    }

    /// The edit that takes back an edit of a few bodies, as they are now. A removed body comes back under a new id.
    fn inverse_now(&mut self, edit: &Edit) -> Result<Option<Edit>> {
        let next_id = self.view.simulation.last_state().bodies.next_id();
        Ok(match edit {
            Edit::Add(_) => Some(Edit::Remove(vec![next_id])),
            Edit::Join(bodies) => Some(Edit::Remove((next_id..).take(bodies.len()).collect())),
            Edit::Replace(id, _) => self.bodies_now(&[*id])?.pop().map(|body| Edit::Replace(*id, body)),
            Edit::Shift { ids, position, velocity } => {
                Some(Edit::Shift { ids: ids.clone(), position: -position, velocity: -velocity })
            }
            Edit::Remove(ids) if ids.len() <= SELECTION_SAMPLE => {
                Some(Edit::Join(Box::new(self.bodies_now(ids)?.into_iter().collect())))
            }
            _ => None,
        })
    }

    /// Those of up to [`SELECTION_SAMPLE`] bodies that are still there.
    fn bodies_now(&mut self, ids: &[BodyId]) -> Result<Vec<Body>> {
        if self.view.simulation.count() < UNDONE_IN_PLACE_FROM {
            let bodies = &self.simulation().state()?.bodies;
            return Ok(ids.iter().filter_map(|&id| bodies.slot(id)).map(|slot| bodies.body(slot)).collect());
        }
        let sample = self.view.present(ids)?.1;
        let bodies = &self.view.simulation.last_state().bodies;
        Ok(ids.iter().filter_map(|&id| sample.body(id)?.completed(bodies)).collect())
    }

    fn apply(&mut self, edits: Vec<Edit>) -> Result<()> {
        let moves = edits.iter().any(Edit::changes_motion);
        let moved = |edit: &Edit| match edit {
            Edit::Shift { ids, .. } => ids.clone(),
            Edit::Replace(id, _) => vec![*id],
            _ => Vec::new(),
        };
        let mut moved: Vec<BodyId> = edits.iter().flat_map(moved).collect();
        moved.sort_unstable();
        let direction = self.view.simulation.direction();
        self.simulation().edit(edits)?;
        self.note_direction(direction);
        self.view.refresh(|id| moved.binary_search(&id).is_ok())?;
        self.challenge.iter_mut().for_each(|challenge| challenge.disturb(|id| moved.binary_search(&id).is_ok()));
        if moves {
            self.timeline.cut(self.time());
            self.monitor.restart();
        }
        self.is_edited = true;
        self.monitor.refresh_rows();
        self.unsaved.touch();
        self.stale = true;
        Ok(())
    }

    /// The timeline runs one way, so it starts afresh if time has turned round since it went in `direction`.
    fn note_direction(&mut self, direction: f64) {
        if self.view.simulation.direction() != direction {
            self.timeline = Timeline::default();
            self.playhead.pause();
        }
    }

    /// Goes to another state, and stops there.
    pub(in crate::sandbox) fn restore(&mut self, mut state: State) -> Result<()> {
        state.bodies.reserve_ids(self.view.simulation.last_state().bodies.next_id());
        let direction = self.view.simulation.direction();
        self.view.replace(Simulation::new(state, self.hardware.clone())?)?;
        self.note_direction(direction);
        self.restored += 1;
        self.challenge.iter_mut().for_each(|challenge| challenge.disturb(|_| true));
        self.monitor.restart();
        self.pause()
    }

    pub fn undo(&mut self) -> Result<()> {
        let Some(entry) = self.history.undo.pop() else { return Ok(()) };
        self.go_back(entry).map(|forward| self.history.redo.push(forward))
    }

    pub fn redo(&mut self) -> Result<()> {
        let Some(entry) = self.history.redo.pop() else { return Ok(()) };
        self.go_back(entry).map(|back| self.history.undo.push(back))
    }

    fn go_back(&mut self, entry: Undo) -> Result<Undo> {
        self.history.gesture = None;
        match entry {
            Undo::Edit(edit) => {
                let opposite = self.way_back(Some(&edit))?;
                self.apply(vec![*edit]).map(|()| opposite)
            }
            Undo::State(state) => {
                let opposite = self.way_back(None).unwrap_or_else(|_| Undo::State(state.clone()));
                self.restore(Arc::unwrap_or_clone(state))?;
                self.timeline.cut(self.time());
                self.unsaved.touch();
                Ok(opposite)
            }
        }
    }

    /// Goes to the checkpoint nearest `time`. Minus infinity is the start.
    pub fn rewind(&mut self, time: f64, gesture: Gesture) -> Result<()> {
        let away = |state: &Arc<State>| (along(state) - time.max(-1e300)).abs();
        let Some(state) = self.timeline.states.iter().min_by(|a, b| away(a).total_cmp(&away(b))).cloned() else {
            return self.pause();
        };
        // A run that has failed has no present state to come back to.
        let back = (gesture.is_none() || gesture != self.history.gesture).then(|| self.way_back(None).ok()).flatten();
        self.restore(Arc::unwrap_or_clone(state))?;
        self.history.gesture = gesture;
        back.into_iter().for_each(|back| self.history.push(back));
        Ok(())
    }

    pub fn select(&mut self, mut ids: Vec<BodyId>) {
        ids.sort_unstable();
        ids.dedup();
        (self.monitor.watched, self.monitor.neighbour) = (ids.first().copied().filter(|_| ids.len() == 1), None);
        (self.selection, self.stale) = (Arc::new(ids), true);
    }

    /// Selects what `shot` shows in `area`, as well as the present selection if `adding`.
    pub fn select_area(&mut self, shot: &Shot, area: Area, adding: bool) -> Result<()> {
        let (frame_data, ..) = self.look(None)?;
        let mut ids = pick(&self.gpu, &frame_data, shot, area)?;
        if let Area::Between(..) = area {
            ids = with_their_groups(&self.view.simulation.last_state().bodies, ids);
        }
        ids.extend(self.selection.iter().filter(|_| adding));
        self.select(ids);
        Ok(())
    }

    /// Changes one body as it is now.
    pub fn change(&mut self, id: BodyId, gesture: Gesture, change: impl FnOnce(&mut Body)) -> Result<()> {
        let before =
            self.bodies_now(&[id])?.pop().ok_or_else(|| Error::input("the body", "it has merged into another"))?;
        let mut after = before.clone();
        change(&mut after);
        after.velocity *= f64::from(!after.pinned);
        let edit = match (Body { name: before.name.clone(), look: before.look, ..after.clone() }) == before {
            true => Edit::Restyle(id, Identity { name: after.name, look: after.look, material: after.material }),
            false => Edit::Replace(id, after),
        };
        self.edit(vec![edit], gesture)
    }

    pub fn change_settings(&mut self, gesture: Gesture, change: impl FnOnce(&mut Settings)) -> Result<()> {
        let mut settings = self.simulation().last_state().settings;
        change(&mut settings);
        self.edit(vec![Edit::Settings(settings)], gesture)
    }

    pub fn change_world(&mut self, gesture: Gesture, change: impl FnOnce(&mut World)) -> Result<()> {
        let mut world = self.simulation().last_state().world.clone();
        change(&mut world);
        self.edit(vec![Edit::World(world)], gesture)
    }

    pub fn move_selection(&mut self, position: DVec3) -> Result<()> {
        self.edit(vec![Edit::Shift { ids: self.selection.to_vec(), position, velocity: DVec3::ZERO }], None)
    }

    /// Gives the selection's centre of mass this velocity. A lone body is unpinned.
    pub fn launch_selection(&mut self, velocity: DVec3) -> Result<()> {
        if let [id] = self.selection[..] {
            return self.change(id, None, |body| (body.velocity, body.pinned) = (velocity, false));
        }
        let Some(group) = self.look(None)?.1.as_one(&self.selection, SELECTION_SAMPLE) else { return Ok(()) };
        let ids = self.selection.to_vec();
        self.edit(vec![Edit::Shift { ids, position: DVec3::ZERO, velocity: velocity - group.velocity }], None)
    }

    /// A launch that is meant to hit something.
    pub fn launch_selection_at_a_body(&mut self, velocity: DVec3) -> Result<()> {
        self.launch_selection(velocity)?;
        let edit = self.letting_collide();
        edit.map_or(Ok(()), |edit| self.apply(vec![edit]))
    }

    /// Tells the user, if it has to be done.
    fn letting_collide(&self) -> Option<Edit> {
        let said = "Bodies in this scene now collide and break. Settings can turn that off.";
        crate::sandbox::tools::recipe::letting_collide(self.view.simulation.last_state())
            .inspect(|_| (self.tell)(crate::sandbox::SessionEvent::Said(said.to_owned())))
    }

    pub fn orbit_selection(&mut self, plan: OrbitPlan) -> Result<()> {
        let (_, sample, model) = self.look(plan.around)?;
        let Some(body) = sample.as_one(&self.selection, SELECTION_SAMPLE) else { return Ok(()) };
        let chosen = plan.around.filter(|id| !self.selection.contains(id)).and_then(|id| sample.body(id));
        let primary = chosen.map(|seen| model.as_primary(seen)).or_else(|| model.primary(&body, &self.selection));
        let velocity = primary.and_then(|primary| primary.orbit_velocity(&body, plan));
        self.launch_selection(
            velocity.ok_or_else(|| Error::input("Orbit", "nothing else here has the gravity to hold it"))?,
        )
    }

    pub fn delete_selection(&mut self) -> Result<()> {
        self.edit(vec![Edit::Remove(self.selection.to_vec())], None).map(|()| self.select(Vec::new()))
    }

    pub fn duplicate_selection(&mut self, offset: DVec3) -> Result<()> {
        let selection = self.selection.clone();
        let mut copy = if self.view.simulation.count() >= UNDONE_IN_PLACE_FROM && selection.len() <= SELECTION_SAMPLE {
            self.bodies_now(&selection)?.into_iter().collect()
        } else {
            let bodies = &self.simulation().state()?.bodies;
            bodies.select(&selection.iter().filter_map(|&id| bodies.slot(id)).collect::<Vec<usize>>())
        };
        copy.position.iter_mut().for_each(|position| *position += offset);
        self.join(vec![Edit::Join(Box::new(copy))])
    }

    /// With no `velocity`, it is at rest or in orbit as the recipe says.
    pub fn add(&mut self, recipe: Recipe, position: DVec3, velocity: Option<DVec3>, view_height: f64) -> Result<()> {
        let (.., model) = self.look(None)?;
        let state = self.view.simulation.last_state();
        let mut outline = recipe.outline(&state.settings, &model, position, view_height);
        outline.velocity = velocity.unwrap_or_else(|| recipe.velocity(&outline, &model));
        let edit = recipe.edit(state, &model, &outline)?;
        let collisions = if recipe.kind.is_crowd() { None } else { self.letting_collide() };
        self.join(collisions.into_iter().chain([edit]).collect())
    }

    /// Applies edits that add bodies, and selects those.
    fn join(&mut self, edits: Vec<Edit>) -> Result<()> {
        let first = self.simulation().last_state().bodies.next_id();
        self.edit(edits, None)?;
        let end = self.simulation().last_state().bodies.next_id();
        self.select((first..end).collect());
        Ok(())
    }
}
