//! Draws bodies into any texture, from the buffers that the simulation keeps on the device.

pub mod annotations;
mod blocks;
mod canvas;
mod looks;
mod pick;
mod pyramid;
mod sample;
mod scene;
mod shot;
mod trails;

pub use canvas::{Canvas, Picture};
pub use looks::appearance;
pub use pick::{Area, pick};
pub use sample::{Sample, SampleReader, SampledBody};
pub use scene::RenderScene;
pub use shot::{Colouring, Shot, Style};
pub use trails::{MOST_TRAILS, TrailRecorder, Trails};

use crate::gpu::{
    Bindings, DEPTH_FORMAT, Dispatcher, Drawing, Finish, Gpu, Kernel, Pass, PipelineCache, Slice, Storage,
};
use crate::model::Result;
use crate::physics::gpu::Mirror;
use glam::Vec4;
use minijinja::context;
use pyramid::Pyramid;
use std::sync::{Arc, MutexGuard, PoisonError, Weak};

/// The size of `Aim` in `shaders/render/view.wgsl`.
const AIM_VECTORS: usize = 8;
const STARS: u32 = 9000;
const SKY: wgpu::Color = wgpu::Color { r: 0.008, g: 0.010, b: 0.020, a: 1.0 };

/// What is drawn: the bodies and their trails at one moment.
#[derive(Clone)]
pub struct FrameData {
    pub scene: Arc<RenderScene>,
    pub trails: Trails,
    /// For bodies that do not live on the device.
    pub mirror: Option<Arc<Mirror>>,
    /// The time of the last whole step. Later pictures carry the bodies on from there.
    pub stepped_to: f64,
}

impl FrameData {
    /// Keeps other threads from uploading theirs. Hold it until the drawing is submitted.
    fn upload(&self, gpu: &Gpu) -> Result<MutexGuard<'_, ()>> {
        let turn = self.scene.turn.lock().unwrap_or_else(PoisonError::into_inner);
        self.mirror.iter().try_for_each(|mirror| mirror.upload(gpu, &self.scene.resident)).map(|()| turn)
    }
}

/// The kernels and drawings for one scene at one size.
struct Rig {
    scene: Weak<RenderScene>,
    aim: Pass,
    /// By whether colours show groups, and whether bodies are drawn past their last step.
    splats: [[Pass; 2]; 2],
    passes: Vec<Pass>,
    starfield: Drawing,
    obstacles: Option<Drawing>,
    spheres: Option<[Drawing; 3]>,
    trails: Option<Drawing>,
    crowd: Option<Drawing>,
}

pub struct Renderer {
    gpu: Gpu,
    pipelines: PipelineCache,
    dispatcher: Dispatcher,
    buffers: Bindings,
    sized: Option<(Pyramid, wgpu::TextureView)>,
    rig: Option<Rig>,
}

impl Renderer {
    /// `format` must not be an sRGB one: the shaders give display values.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Result<Self> {
        let buffers = Bindings::from([
            ("frame", Storage::new::<blocks::Frame>(gpu, 1)?),
            ("aim", Storage::new::<[Vec4; AIM_VECTORS]>(gpu, 1)?),
            ("exposure", Storage::new::<Vec4>(gpu, 1)?),
            ("sphere_draw", Storage::new::<[u32; 4]>(gpu, 1)?),
        ]);
        let (pipelines, dispatcher) = (PipelineCache::new(gpu, format), Dispatcher::new(gpu));
        Ok(Self { gpu: gpu.clone(), pipelines, dispatcher, buffers, sized: None, rig: None })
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
        let rig = match self.rig.take().filter(|rig| rig.scene.as_ptr() == Arc::as_ptr(&frame_data.scene)) {
            Some(rig) => rig,
            None => self.rig_for(frame_data, &pyramid)?,
        };
        let _turn = frame_data.upload(&self.gpu)?;
        let mut block = frame_data.scene.block(shot);
        frame_data.trails.describe(&frame_data.scene, shot.time, shot.follow, &mut block);
        self.buffers["frame"].write(&self.gpu, 0, &[block]);
        self.buffers["sphere_draw"].write(&self.gpu, 0, &[4u32, 0]);

        let leads = frame_data.mirror.is_none() && shot.time > frame_data.stepped_to;
        let splat = &rig.splats[usize::from(shot.style.colouring == Colouring::Group)][usize::from(leads)];
        let splats: Vec<Slice> = match shot.style.dark_matter {
            true => vec![splat.whole()],
            false => frame_data.scene.shining.iter().map(|groups| (splat, groups.clone())).collect(),
        };
        let slices = [rig.aim.whole()].into_iter().chain(splats).chain(rig.passes.iter().map(Pass::whole));
        let mut encoder = self.dispatcher.record(slices)?;
        let mut pass = begin(&mut encoder, target, &depth);
        let trail_vertices = 2 * (block.trail_samples * block.trail_pieces + 1);
        let draw = |pass: &mut wgpu::RenderPass, drawing: Option<&Drawing>, vertices: u32, instances: u32| {
            if let Some(drawing) = drawing {
                drawing.bind(pass);
                pass.draw(0..vertices, 0..instances);
            }
        };
        draw(&mut pass, shot.style.starfield.then_some(&rig.starfield), 4, STARS);
        draw(&mut pass, rig.obstacles.as_ref(), 3, 1);
        for drawing in rig.spheres.iter().flatten() {
            drawing.bind(&mut pass);
            pass.draw_indirect(self.buffers["sphere_draw"].block(), 0);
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
            pyramid.buffers["light"].clear(&mut encoder);
        }
        self.gpu.submit(encoder);
        (self.sized, self.rig) = (Some((pyramid, depth)), Some(rig));
        self.gpu.check()
    }

    fn rig_for(&mut self, frame_data: &FrameData, pyramid: &Pyramid) -> Result<Rig> {
        let (gpu, scene) = (&self.gpu, &frame_data.scene);
        let parts = [&self.buffers, &scene.buffers, &frame_data.trails.buffers, &pyramid.buffers];
        let mut buffers: Bindings = parts.into_iter().flat_map(Bindings::clone).collect();
        buffers.insert("spheres", Storage::new::<[Vec4; 2]>(gpu, scene.sphere_room)?);
        let kernel = |name| Kernel::new(gpu, name, &buffers, blocks::context());
        let (rows, has_crowd) = (frame_data.trails.used_rows() as usize, scene.has_crowd);
        let splat = |by_group: bool, leads: bool| {
            let shape = context! { by_group, leads, dense => scene.dense, has_spheres => scene.sphere_room > 0, ..blocks::context() };
            Kernel::new(gpu, "render/splat", &buffers, shape).map(|kernel| kernel.over(scene.resident.count))
        };
        let splats = [[splat(false, false)?, splat(false, true)?], [splat(true, false)?, splat(true, true)?]];
        let (aim, mut passes) = (kernel("render/aim")?.over(1), Vec::new());
        if rows > 0 {
            passes.push(kernel("render/trail_heads")?.over(rows));
        }
        if has_crowd {
            passes.extend(pyramid.passes(gpu, &buffers)?);
        }
        let mut drawing = |name, finish| self.pipelines.drawing(name, finish, &buffers, blocks::context());
        let spheres = match scene.sphere_room {
            0 => None,
            _ => Some([
                drawing("render/sphere", Finish::Solid)?,
                drawing("render/rim", Finish::Veil)?,
                drawing("render/glow", Finish::Light)?,
            ]),
        };
        Ok(Rig {
            scene: Arc::downgrade(scene),
            aim,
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
