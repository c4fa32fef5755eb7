//! The benchmark and the tuning, each run on a thread and a device of its own.

use crate::benchmark::{self, Plan};
use crate::gpu::Gpu;
use crate::model::Error;
use crate::physics::gpu::DeviceContext;
use crate::platform::{IS_BROWSER, Thread};
use crate::simulation::TuningFile;
use egui::{RichText, ScrollArea, Ui};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::Duration;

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
    fn start(&mut self, window: Gpu, context: egui::Context, tunes: bool) {
        let (sender, updates) = channel();
        self.updates = Some(updates);
        Thread::spawn(move || {
            // In a browser, an adapter gives only one device.
            let own = if IS_BROWSER {
                Gpu::open(None)
            } else {
                Gpu::on(window.adapter.clone(), window.adapter.limits(), false)
            };
            let outcome = own.and_then(|gpu| {
                let tell = |report: String, what: String| {
                    let sent = sender.send((report, format!("Timing {what}…")));
                    context.request_repaint();
                    sent.map_err(|_| Error::Interrupted { signal: 0 })
                };
                let file = TuningFile::of(&gpu);
                if !tunes {
                    let report = benchmark::run(&file.device(), &Plan::default(), &mut |report, what| {
                        tell(report.to_string(), what)
                    });
                    return report.map(|report| report.to_string());
                }
                let device = DeviceContext::new(&gpu);
                let budget = Duration::from_secs(120);
                let (tuning, findings) =
                    benchmark::tune(&device, budget, &mut |findings, what| tell(findings.to_owned(), what))?;
                file.write(tuning).map(|()| format!("{findings}\nStored. It applies from the next start."))
            });
            sender
                .send(outcome.map_or_else(|error| (String::new(), error.to_string()), |report| (report, String::new())))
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
        ui.label("The benchmark takes about a minute. Tuning takes two, and finds the fastest kernels for this card.");
        ui.weak("Keep the pointer still, since drawing this window takes time from both.");
        ui.horizontal_wrapped(|ui| {
            if self.is_running() {
                ui.button("Stop").clicked().then(|| self.stop());
            } else {
                for (label, tunes) in [("Run", false), ("Tune", true)] {
                    ui.button(label).clicked().then(|| self.start(gpu.clone(), ui.ctx().clone(), tunes));
                }
            }
            if !self.report.is_empty() && ui.button("Copy the result").clicked() {
                ui.ctx().copy_text(self.report.clone());
            }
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
