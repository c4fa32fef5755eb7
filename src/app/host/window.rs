//! The event loop, the surface, and the order of a frame.

use super::frame_pacer::FramePacer;
use crate::app::{App, Opening};
use crate::gpu::Gpu;
use crate::model::{Error, Result};
use crate::physics::gpu::DeviceContext;
use crate::platform::data_folder;
use crate::render::Renderer;
use crate::simulation::{Hardware, TuningFile};
use std::sync::Arc;
use std::time::{Duration, Instant};
use wgpu::CurrentSurfaceTexture as Acquired;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

/// How long a slice of a step may keep a frame waiting, and the least rest between frames.
/// A software adapter draws on the cores that simulate, so it must leave them some time.
const HARDWARE_PACE: [Duration; 2] = [Duration::from_millis(6), Duration::ZERO];
const SOFTWARE_PACE: [Duration; 2] = [Duration::from_millis(10), Duration::from_millis(10)];
/// In thousandths of a hertz, for a display that does not say.
const USUAL_REFRESH_RATE: u32 = 60_000;

/// Opens the window and runs until it is closed. `opening` is called once a display is known to be there.
pub fn run(hardware: Hardware, opening: impl FnOnce() -> Result<Opening>) -> Result<()> {
    let events = EventLoop::<Instant>::with_user_event()
        .build()
        .map_err(|_| Error::NoWindow("there is no display".to_owned()))?;
    let context = egui::Context::default();
    let proxy = events.create_proxy();
    context.set_request_repaint_callback(move |request| {
        Instant::now().checked_add(request.delay).map(|due| proxy.send_event(due));
    });
    let mut shell = Shell { start: Some((hardware, opening()?)), context, screen: None, due: None, outcome: Ok(()) };
    events.run_app(&mut shell).map_err(|cause| Error::input("the window", cause))?;
    shell.outcome
}

struct Shell {
    start: Option<(Hardware, Opening)>,
    context: egui::Context,
    screen: Option<Screen>,
    /// When the next frame is wanted.
    due: Option<Instant>,
    outcome: Result<()>,
}

struct Screen {
    app: App,
    gpu: Gpu,
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    configured: bool,
    window: Arc<Window>,
    input: egui_winit::State,
    sky: Renderer,
    panels: egui_wgpu::Renderer,
    rest: Duration,
    rested: Instant,
    pacer: FramePacer,
    opened: Instant,
    /// Whether the user has done anything since the last frame.
    is_handled: bool,
}

fn refresh_period(window: &Window) -> Duration {
    let rate = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
    Duration::from_secs(1000) / rate.filter(|&rate| rate >= 20_000).unwrap_or(USUAL_REFRESH_RATE)
}

impl Screen {
    fn open(events: &ActiveEventLoop, context: &egui::Context, hardware: Hardware, opening: Opening) -> Result<Self> {
        let refuse = |cause: &dyn std::fmt::Display| Error::NoWindow(cause.to_string());
        let size = |width: u32, height: u32| winit::dpi::LogicalSize::new(width, height);
        let attributes = Window::default_attributes()
            .with_title("Holmberg")
            .with_inner_size(size(1280, 720))
            .with_min_inner_size(size(360, 360));
        let window = Arc::new(events.create_window(attributes).map_err(|cause| refuse(&cause))?);
        let display = Box::new(events.owned_display_handle());
        let instance = crate::gpu::instance_with(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(window.clone()).map_err(|cause| refuse(&cause))?;
        let adapter = Gpu::choose(&instance, hardware.adapter.as_deref(), Some(&surface))?;
        let mut config =
            surface.get_default_config(&adapter, 1, 1).ok_or_else(|| refuse(&"the adapter cannot draw to it"))?;
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let format = surface.get_capabilities(&adapter).formats.into_iter().find(|format| plain.contains(format));
        (config.format, config.present_mode) = (format.unwrap_or(config.format), wgpu::PresentMode::AutoVsync);
        let gpu = Gpu::on(adapter.clone(), adapter.limits(), false)?;
        let [slice, rest] = if gpu.is_software() { SOFTWARE_PACE } else { HARDWARE_PACE };
        let hardware = Hardware { device: Some(DeviceContext { slice, ..TuningFile::of(&gpu).device() }), ..hardware };
        let largest = gpu.device.limits().max_texture_dimension_2d as usize;
        Ok(Self {
            app: App::new(context, hardware, data_folder(), opening)?,
            input: egui_winit::State::new(
                context.clone(),
                egui::ViewportId::ROOT,
                &window,
                Some(window.scale_factor() as f32),
                None,
                Some(largest),
            ),
            sky: Renderer::new(&gpu, config.format)?,
            panels: egui_wgpu::Renderer::new(&gpu.device, config.format, Default::default()),
            gpu,
            instance,
            surface,
            config,
            configured: false,
            pacer: FramePacer::new(refresh_period(&window)),
            opened: Instant::now(),
            is_handled: false,
            window,
            rest,
            rested: Instant::now(),
        })
    }

    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let size = self.app.editor.view.size;
        if !std::mem::replace(&mut self.configured, true) || [self.config.width, self.config.height] != size.to_array()
        {
            [self.config.width, self.config.height] = size.to_array();
            let _turn = self.gpu.exclusive();
            self.surface.configure(&self.gpu.device, &self.config);
        }
        match self.surface.get_current_texture() {
            Acquired::Success(frame) => return Ok(Some(frame)),
            Acquired::Suboptimal(frame) => {
                // Some drivers say this of every frame, so it is answered only while the user moves or resizes the window.
                self.configured = !self.is_handled;
                return Ok(Some(frame));
            }
            Acquired::Occluded => return Ok(None),
            Acquired::Lost => {
                self.surface = self
                    .instance
                    .create_surface(self.window.clone())
                    .map_err(|cause| Error::Device(cause.to_string()))?
            }
            Acquired::Timeout | Acquired::Outdated | Acquired::Validation => {}
        }
        self.configured = false;
        self.window.request_redraw();
        self.gpu.check().map(|()| None)
    }

