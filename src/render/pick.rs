//! Finds the bodies under the pointer, on the device.

use super::{FrameData, Shot, blocks};
use crate::gpu::{Dispatcher, Gpu, Kernel, Storage};
use crate::model::{BodyId, Result};
use glam::{DVec2, Vec4};
use minijinja::context;

/// A part of the picture, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Area {
    /// The one body nearest this pixel. Spheres come before the crowd.
    Near(DVec2),
    /// Every body in the box with these corners, and the hidden dark matter among them.
    Between(DVec2, DVec2),
}

/// Waits for the device. The ids are in order.
pub fn pick(gpu: &Gpu, frame_data: &FrameData, shot: &Shot, area: Area) -> Result<Vec<BodyId>> {
    let scene = &frame_data.scene;
    let (count, ids) = (scene.resident.count, &scene.resident.id);
    let (words, corners) = match area {
        Area::Near(pixel) => (vec![u32::MAX; 2], [pixel, pixel]),
        Area::Between(a, b) => (vec![0; count.div_ceil(32)], [a.min(b), a.max(b)]),
    };
    let mut buffers = scene.buffers.clone();
    buffers.extend([
        ("frame", Storage::holding(gpu, &[scene.block(shot)])?),
        ("aim", Storage::new::<[Vec4; super::AIM_VECTORS]>(gpu, 1)?),
        ("area", Storage::holding(gpu, &corners.map(|corner| corner.as_vec2()))?),
        ("picked", Storage::holding(gpu, &words)?),
    ]);
    let boxed = matches!(area, Area::Between(..));
    let kernel = |name| Kernel::new(gpu, name, &buffers, context! { boxed, ..blocks::context() });
    let search = kernel("render/pick")?;
    let mut passes = vec![kernel("render/aim")?.over(1), search.over(count)];
    passes.extend((!boxed).then(|| search.over(count).with([1, 0, 0])));
    frame_data.upload(gpu).and_then(|_turn| Dispatcher::new(gpu).run(&passes))?;
    let words: Vec<u32> = buffers["picked"].read(gpu, 0, words.len())?;
    Ok(match area {
        Area::Near(_) => ids.get(words[1] as usize).copied().into_iter().collect(),
        Area::Between(..) => {
            (0..count).filter(|slot| words[slot / 32] >> (slot % 32) & 1 == 1).map(|slot| ids[slot]).collect()
        }
    })
}
