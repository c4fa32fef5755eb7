//! Bodies a second against N, as an SVG picture.

use super::Report;
use crate::model::{Error, Gravity, Result};
use plotters::prelude::*;

/// Each report's lines are paler than those of the one before.
pub fn plot(reports: &[&Report]) -> Result<String> {
    let mut svg = String::new();
    draw(&mut svg, reports).map_err(|cause| Error::input("`plot`", cause))?;
    Ok(svg)
}

fn points(report: &Report, gravity: Gravity) -> Vec<(f64, f64)> {
    let results = report.results.iter().filter(|result| result.gravity == gravity && result.variant.is_empty());
    let points =
        results.filter_map(|result| Some((result.bodies as f64, result.bodies as f64 / result.seconds_per_step?)));
    points.filter(|(_, rate)| (1e-3..1e15).contains(rate)).collect()
}

fn draw(svg: &mut String, reports: &[&Report]) -> std::result::Result<(), Box<dyn std::error::Error>> {
    let solvers =
        [(Gravity::Direct, "direct sum", RGBColor(230, 120, 30)), (Gravity::Tree, "tree", RGBColor(30, 110, 220))];
    let all: Vec<(f64, f64)> =
        reports.iter().flat_map(|report| solvers.map(|(gravity, ..)| points(report, gravity))).flatten().collect();
    let decades = |part: fn(&(f64, f64)) -> f64| {
        let logs = all.iter().map(|point| part(point).log10());
        Some(10f64.powf(logs.clone().reduce(f64::min)?.floor())..10f64.powf(logs.reduce(f64::max)?.floor() + 1.0))
    };
    let (across, up) = decades(|point| point.0).zip(decades(|point| point.1)).ok_or("there are no results to plot")?;
    let area = SVGBackend::with_string(svg, (800, 500)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .caption(&reports[0].adapter, ("sans-serif", 18))
        .margin(20)
        .x_label_area_size(45)
        .y_label_area_size(60)
        .build_cartesian_2d(across.log_scale(), up.log_scale())?;
    let label = |value: &f64| format!("{value:.0e}");
    let mut mesh = chart.configure_mesh();
    mesh.x_desc("bodies").y_desc("bodies a second").label_style(("sans-serif", 16)).light_line_style(WHITE);
    mesh.x_label_formatter(&label).y_label_formatter(&label).draw()?;
    for (age, report) in reports.iter().enumerate() {
        for (gravity, name, colour) in solvers {
            let style = colour.mix(if age == 0 { 1.0 } else { 0.35 }).filled().stroke_width(2);
            let line = chart.draw_series(LineSeries::new(points(report, gravity), style).point_size(4))?;
            line.label(if age == 0 { name.to_owned() } else { format!("{name}, compared") });
            line.legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
        }
    }
    chart.configure_series_labels().position(SeriesLabelPosition::LowerLeft).label_font(("sans-serif", 16)).draw()?;
    Ok(area.present()?)
}
