//! The benchmark, run on a thread of its own.

use crate::benchmark::{self, Plan};
use crate::model::Error;
use crate::physics::gpu::Host;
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

    fn start(&mut self, host: Host, context: egui::Context) {
        let (sender, updates) = channel();
        self.updates = Some(updates);
        std::thread::spawn(move || {
            let outcome = benchmark::run(&host, &Plan::default(), &mut |report, what| {
                context.request_repaint();
                sender
                    .send((report.to_string(), format!("Timing {what}…")))
                    .map_err(|_| Error::Interrupted { signal: 0 })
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

    pub fn ui(&mut self, ui: &mut Ui, host: Option<&Host>, height: f32) {
        while let Some(updates) = &self.updates {
            match updates.try_recv() {
                Ok(update) => (self.report, self.status) = update,
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => self.updates = None,
            }
        }
        ui.weak("It takes about a minute. Keep the pointer still, since drawing this window takes time from it.");
        ui.horizontal(|ui| {
            match host {
                _ if self.is_running() => ui.button("Stop").clicked().then(|| self.stop()),
                Some(host) => ui.button("Run").clicked().then(|| self.start(Host::new(&host.gpu), ui.ctx().clone())),
                None => None,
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
