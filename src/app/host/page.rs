//! The sandbox in a browser's canvas. `web/host.js` is the page's side of this.

use crate::app::{App, Opening, Request};
use crate::gpu::Gpu;
use crate::model::{Error, Result};
use crate::physics::gpu::DeviceContext;
use crate::platform::{Thread, block_on, data_folder};
use crate::render::{Canvas, Renderer};
use crate::simulation::{Hardware, TuningFile};
use crate::verify::{Check, Verifier};
use eframe::egui_wgpu::{RenderState, WgpuSetupExisting};
use eframe::web_sys::HtmlCanvasElement;
use egui::{Color32, Rect, TextureId, pos2};
use std::time::Duration;
use wasm_bindgen::prelude::*;

/// How long a slice of a step may keep a frame waiting.
const SLICE: Duration = Duration::from_millis(8);

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    fn canvas() -> HtmlCanvasElement;
    /// Covers the canvas with a message.
    fn fail(message: &str);
    fn ready(repaint: JsValue);
    /// Adds a line of text to the page.
    fn report(line: &str);
    #[wasm_bindgen(js_name = pickFile)]
    fn pick_file();
    /// A file that was picked or dropped since the last call.
    #[wasm_bindgen(js_name = takeFile)]
    fn take_file() -> Option<String>;
    #[wasm_bindgen(js_name = takeNotice)]
    fn take_notice() -> Option<String>;
    /// Puts the fragment in the address bar, and gives the whole address.
    fn share(fragment: &str) -> String;
    #[wasm_bindgen(js_name = showWidgets)]
    fn show_widgets(json: &str);
}

struct Page {
    app: App,
    sky: Renderer,
    target: Option<(Canvas, TextureId)>,
}

/// Tells the page where each widget is and what it says, so that tests can work it as a person would.
struct Inspector;

impl egui::Plugin for Inspector {
    fn debug_name(&self) -> &'static str {
        "inspector"
    }

    fn output_hook(&mut self, _context: &egui::Context, output: &mut egui::FullOutput) {
        let nodes = output.platform_output.accesskit_update.iter().flat_map(|update| &update.nodes);
        let widget = |(_, node): &(_, egui::accesskit::Node)| {
            let text = node.label().or(node.value())?;
            let at = node.bounds()?;
            Some(serde_json::json!({ "text": text, "box": [at.x0, at.y0, at.x1, at.y1] }))
        };
        show_widgets(&nodes.filter_map(widget).collect::<serde_json::Value>().to_string());
    }
}

impl Page {
    /// Draws the sky into a texture, which egui shows under the panels.
    fn draw(&mut self, ui: &egui::Ui, under: egui::layers::ShapeIdx, state: &RenderState) -> Result<()> {
        let Some((frame_data, shot)) = self.app.picture() else { return Ok(()) };
        let gpu = &self.app.gpu;
        let mut panels = state.renderer.write();
        if let Some((_, old)) = self.target.take_if(|(canvas, _)| canvas.size() != shot.size) {
            panels.free_texture(&old);
        }
        let (canvas, texture) = match &mut self.target {
            Some(target) => target,
            empty => {
                let canvas = Canvas::new(gpu, shot.size)?;
                let texture = panels.register_native_texture(&gpu.device, &canvas.view, wgpu::FilterMode::Nearest);
                empty.insert((canvas, texture))
            }
        };
        let area = ui.ctx().viewport_rect();
        let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        ui.ctx().layer_painter(ui.layer_id()).set(under, egui::Shape::image(*texture, area, whole, Color32::WHITE));
        self.sky.draw(frame_data, &shot, &canvas.view)
    }
}

impl eframe::App for Page {
    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        let App { editor, dialogs, .. } = &mut self.app;
        take_file().into_iter().for_each(|path| dialogs.open(editor, path.into(), None));
        take_notice().into_iter().for_each(|notice| editor.feedback.say(notice, true));
        let under = ui.painter().add(egui::Shape::Noop);
        self.app.ui(ui);
        for request in std::mem::take(&mut self.app.editor.requests) {
            match request {
                Request::PickFile => pick_file(),
                Request::Share(fragment) => {
                    ui.ctx().copy_text(share(&fragment));
                    self.app.editor.feedback.say("The link is copied, and is in the address bar.".to_owned(), false);
                    ui.ctx().request_repaint();
                }
                Request::Quit => {}
            }
        }
        let drawn = frame.wgpu_render_state().map_or(Ok(()), |state| self.draw(ui, under, state));
        if let Err(error) = drawn.and_then(|()| self.app.gpu.check()) {
            fail(&error.to_string());
        }
    }
}

fn open(link: String, is_inspected: bool) -> Result<()> {
    let instance = crate::gpu::instance_with(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = Gpu::choose(&instance, None, None)?;
    let gpu = Gpu::on(adapter.clone(), adapter.limits(), false)?;
    let mut options = eframe::WebOptions { dithering: false, ..Default::default() };
    options.wgpu_options.wgpu_setup =
        WgpuSetupExisting { instance, adapter, device: gpu.device.clone(), queue: gpu.queue.clone() }.into();
    let create: eframe::AppCreator = Box::new(move |created| {
        let context = created.egui_ctx.clone();
        if is_inspected {
            context.enable_accesskit();
            context.add_plugin(Inspector);
        }
        let device = Some(DeviceContext { slice: SLICE, ..TuningFile::of(&gpu).device() });
        let app = App::new(&context, Hardware { device, ..Hardware::default() }, data_folder(), Opening::Link(link))?;
        ready(Closure::<dyn Fn()>::new(move || context.request_repaint()).into_js_value());
        Ok(Box::new(Page { app, sky: Renderer::new(&gpu, Canvas::FORMAT)?, target: None }))
    });
    let runner = eframe::WebRunner::new();
    block_on(runner.start(canvas(), options, create))
        .map_err(|cause| Error::NoWindow(cause.as_string().unwrap_or_else(|| format!("{cause:?}"))))
}

fn verify() -> Result<()> {
    let gpu = Gpu::open(None)?;
    let mut failures = 0;
    report(&gpu.name());
    let tell = &mut |check: Check| {
        failures += u32::from(!check.passed());
        report(&check.to_string());
    };
    Verifier { device: DeviceContext::new(&gpu), bodies: 2000, report: tell }.small()?;
    report(&if failures == 0 {
        "All checks passed.".to_owned()
    } else {
        format!("{failures} checks found wrong results.")
    });
    Ok(())
}

/// `link` is the page's query and fragment.
#[wasm_bindgen]
pub fn start(link: String, verifies: bool, is_inspected: bool) {
    std::panic::set_hook(Box::new(|panic| fail(&format!("Holmberg met a fault of its own: {panic}"))));
    Thread::spawn(move || {
        if let Err(error) = if verifies { verify() } else { open(link, is_inspected) } {
            fail(&error.to_string());
        }
    });
}
