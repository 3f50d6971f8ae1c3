//! Things to click: icons, labelled buttons, and the key caps beside them.

use accesskit::Role;

use super::icon::{self, Icon};
use super::painter::{CONTROL_RADIUS, Label, Painter, SMALL};
use crate::base::geometry::{Direction, Rect};
use crate::config::Theme;
use crate::gui::target::Target;
use crate::message;
use crate::model::color::Rgb;

/// Takes a small square off one side of the room.
pub fn icon_button(
    painter: &mut Painter<'_>,
    room: &mut Rect,
    side: Direction,
    icon: Icon,
    target: Target,
    label: String,
) {
    let length = painter.pixels(22.0);
    let rect = room.cut(side, length).centred(length, length);
    let hovered = painter.region(rect, target, Role::Button, label);
    if hovered {
        painter.fill(rect, CONTROL_RADIUS, painter.theme.highlight);
    }
    icon::paint(painter, rect, icon, if hovered { painter.theme.text } else { painter.theme.dim });
}

pub struct Button {
    pub label: Label,
    pub icon: Option<(Icon, Rgb)>,
    /// The key that does the same.
    pub key: Option<Label>,
    pub fill: Rgb,
    pub target: Target,
}

impl Button {
    pub fn plain(theme: &Theme, label: String, key: Option<String>, target: Target) -> Self {
        Self::colored((theme.text, theme.highlight), label, key, target)
    }

    /// The one that stands out.
    pub fn filled(theme: &Theme, fill: Rgb, label: String, key: Option<String>, target: Target) -> Self {
        Self::colored((theme.window, fill), label, key, target)
    }

    /// What Enter does in a sheet.
    pub fn accept(theme: &Theme, label: String) -> Self {
        Self::filled(theme, theme.accent, label, Some(message!("key-enter")), Target::Button { accept: true })
    }

    /// What Esc does.
    pub fn cancel(theme: &Theme, label: String) -> Self {
        Self::plain(theme, label, Some(message!("key-escape")), Target::Button { accept: false })
    }

    pub fn colored((ink, fill): (Rgb, Rgb), label: String, key: Option<String>, target: Target) -> Self {
        let key = key.map(|key| Label::new(key, ink.mix(fill, 0.3)));
        Self { label: Label::new(label, ink), icon: None, key, fill, target }
    }

    pub fn width(&self, painter: &mut Painter<'_>) -> i32 {
        let key = self.key.as_ref().map_or(0, |key| painter.width(&key.clone().size(SMALL)) + painter.pixels(10.0));
        let icon = if self.icon.is_some() { painter.pixels(12.0) + painter.pixels(6.0) } else { 0 };
        painter.width(&self.label) + key + icon + 2 * painter.pixels(11.0)
    }

    /// Takes its width, and a gap, off one side of the room.
    pub fn paint(&self, painter: &mut Painter<'_>, room: &mut Rect, side: Direction) {
        let rect = room.cut(side, self.width(painter));
        painter.cut(room, side, 6.0);
        let hovered = painter.region(rect, self.target, Role::Button, self.label.text().to_owned());
        painter.fill(rect, CONTROL_RADIUS, if hovered { self.fill.mix(painter.theme.text, 0.1) } else { self.fill });
        let mut inside = painter.inset(rect, 11.0, 0.0);
        if let Some((icon, color)) = self.icon {
            icon::paint_in(painter, &mut inside, icon, color, 6.0);
        }
        painter.label(&mut inside, Direction::Left, &self.label, 0.0);
        if let Some(key) = &self.key {
            painter.label(&mut inside, Direction::Right, &key.clone().size(SMALL), 0.0);
        }
    }
}
