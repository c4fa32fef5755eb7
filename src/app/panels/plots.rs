//! Live plots of the conserved totals, and of a disc's rotation.

use crate::app::theme::{ACCENT, GOOD, WARNING};
use crate::model::{Quantity, Units, brief};
use crate::sandbox::{Reading, Report};
use egui::{Color32, RichText, Ui};
use egui_plot::{AxisHints, Line, Plot, uniform_grid_spacer};

/// A round step that cuts `span` into two to five parts.
fn round_step(span: f64) -> f64 {
    let decade = 10f64.powf((span / 2.0).log10().floor());
    [5.0, 2.0].into_iter().map(|digit| digit * decade).find(|&step| step <= span / 2.0).unwrap_or(decade)
}

fn plot(ui: &mut Ui, title: String, lines: Vec<(Vec<[f64; 2]>, Color32)>, units: Units, across: Quantity) {
    ui.label(RichText::new(&title).small());
    let largest =
        |part: usize| lines.iter().flat_map(|(points, _)| points).map(|point| point[part].abs()).fold(1e-30, f64::max);
    // The plot's own numbers are near one, whatever the units.
    let (unit, symbol) = units.suiting(across, largest(0));
    let height = 10f64.powf(largest(1).log10().floor());
    let marks = || uniform_grid_spacer(|input| [round_step(input.bounds.1 - input.bounds.0); 3]);
    let frame = Plot::new(title)
        .height(118.0)
        .include_y(0.0)
        .y_axis_min_width(46.0)
        .sense(egui::Sense::hover())
        .show_x(false)
        .show_y(false);
    let frame =
        frame.allow_zoom(false).allow_scroll(false).allow_drag(false).x_grid_spacer(marks()).y_grid_spacer(marks());
    let axis = |hints: AxisHints<'static>| hints.label_spacing(1.0..=2.0);
    let frame = frame.custom_x_axes(vec![
        axis(AxisHints::new_x()).formatter(move |mark, _| format!("{} {symbol}", brief(mark.value))),
    ]);
    let frame = frame.custom_y_axes(vec![
        axis(AxisHints::new_y()).min_thickness(46.0).formatter(move |mark, _| brief(mark.value * height)),
    ]);
    frame.show(ui, |plot| {
        for (points, colour) in &lines {
            plot.line(
                Line::new("", points.iter().map(|point| [point[0] / unit, point[1] / height]).collect::<Vec<_>>())
                    .color(*colour),
            );
        }
    });
}

pub fn plots(ui: &mut Ui, report: &Report) {
    let units = report.frame_data.scene.units;
    let over_time =
        |value: fn(&Reading) -> f64| report.readings.iter().map(|reading| [reading.time, value(reading)]).collect();
    let energies = vec![
        (over_time(|reading| reading.totals.kinetic), WARNING),
        (over_time(|reading| reading.totals.potential), ACCENT),
        (over_time(|reading| reading.totals.energy()), Color32::WHITE),
    ];
    plot(ui, "Energy: kinetic (red), potential (blue), total".to_owned(), energies, units, Quantity::Time);
    plot(
        ui,
        "Drift of energy since the last edit".to_owned(),
        vec![(over_time(|reading| reading.drift.energy), GOOD)],
        units,
        Quantity::Time,
    );
    plot(
        ui,
        "Change of momentum, as a share of all motion".to_owned(),
        vec![(over_time(|reading| reading.drift.momentum), GOOD)],
        units,
        Quantity::Time,
    );
    let curve = report.model.rotation_curve();
    if let Some(&[_, last]) = curve.last().filter(|_| !report.world.acts()) {
        let (unit, symbol) = units.suiting(Quantity::Speed, last);
        let points = curve.iter().map(|&[radius, speed]| [radius, speed / unit]).collect();
        plot(ui, format!("Rotation curve {symbol}"), vec![(points, ACCENT)], units, Quantity::Length);
    }
}
