//! What the bars, the panels and the pointer share: the link to the session, the view, and the tool in hand.

use super::dialogs::Dialog;
use super::feedback::Feedback;
use super::input::gestures::Gestures;
use super::input::pointer::Drag;
use super::input::throwing::{Aim, Impact, Throw};
use super::panels::InfoPanel;
use super::playback::Playback;
use super::sky::viewpoint::Viewpoint;
use crate::render::Style;
use crate::sandbox::{Kind, Link, OrbitPlan, Recipe, Report};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// Changes no body.
    View,
    Move,
    Launch,
    Add,
}

/// What only the window or the page around the editor can do.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Quit,
    PickFile,
    /// Hands out the page's address with this fragment.
    Share(String),
}

pub struct Tools {
    pub tool: Tool,
    pub recipe: Recipe,
    pub orbit_plan: OrbitPlan,
    pub drag: Option<Drag>,
    pub aim: Aim,
    /// What letting go would do.
    pub throw: Option<Throw>,
    pub impact: Option<Impact>,
}

pub struct Editor {
    pub link: Link,
    pub view: Viewpoint,
    pub style: Style,
    pub tools: Tools,
    pub playback: Playback,
    pub gestures: Gestures,
    pub feedback: Feedback,
    pub info: InfoPanel,
    /// It opens at the end of this frame.
    pub wanted_dialog: Option<Dialog>,
    pub requests: Vec<Request>,
}

impl Tools {
    fn new(tool: Tool, kind: Kind) -> Self {
        Self {
            tool,
            recipe: Recipe::new(kind),
            orbit_plan: OrbitPlan::default(),
            drag: None,
            aim: Aim::default(),
            throw: None,
            impact: None,
        }
    }
}

impl Editor {
    pub fn new(link: Link) -> Self {
        Self {
            link,
            view: Viewpoint::default(),
            style: Style::default(),
            tools: Tools::new(Tool::View, Kind::Planet),
            playback: Playback::default(),
            gestures: Gestures::default(),
            feedback: Feedback::default(),
            info: InfoPanel::default(),
            wanted_dialog: None,
            requests: Vec::new(),
        }
    }

    /// Suits the view and the tools to a scene that has just been opened.
    pub fn begin(&mut self, report: &Report) {
        self.view.begin(report);
        self.style.starfield = report.world.obstacles.is_empty();
        let tool = if report.count == 0 || report.challenge.is_some() { Tool::Add } else { Tool::View };
        let offered = Kind::offered(&report.settings, &report.world);
        self.tools =
            Tools::new(tool, if report.count == 0 && offered.contains(&Kind::Earth) { Kind::Sun } else { offered[0] });
        self.tools.recipe.orbit.take_if(|_| report.challenge.is_some());
        (self.playback.speed, self.playback.playing) = (report.usual_speed, report.count > 0);
        self.feedback.clear_flashes();
    }
}
