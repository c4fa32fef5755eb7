//! The table of bodies. Only the rows in sight are laid out.

use crate::app::Editor;
use crate::model::{Quantity, grouped};
use crate::sandbox::{Column, Report, Sorting};
use egui::{Align2, Button, FontId, RichText, ScrollArea, Sense, Ui, vec2};

const COLUMNS: [(Column, &str, f32); 4] = [
    (Column::Name, "Name", 0.2),
    (Column::Mass, "Mass", 0.27),
    (Column::Speed, "Speed", 0.25),
    (Column::Distance, "From centre", 0.28),
];

pub fn table(editor: &Editor, sorting: &mut Sorting, ui: &mut Ui, report: &Report) {
    let width = ui.available_width();
    let units = report.frame_data.scene.units;
    ui.horizontal(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (0.0, 2.0);
        for (column, name, share) in COLUMNS {
            let title = ui.add_sized(
                [share * width, ui.spacing().interact_size.y],
                Button::selectable(sorting.column == column, RichText::new(name).small()),
            );
            ui.ctx()
                .accesskit_node_builder(title.id, |node| node.set_label(format!("Sort by {}", name.to_lowercase())));
            if sorting.column == column {
                let middle = title.rect.right_center() - vec2(7.0, 0.0);
                let down = if sorting.descending { 2.5 } else { -2.5 };
                let corners = [vec2(-3.0, -down), vec2(3.0, -down), vec2(0.0, down)].map(|corner| middle + corner);
                ui.painter().add(egui::Shape::convex_polygon(
                    corners.into(),
                    crate::app::theme::INK,
                    egui::Stroke::NONE,
                ));
            }
            if title.clicked() {
                *sorting = Sorting {
                    column,
                    descending: if sorting.column == column { !sorting.descending } else { column != Column::Name },
                };
            }
        }
    });
    if report.rows.len() < report.count {
        ui.label(
            RichText::new(format!(
                "The first {} of {}",
                grouped(report.rows.len() as u64),
                grouped(report.count as u64)
            ))
            .small()
            .weak(),
        );
    }
    ui.spacing_mut().item_spacing.y = 0.0;
    let row_height = ui.spacing().interact_size.y - 4.0;
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, row_height, report.rows.len(), |ui, shown| {
        for row in &report.rows[shown] {
            let (area, response) = ui.allocate_exact_size(vec2(width, row_height), Sense::click());
            let selected = report.selection.binary_search(&row.id).is_ok();
            response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, true, selected, &row.name));
            if selected || response.hovered() {
                ui.painter().rect_filled(area, 4, ui.style().interact_selectable(&response, selected).bg_fill);
            }
            let cells = [
                row.name.clone(),
                units.show(Quantity::Mass, row.mass),
                units.show(Quantity::Speed, row.speed),
                units.show(Quantity::Length, row.distance),
            ];
            let mut corner = area.min;
            for (text, (_, _, share)) in cells.into_iter().zip(COLUMNS) {
                let cell = egui::Rect::from_min_size(corner, vec2(share * width - 2.0, row_height));
                ui.painter_at(cell).text(
                    cell.left_center() + vec2(2.0, 0.0),
                    Align2::LEFT_CENTER,
                    text,
                    FontId::proportional(11.0),
                    crate::app::theme::INK,
                );
                corner.x += share * width;
            }
            if response.clicked() {
                editor.select(vec![row.id]);
            }
        }
    });
}
