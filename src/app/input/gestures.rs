//! Numbers the user's gestures, so that all that one of them changes is undone together.

#[derive(Default)]
pub struct Gestures {
    pub count: u64,
    /// The widget with the keyboard.
    focus: Option<egui::Id>,
    /// The second at which the wheel last turned.
    turned: f64,
}

impl Gestures {
    /// A gesture lasts while a button is held, a field has the keyboard, or the wheel keeps turning.
    pub fn keep_up(&mut self, ui: &egui::Ui) {
        let focus = ui.memory(|memory| memory.focused());
        let typing = ui.ctx().text_edit_focused();
        let commands =
            |event: &egui::Event| matches!(event, egui::Event::Key { .. } | egui::Event::AccessKitActionRequest(_));
        ui.input(|input| {
            let pressed = input.pointer.any_pressed() || (!typing && input.events.iter().any(commands));
            let goes_on = input.pointer.any_down() || typing || input.time - self.turned < 0.3;
            self.count += u64::from(pressed || focus != self.focus || !goes_on);
            self.focus = focus;
            if input.zoom_delta() != 1.0 || input.smooth_scroll_delta.y != 0.0 {
                self.turned = input.time;
            }
        });
    }
}
