//! The benchmark, run on a thread and a device of its own.

use crate::benchmark::{self, Plan};
use crate::gpu::Gpu;
use crate::model::Error;
use crate::physics::gpu::DeviceContext;
use egui::{RichText, ScrollArea, Ui};
use std::sync::mpsc::{Receiver, TryRecvError, channel};

#[derive(Default)]
pub struct Benchmark {
    /// The report so far, and what is being timed. Dropping it stops the run.
    updates: Option<Receiver<(String, String)>>,
    report: String,
    status: String,
}

impl Benchmark {
    pub fn is_running(&self) -> bool {
        self.updates.is_some()
    }

    pub fn stop(&mut self) {
        self.updates.take().inspect(|_| self.status.clear());
    }

    /// The window's device will not do: its frames would wait in the benchmark's queue, and on lavapipe
    /// a device that has drawn cannot be timed by its own clock.
    fn start(&mut self, adapter: wgpu::Adapter, context: egui::Context) {
        let (sender, updates) = channel();
        self.updates = Some(updates);
        std::thread::spawn(move || {
            let outcome = Gpu::on(adapter.clone(), adapter.limits(), false).and_then(|gpu| {
                benchmark::run(&DeviceContext::new(&gpu), &Plan::default(), &mut |report, what| {
                    let sent = sender.send((report.to_string(), format!("Timing {what}…")));
                    context.request_repaint();
                    sent.map_err(|_| Error::Interrupted { signal: 0 })
                })
            });
            sender
                .send(outcome.map_or_else(
                    |error| (String::new(), error.to_string()),
                    |report| (report.to_string(), String::new()),
                ))
                .ok();
            drop(sender);
            context.request_repaint();
        });
    }

    pub fn ui(&mut self, ui: &mut Ui, gpu: &Gpu, height: f32) {
        while let Some(updates) = &self.updates {
            match updates.try_recv() {
                Ok(update) => (self.report, self.status) = update,
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => self.updates = None,
            }
        }
        ui.weak("It takes about a minute. Keep the pointer still, since drawing this window takes time from it.");
        ui.horizontal(|ui| {
            match self.is_running() {
                true => ui.button("Stop").clicked().then(|| self.stop()),
                false => ui.button("Run").clicked().then(|| self.start(gpu.adapter.clone(), ui.ctx().clone())),
            };
            ui.label(&self.status);
        });
        if !self.report.is_empty() {
            let text = egui::Label::new(RichText::new(&self.report).monospace()).selectable(true).extend();
            ScrollArea::both()
                .max_height(height - 70.0)
                .min_scrolled_height((height - 70.0).min(440.0))
                .show(ui, |ui| ui.add(text));
        }
    }
}
