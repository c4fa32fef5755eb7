//! Draws bodies into any texture, from the buffers that the simulation keeps on the device.

pub mod annotations;
mod blocks;
mod canvas;
mod locate;
mod looks;
mod pick;
mod pyramid;
mod sample;
mod scene;
mod shot;
mod trails;

pub use canvas::{Canvas, Picture};
pub use pick::{Area, pick};
pub use sample::{Sample, SampleReader, SampledBody};
pub use scene::RenderScene;
pub use shot::{Colouring, Shot, Style};
pub use trails::{TrailRecorder, Trails};

use crate::gpu::{Array, Block, DEPTH_FORMAT, Dispatcher, Drawing, Finish, Gpu, Pass, PipelineCache, resources};
use crate::model::{Bodies, Result};
use crate::physics::gpu::DeviceCopy;
use blocks::{CameraBlocks, Draw, Exposure, FIRST_TRAIL, ListedSphere};
use glam::DVec3;
use locate::Locator;
use minijinja::context;
use pyramid::Pyramid;
use std::sync::{Arc, MutexGuard, PoisonError, Weak};
const STARS: u32 = 9000;
const SKY: wgpu::Color = wgpu::Color { r: 0.008, g: 0.010, b: 0.020, a: 1.0 };

/// What is drawn: the bodies and their trails at one moment.
#[derive(Clone)]
pub struct FrameData {
    pub scene: Arc<RenderScene>,
    pub trails: Trails,
    /// For bodies that do not live on the device.
    pub upload: Option<Arc<Upload>>,
    /// The time of the last whole step. Later pictures carry the bodies on from there.
    pub stepped_to: f64,
}

/// Bodies that the CPU moves, as they are at one time. Whoever draws them writes them to the device first,
/// so that a picture always matches its labels.
pub struct Upload {
    pub copy: DeviceCopy,
    pub bodies: Bodies,
    pub accelerations: Vec<DVec3>,
}

impl FrameData {
    /// Keeps other threads from uploading theirs. Hold it until the drawing is submitted.
    fn upload(&self) -> Result<MutexGuard<'_, ()>> {
        let turn = self.scene.turn.lock().unwrap_or_else(PoisonError::into_inner);
        self.upload
            .iter()
            .try_for_each(|upload| upload.copy.write(&upload.bodies, &upload.accelerations))
            .map(|()| turn)
    }
}

resources! {
    struct Buffers {
        exposure: Block<Exposure>,
        sphere_draw: Block<Draw>,
    }

    struct Spheres {
        spheres: Array<ListedSphere>,
    }
}

/// The kernels and drawings for one scene at one size.
struct Rig {
    scene: Weak<RenderScene>,
    locator: Locator,
    aim: Pass,
    /// By whether colours show groups, and whether bodies are drawn past their last step.
    splats: [[Pass; 2]; 2],
    passes: Vec<Pass>,
    starfield: Drawing,
    obstacles: Option<Drawing>,
    spheres: Vec<Drawing>,
    trails: Option<Drawing>,
    crowd: Option<Drawing>,
}

pub struct Renderer {
    gpu: Gpu,
    pipelines: PipelineCache,
    dispatcher: Dispatcher,
    camera: CameraBlocks,
    buffers: Buffers,
    sized: Option<(Pyramid, wgpu::TextureView)>,
    rig: Option<Rig>,
}

