//! A small tinted label: a state, a tag or a reference.

use accesskit::Role;

use super::icon::{self, Icon};
use super::painter::{Label, Painter, SMALL};
use crate::base::geometry::{Direction, Rect};
use crate::gui::target::Target;
use crate::model::color::Rgb;

const HEIGHT: f32 = 18.0;
const GAP: f32 = 4.0;

pub struct Chip {
    pub text: String,
    pub color: Rgb,
    pub icon: Option<Icon>,
    /// It has its colour as its ground.
    pub solid: bool,
    /// What a click on it means, and its name.
    pub target: Option<(Target, String)>,
}

impl Chip {
    pub fn new(text: impl Into<String>, color: Rgb) -> Self {
        Self { text: text.into(), color, icon: None, solid: false, target: None }
    }

    fn label(&self, painter: &Painter<'_>) -> Label {
        let label = Label::new(&self.text, if self.solid { painter.theme.window } else { self.color }).size(SMALL);
        if self.solid { label.strong() } else { label }
    }

    fn width(&self, painter: &mut Painter<'_>) -> i32 {
        let icon = if self.icon.is_some() { painter.pixels(12.0) + painter.pixels(3.0) } else { 0 };
        painter.width(&self.label(painter)) + icon + 2 * painter.pixels(6.0)
    }

    /// Takes its width, and a gap, off one side of the room.
    pub fn paint(&self, painter: &mut Painter<'_>, room: &mut Rect, side: Direction) {
        let slot = room.cut(side, self.width(painter));
        let rect = slot.centred(slot.width, painter.pixels(HEIGHT));
        painter.cut(room, side, GAP);
        let hovered =
            self.target.clone().is_some_and(|(target, name)| painter.region(rect, target, Role::Button, name));
        let opacity = match (self.solid, hovered) {
            (true, false) => 1.0,
            (true, true) => 0.85,
            (false, true) => 0.3,
            (false, false) => 0.14,
        };
        painter.wash(rect, 5.0, self.color, opacity);
        let mut inside = painter.inset(rect, 6.0, 0.0);
        if let Some(icon) = self.icon {
            icon::paint_in(painter, &mut inside, icon, if self.solid { painter.theme.window } else { self.color }, 3.0);
        }
        painter.label(&mut inside, Direction::Left, &self.label(painter), 0.0);
    }
}

/// As many of `count` chips as fit, and the number of the others.
pub fn paint_row(painter: &mut Painter<'_>, room: &mut Rect, chips: impl Iterator<Item = Chip>, count: usize) {
    for (index, chip) in chips.enumerate() {
        let kept = if index + 1 < count { painter.pixels(26.0) } else { 0 };
        if index > 0 && chip.width(painter) + kept > room.width {
            let others = Label::new(format!("+{}", count - index), painter.theme.dim).size(SMALL);
            return painter.label(room, Direction::Left, &others, 0.0);
        }
        room.width -= kept;
        chip.paint(painter, room, Direction::Left);
        room.width += kept;
    }
}