    fn frame(&mut self, context: &egui::Context) -> Result<()> {
        let size = self.window.inner_size();
        if size.width == 0 || size.height == 0 {
            return Ok(());
        }
        let mut output = context.run_ui(self.input.take_egui_input(&self.window), |ui| self.app.ui(ui));
        self.input.handle_platform_output(&self.window, output.platform_output);
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.panels.update_texture(&self.gpu.device, &self.gpu.queue, id, delta));
        }
        let freed = std::mem::take(&mut output.textures_delta.free);
        let frame = self.acquire()?;
        // With nothing to present, nothing else paces the loop.
        self.rested = Instant::now() + Duration::from_millis(50);
        let yields = !std::mem::take(&mut self.is_handled) && self.app.is_lagging();
        if let Some(frame) = frame {
            let view = frame.texture.create_view(&Default::default());
            let queued = self.gpu.submit(self.gpu.encoder());
            let sky =
                self.app.picture().map(|(frame_data, shot)| self.sky.draw(frame_data, &shot, &view)).transpose()?;
            let painted = self.paint(&context.tessellate(output.shapes, output.pixels_per_point), &view, sky.is_some());
            self.present(frame, yields.then_some([queued, painted]))?;
        }
        freed.iter().for_each(|id| self.panels.free_texture(id));
        self.gpu.check()
    }

    /// With the submissions just before the frame and at its end, it leaves the device to the simulation for a while.
    fn present(&mut self, frame: wgpu::SurfaceTexture, yielding: Option<[wgpu::SubmissionIndex; 2]>) -> Result<()> {
        let mut timed = None;
        if let Some([before, after]) = yielding {
            let began = self.gpu.wait(before).map(|()| self.opened.elapsed())?;
            let drawn = self.gpu.wait(after).map(|()| self.opened.elapsed())?;
            std::thread::sleep(self.pacer.present_at(drawn).saturating_sub(drawn));
            timed = Some((drawn, drawn - began));
        }
        self.window.pre_present_notify();
        self.gpu.queue.present(frame);
        let now = self.opened.elapsed();
        let (drawn, cost) = timed.unwrap_or_default();
        self.rested = self.opened + self.pacer.rest_until(drawn, cost, now).max(now + self.rest);
        Ok(())
    }

    fn paint(
        &mut self,
        shapes: &[egui::ClippedPrimitive],
        view: &wgpu::TextureView,
        over_sky: bool,
    ) -> wgpu::SubmissionIndex {
        let gpu = &self.gpu;
        let pixels_per_point = self.app.editor.view.pixels_per_point;
        let screen =
            egui_wgpu::ScreenDescriptor { size_in_pixels: [self.config.width, self.config.height], pixels_per_point };
        let mut encoder = gpu.encoder();
        self.panels.update_buffers(&gpu.device, &gpu.queue, &mut encoder, shapes, &screen);
        let load = if over_sky { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(wgpu::Color::BLACK) };
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            ..Default::default()
        });
        self.panels.render(&mut pass.forget_lifetime(), shapes, &screen);
        gpu.submit(encoder)
    }
}

impl Shell {
    fn want_frame(&mut self, at: Instant) {
        self.due = Some(self.due.map_or(at, |due| due.min(at)));
    }

    fn check(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler<Instant> for Shell {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some((hardware, opening)) = self.start.take() else { return };
        let opened = Screen::open(events, &self.context, hardware, opening).map(|screen| self.screen = Some(screen));
        self.check(events, opened);
        self.want_frame(Instant::now());
    }

    /// On macOS the process ends after this, so unsaved work is put away here.
    fn exiting(&mut self, _events: &ActiveEventLoop) {
        self.screen = None;
    }

    fn user_event(&mut self, _events: &ActiveEventLoop, due: Instant) {
        self.want_frame(due);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _window: WindowId, event: WindowEvent) {
        let Some(screen) = &mut self.screen else { return };
        let repaints = screen.input.on_window_event(&screen.window, &event).repaint;
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested => {
                self.due = None;
                let outcome = screen.frame(&self.context);
                std::mem::take(&mut screen.app.editor.requests)
                    .contains(&crate::app::Request::Quit)
                    .then(|| events.exit());
                self.check(events, outcome);
            }
            _ if repaints => {
                if let WindowEvent::Moved(_) = event {
                    screen.pacer.refresh = refresh_period(&screen.window);
                }
                screen.is_handled = true;
                screen.rested = screen.rested.min(Instant::now() + screen.rest);
                self.want_frame(Instant::now());
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(screen) = &self.screen else { return };
        events.set_control_flow(match self.due.map(|due| due.max(screen.rested)) {
            Some(due) if due > Instant::now() => ControlFlow::WaitUntil(due),
            Some(_) => {
                screen.window.request_redraw();
                ControlFlow::Wait
            }
            None => ControlFlow::Wait,
        });
    }
}