impl Renderer {
    /// `format` must not be an sRGB one: the shaders give display values.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Result<Self> {
        let camera = CameraBlocks::new(gpu)?;
        let buffers = Buffers { exposure: Block::new(gpu)?, sphere_draw: Block::new(gpu)? };
        let pipelines = PipelineCache::new(gpu, format);
        let dispatcher = Dispatcher::new(gpu);
        Ok(Self { gpu: gpu.clone(), pipelines, dispatcher, camera, buffers, sized: None, rig: None })
    }

    /// Submits one picture, without waiting for it. `target` must have the shot's size.
    pub fn draw(&mut self, frame_data: &FrameData, shot: &Shot, target: &wgpu::TextureView) -> Result<()> {
        let (pyramid, depth) = match self.sized.take().filter(|(pyramid, _)| pyramid.size == shot.size) {
            Some(sized) => sized,
            None => {
                self.rig = None;
                let depth = canvas::texture(&self.gpu, shot.size, DEPTH_FORMAT, wgpu::TextureUsages::empty());
                (Pyramid::new(&self.gpu, shot.size)?, depth.create_view(&Default::default()))
            }
        };
        let mut rig = match self.rig.take().filter(|rig| rig.scene.as_ptr() == Arc::as_ptr(&frame_data.scene)) {
            Some(rig) => rig,
            None => self.rig_for(frame_data, &pyramid)?,
        };
        let _turn = frame_data.upload()?;
        let mut block = frame_data.scene.block(shot);
        frame_data.trails.describe(&frame_data.scene, shot.time, shot.follow, &mut block);
        block.shading_start = pyramid.shading_start();
        self.camera.frame.write(&self.gpu, block);
        self.buffers.sphere_draw.write(&self.gpu, Draw { vertices: 4, ..Draw::default() });
        let leads = frame_data.upload.is_none() && shot.time != frame_data.stepped_to;
        let splat = &rig.splats[usize::from(shot.style.colouring == Colouring::Group)][usize::from(leads)];
        let wanted: Vec<_> =
            frame_data.scene.landmarks(shot.follow).into_iter().chain(frame_data.trails.ids()).collect();
        let locate = rig.locator.pass(&wanted);
        let mut encoder =
            self.dispatcher.record(locate.iter().chain([&rig.aim, splat]).chain(&rig.passes).map(Pass::whole))?;
        let mut pass = begin(&mut encoder, target, &depth);
        let trail_vertices = 2 * (block.trail_samples * block.trail_pieces + 1);
        let draw = |pass: &mut wgpu::RenderPass, drawing: Option<&Drawing>, vertices: u32, instances: u32| {
            if let Some(drawing) = drawing {
                drawing.bind(pass);
                pass.draw(0..vertices, 0..instances);
            }
        };
        draw(
            &mut pass,
            shot.style.starfield.then_some(&rig.starfield),
            4,
            STARS << u32::from(frame_data.scene.lens.is_some()),
        );
        draw(&mut pass, rig.obstacles.as_ref(), 3, 1);
        for drawing in &rig.spheres {
            drawing.bind(&mut pass);
            pass.draw_indirect(self.buffers.sphere_draw.buffer(), 0);
        }
        draw(
            &mut pass,
            rig.trails.as_ref().filter(|_| shot.style.trails),
            trail_vertices,
            frame_data.trails.used_rows(),
        );
        draw(&mut pass, rig.crowd.as_ref(), 3, 1);
        drop(pass);
        if rig.crowd.is_some() {
            pyramid.buffers.light.clear(&mut encoder);
        }
        self.gpu.submit(encoder);
        (self.sized, self.rig) = (Some((pyramid, depth)), Some(rig));
        self.gpu.check()
    }

    fn rig_for(&mut self, frame_data: &FrameData, pyramid: &Pyramid) -> Result<Rig> {
        let gpu = &self.gpu;
        let scene = &frame_data.scene;
        let rows = frame_data.trails.used_rows();
        let has_crowd = scene.has_crowd;
        let locator = Locator::new(&scene.view, (FIRST_TRAIL + rows) as usize)?;
        let scope = (scene.scope.with(&self.camera).with(&self.buffers).with(&locator.slots))
            .with(&frame_data.trails.buffers)
            .with(&pyramid.buffers)
            .with(&Spheres { spheres: Array::new(gpu, scene.sphere_room)? });
        let splat = |by_group: bool, leads: bool| {
            // A software adapter has too few threads to contend. Tests take the path of a real card.
            let pools_light = !gpu.is_software() || gpu.checked;
            let shape =
                context! { by_group, leads, pools_light, dense => scene.dense, has_spheres => scene.sphere_room > 0 };
            scope.with_values(shape).kernel("render/splat").map(|kernel| kernel.over(scene.view.slots, ()))
        };
        let splats = [[splat(false, false)?, splat(false, true)?], [splat(true, false)?, splat(true, true)?]];
        let aim = scope.kernel("render/aim")?.over(1, ());
        let mut passes = Vec::new();
        if rows > 0 {
            passes.push(scope.kernel("render/trail_heads")?.over(rows as usize, trails::RowArgs { rows }));
        }
        if has_crowd {
            passes.extend(pyramid.passes(&scope, scene.has_discs)?);
        }
        let mut drawing = |name, finish| self.pipelines.drawing(&scope, name, finish);
        let layers = [("render/sphere", Finish::Solid), ("render/rim", Finish::Veil), ("render/glow", Finish::Light)];
        let layers = layers.into_iter().chain(scene.has_rings.then_some(("render/rings", Finish::Veil)));
        let spheres = layers
            .filter(|_| scene.sphere_room > 0)
            .map(|(name, finish)| drawing(name, finish))
            .collect::<Result<_>>()?;
        Ok(Rig {
            scene: Arc::downgrade(scene),
            aim,
            locator,
            splats,
            passes,
            spheres,
            starfield: drawing("render/starfield", Finish::Light)?,
            obstacles: scene.has_obstacles().then(|| drawing("render/obstacles", Finish::Solid)).transpose()?,
            trails: (rows > 0).then(|| drawing("render/trail", Finish::Light)).transpose()?,
            crowd: has_crowd.then(|| drawing("render/crowd", Finish::Light)).transpose()?,
        })
    }
}

fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    target: &wgpu::TextureView,
    depth: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(SKY), store: wgpu::StoreOp::Store },
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
