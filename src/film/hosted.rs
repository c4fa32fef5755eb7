//! Draws bodies that the host holds, by copying them to the device for each frame.

use crate::gpu::Gpu;
use crate::model::{Bodies, BodyId, Result, State};
use crate::physics::gpu::DeviceCopy;
use crate::render::{FrameData, RenderScene, Sample, SampledBody, Trails, Upload};
use glam::DVec3;
use std::sync::Arc;

pub struct Hosted {
    copy: DeviceCopy,
    /// The bodies that the copy has room for.
    ids: Vec<BodyId>,
}

impl Hosted {
    /// Bodies keep the trails that they had in `earlier`.
    pub fn new(gpu: &Gpu, state: &State, earlier: Option<&Trails>) -> Result<(FrameData, Self)> {
        let copy = DeviceCopy::new(gpu, state)?;
        let scene = RenderScene::new(gpu, &copy.view, state)?;
        let trails = Trails::new(gpu, &scene, state, earlier)?;
        Ok((
            FrameData { scene: Arc::new(scene), trails, upload: None, stepped_to: state.time },
            Self { copy, ids: state.bodies.id.clone() },
        ))
    }

    /// Mergers change the bodies that the copy was made for.
    pub fn holds(&self, bodies: &Bodies) -> bool {
        self.ids == bodies.id
    }

    pub fn sample_trails(gpu: &Gpu, trails: &mut Trails, number: i64, bodies: &Bodies) {
        trails.write(gpu, number, |id| bodies.slot(id).map(|slot| (bodies.position[slot], bodies.velocity[slot])));
    }

    /// The sample has the named bodies, those `wanted`, and an even share of the rest.
    pub fn present(
        &self,
        frame_data: &FrameData,
        (bodies, time): (&Bodies, f64),
        accelerations: Vec<DVec3>,
        wanted: &[BodyId],
    ) -> (FrameData, Sample) {
        let ids = Sample::ids(&bodies.id, frame_data.scene.notable.iter().chain(wanted).copied());
        let sampled = |slot: usize| SampledBody {
            id: bodies.id[slot],
            mass: bodies.mass[slot],
            radius: bodies.radius[slot],
            position: bodies.position[slot],
            velocity: bodies.velocity[slot],
            acceleration: accelerations[slot],
            dark: bodies.group_of(slot).dark,
        };
        let sample = Sample { time, bodies: ids.into_iter().filter_map(|id| bodies.slot(id)).map(sampled).collect() };
        let upload = Some(Arc::new(Upload { copy: self.copy.clone(), bodies: bodies.copied(), accelerations }));
        (FrameData { upload, ..frame_data.clone() }, sample)
    }
}
