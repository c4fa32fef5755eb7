//! Live plots of the conserved totals, and of a disc's rotation.

use crate::app::theme::{ACCENT, GOOD, WARNING};
use crate::model::{Quantity, brief};
use crate::sandbox::{Reading, Report};
use egui::{Color32, RichText, Ui};
use egui_plot::{Line, Plot};

fn plot(ui: &mut Ui, title: String, lines: Vec<(Vec<[f64; 2]>, Color32)>, across: impl Fn(f64) -> String) {
    ui.label(RichText::new(&title).small());
    // The plot's own numbers are near one, whatever the units.
    let largest = |part: usize| lines.iter().flat_map(|(points, _)| points).map(|point| point[part].abs()).fold(1e-300, f64::max);
    let scale = [0, 1].map(|part| 10f64.powf(largest(part).log10().floor()));
    let frame = Plot::new(title).height(112.0).include_y(0.0).y_axis_min_width(44.0).sense(egui::Sense::hover()).show_x(false).show_y(false);
    let frame = frame.allow_zoom(false).allow_scroll(false).allow_drag(false).grid_spacing(24.0..=200.0);
    let frame = frame.x_axis_formatter(|mark, _| across(mark.value * scale[0])).y_axis_formatter(|mark, _| brief(mark.value * scale[1]));
    frame.show(ui, |plot| {
        for (points, colour) in &lines {
            plot.line(Line::new("", points.iter().map(|point| [point[0] / scale[0], point[1] / scale[1]]).collect::<Vec<_>>()).color(*colour));
        }
    });
}

pub fn plots(ui: &mut Ui, report: &Report) {
    let units = report.cast.stage.units;
    let over_time = |value: fn(&Reading) -> f64| report.readings.iter().map(|reading| [reading.time, value(reading)]).collect();
    let time = |time: f64| units.show_time(time);
    let energies = vec![
        (over_time(|reading| reading.totals.kinetic), WARNING),
        (over_time(|reading| reading.totals.potential), ACCENT),
        (over_time(|reading| reading.totals.energy()), Color32::WHITE),
    ];
    plot(ui, "Energy: kinetic (red), potential (blue), total".to_owned(), energies, time);
    plot(ui, "Drift of energy since the last edit".to_owned(), vec![(over_time(|reading| reading.drift.energy), GOOD)], time);
    plot(ui, "Change of momentum, as a share of all motion".to_owned(), vec![(over_time(|reading| reading.drift.momentum), GOOD)], time);
    let curve = report.survey.rotation_curve();
    if let Some(&[_, last]) = curve.last().filter(|_| !report.world.acts()) {
        let (unit, symbol) = units.suiting(Quantity::Speed, last);
        let points = curve.iter().map(|&[radius, speed]| [radius, speed / unit]).collect();
        plot(ui, format!("Rotation curve {symbol}"), vec![(points, ACCENT)], |radius| units.show(Quantity::Length, radius));
    }
}
