//! Finds the bodies under the pointer, on the device.

use super::blocks::{CameraBlocks, FIRST_TRAIL};
use super::locate::Locator;
use super::{FrameData, Shot};
use crate::gpu::{Array, Block, Dispatcher, Gpu, resources, shared_struct};
use crate::model::{BodyId, Result};
use crate::physics::gpu::id_of;
use glam::DVec2;
use minijinja::context;

/// Bodies with the same score that a click chooses among.
const MOST_TIED: usize = 64;

/// A part of the picture, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Area {
    /// The one body nearest this pixel. Spheres come before the crowd.
    Near(DVec2),
    /// Every body in the box with these corners, and the hidden dark matter among them.
    Between(DVec2, DVec2),
}

shared_struct! {
    struct Search { count: u32, best_score: u32 }

    struct PickArgs { least: [f32; 2], most: [f32; 2], room: u32, lists: u32 }
}

resources! {
    struct Buffers {
        search: Block<Search>,
        picked: Array<[u32; 2]>,
    }
}

/// Waits for the device. The ids are in order.
pub fn pick(gpu: &Gpu, frame_data: &FrameData, shot: &Shot, area: Area) -> Result<Vec<BodyId>> {
    let scene = &frame_data.scene;
    let boxed = matches!(area, Area::Between(..));
    let (room, [least, most]) = match area {
        Area::Near(pixel) => (MOST_TIED, [pixel, pixel]),
        Area::Between(a, b) => (scene.view.slots, [a.min(b), a.max(b)]),
    };
    let search = Block::holding(gpu, Search { count: 0, best_score: u32::MAX })?;
    let buffers = Buffers { search, picked: Array::new(gpu, room)? };
    let camera = CameraBlocks::new(gpu)?;
    camera.frame.write(gpu, scene.block(shot));
    let mut locator = Locator::new(&scene.view, FIRST_TRAIL as usize)?;
    let scope = scene.scope.with(&camera).with(&buffers).with(&locator.slots).with_values(context! { boxed });
    let kernel = scope.kernel("render/pick")?;
    let [least, most] = [least, most].map(|corner| corner.as_vec2().into());
    let search = |lists: u32| kernel.over(scene.view.slots, PickArgs { least, most, room: room as u32, lists });
    let mut passes = Vec::from_iter(locator.pass(&scene.landmarks(shot.follow)));
    passes.extend([scope.kernel("render/aim")?.over(1, ()), search(0)]);
    passes.extend((!boxed).then(|| search(1)));
    frame_data.upload().and_then(|_turn| Dispatcher::new(gpu).run(&passes))?;

    let count = buffers.search.words().read(gpu, 0..1)?[0] as usize;
    let mut ids: Vec<BodyId> = buffers.picked.read(gpu, 0..count.min(room))?.into_iter().map(id_of).collect();
    ids.sort_unstable();
    ids.truncate(if boxed { room } else { 1 });
    Ok(ids)
}
