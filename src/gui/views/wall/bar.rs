//! The bar above the wall's tiles: a chip for each state, the text filter, and what the wall is waiting for.

use accesskit::Role;

use super::roster::Group;
use super::{Part, Wall};
use crate::base::geometry::{Direction, Rect};
use crate::client::Mirror;
use crate::gui::target::Target;
use crate::gui::views::action_keys;
use crate::gui::widgets::button::{Button, icon_button};
use crate::gui::widgets::icon::{self, Icon};
use crate::gui::widgets::painter::{BODY, CONTROL_RADIUS, Label, Painter};
use crate::message;
use crate::model::action::Action;

/// In a narrower bar, a chip has only its shape and its count.
const NAMED_CHIPS: f32 = 1120.0;

impl Wall {
    pub(super) fn paint_bar(&mut self, painter: &mut Painter<'_>, mut room: Rect, mirror: &Mirror) {
        let (theme, named) = (painter.theme, room.width >= painter.pixels(NAMED_CHIPS));
        painter.region(room, Target::Panel, Role::Toolbar, message!("wall-filters"));
        for (group, count) in self.chips() {
            paint_chip(painter, &mut room, (group, count), group == self.group, named);
        }
        for (larger, icon, label) in
            [(true, Icon::Plus, message!("wall-larger")), (false, Icon::Minus, message!("wall-smaller"))]
        {
            icon_button(painter, &mut room, Direction::Right, icon, Target::Wall(Part::Resize { larger }), label);
        }
        painter.cut(&mut room, Direction::Right, 6.0);
        let well = painter.cut(&mut room, Direction::Right, if named { 200.0 } else { 150.0 });
        painter.cut(&mut room, Direction::Right, 6.0);
        painter.well(well, self.filtering);
        let (inside, placeholder) = (painter.inset(well, 9.0, 0.0), message!("wall-filter"));
        self.filter.paint(painter, inside, &placeholder, BODY, Target::Field(0), self.filtering);

        let button = if self.typing {
            let keys = action_keys(&mirror.settings.keymap, Action::Wall);
            Button::filled(theme, theme.accent, message!("wall-stop-typing"), keys, Target::Wall(Part::StopTyping))
        } else if self.stale {
            Button::plain(theme, message!("wall-sort"), Some("r".into()), Target::Wall(Part::Sort))
        } else {
            return;
        };
        if button.width(painter) <= room.width {
            button.paint(painter, &mut room, Direction::Right);
        }
    }
}

fn paint_chip(
    painter: &mut Painter<'_>,
    room: &mut Rect,
    (group, count): (Option<Group>, usize),
    active: bool,
    named: bool,
) {
    let theme = painter.theme;
    let ink = if active { theme.text } else { theme.dim.mix(theme.window, if count == 0 { 0.35 } else { 0.0 }) };
    let name = group.map_or_else(|| message!("wall-all"), Group::name);
    let spoken = message!("wall-chip", name = &name, count = count);
    let word = Label::new(if named || group.is_none() { name } else { String::new() }, ink);
    // Room for three digits, so that no chip moves when a count changes.
    let digits = painter.width(&Label::new("0".repeat(count.to_string().len().max(3)), ink));
    let gaps = 16.0 + if group.is_some() { 18.0 } else { 0.0 } + if word.text().is_empty() { 0.0 } else { 5.0 };
    let rect = room.cut(Direction::Left, painter.width(&word) + digits + painter.pixels(gaps));
    painter.cut(room, Direction::Left, 6.0);
    let hovered = painter.region(rect, Target::Wall(Part::Chip(group)), Role::RadioButton, spoken);
    let strength = [(active, 1.0), (hovered, 0.7)].into_iter().find(|(is, _)| *is).map_or(0.4, |(_, it)| it);
    painter.fill(rect, CONTROL_RADIUS, theme.window.mix(theme.highlight, strength));

    let number = Label::new(count.to_string(), ink);
    let spare = digits - painter.width(&number);
    let mut inside = painter.inset(rect, 8.0, 0.0);
    inside.cut(Direction::Left, spare / 2);
    if let Some((icon, color)) = group.map(|group| group.icon(theme)) {
        icon::paint_in(painter, &mut inside, icon, if count == 0 { ink } else { color }, 6.0);
    }
    painter.label(&mut inside, Direction::Left, &word, 5.0);
    painter.label(&mut inside, Direction::Left, &number, 0.0);
}
