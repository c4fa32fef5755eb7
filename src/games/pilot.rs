//! Steers one body: by thrust in space, or by walking and jumping under uniform gravity.

use crate::film::SimulationView;
use crate::model::{Edit, Pilot, Result, State};
use crate::platform::Instant;
use crate::simulation::Target;
use glam::{DVec2, DVec3};
use std::time::Duration;

/// The controls are read this many times in a trail's time, whatever the frame rate.
const TICKS_A_TRAIL: f64 = 240.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// Right and up, each from −1 to 1. In space, up is forwards and right is to starboard.
    pub stick: DVec2,
}

/// The change of velocity that the controls ask for over the next `tick`.
pub fn push(state: &State, pilot: Pilot, controls: Controls, tick: f64) -> DVec3 {
    let Some(slot) = state.bodies.slot(pilot.body) else { return DVec3::ZERO };
    let position = state.bodies.position[slot];
    let velocity = state.bodies.velocity[slot];
    let radius = state.bodies.radius[slot];
    let Some(up) = (-state.world.uniform_gravity).try_normalize() else {
        let forwards = velocity.normalize_or(DVec3::X);
        let stick = controls.stick.clamp_length_max(1.0);
        return (forwards * stick.y + forwards.cross(DVec3::Z) * stick.x) * (pilot.thrust * tick);
    };
    let right = up.cross(DVec3::Z).normalize_or(DVec3::X);
    let leans_on = |side: DVec3, squarely: f64| {
        let mut gaps = state.world.obstacles.iter().map(|obstacle| obstacle.shape.gap(position));
        gaps.any(|(distance, normal)| distance < 1.01 * radius && normal.dot(-side) > squarely)
    };
    // Walking on into a wall would strike it again at every tick.
    let walk = if leans_on(right * controls.stick.x.signum(), 0.99) { 0.0 } else { controls.stick.x * pilot.walk };
    let jumps = leans_on(-up, 0.5) && controls.stick.y > 0.0 && velocity.dot(up) < 0.5 * pilot.jump;
    let jump = if jumps { pilot.jump - velocity.dot(up) } else { 0.0 };
    right * (walk - velocity.dot(right)) + up * jump
}

/// Whether the pilot is at its goal.
pub fn has_won(state: &State) -> bool {
    let place = |id| state.bodies.slot(id).map(|slot| state.bodies.position[slot]);
    let is_there = |pilot: Pilot| Some(place(pilot.body)?.distance(place(pilot.goal?)?) <= pilot.reach);
    state.presentation.pilot.and_then(is_there).unwrap_or(false)
}

/// Runs to the time `goal`, or until the game is won, steering at each tick on the way. Says whether the controls did anything.
pub fn fly(view: &mut SimulationView, pilot: Pilot, controls: Controls, goal: f64) -> Result<bool> {
    let mut steered = false;
    let tick = view.simulation.last_state().trail_time() / TICKS_A_TRAIL;
    let deadline = Instant::now() + Duration::from_millis(50);
    while Instant::now() < deadline && !has_won(view.simulation.last_state()) {
        let next = ((view.simulation.time() / tick + 1e-6).floor() + 1.0) * tick;
        if !view.advance(Target::Time(next.min(goal)), deadline)? || next > goal {
            break;
        }
        let velocity = push(view.simulation.state()?, pilot, controls, tick);
        if velocity.length() > 1e-9 * pilot.walk {
            view.simulation.edit([Edit::Shift { ids: vec![pilot.body], position: DVec3::ZERO, velocity }])?;
            // An edit may move the bodies to other buffers.
            if view.simulation.gpu().is_some() {
                view.refresh(|_| false)?;
            }
            steered = true;
        }
    }
    Ok(steered)
}
