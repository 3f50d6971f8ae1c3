//! The frame of a large dialog: a title with a button that closes it, and a foot with buttons and keys.

use accesskit::Role;

use super::button::{Button, icon_button};
use super::document::Document;
use super::icon::Icon;
use super::painter::{Label, Painter, SMALL};
use crate::base::geometry::{Direction, Rect};
use crate::gui::target::Target;
use crate::message;

pub const HEAD: f32 = 46.0;
pub const FOOT: f32 = 50.0;
pub const MARGIN: f32 = 16.0;

/// The room for a sheet of at most this logical size. Its top stays put when its height changes.
pub fn place(painter: &Painter<'_>, width: f32, height: f32) -> Rect {
    let room = painter.inset(painter.window(), 16.0, 16.0);
    let rect = room.centred(painter.pixels(width).min(room.width), painter.pixels(height).min(room.height));
    Rect { y: rect.y.min(room.y + room.height / 8), ..rect }
}

/// The room for a sheet that holds only this text.
pub fn place_around(painter: &mut Painter<'_>, document: &mut Document) -> Rect {
    let frame = place(painter, 820.0, 900.0);
    let height = painter.pixels(HEAD + FOOT + 14.0) + document.height(painter, frame.width - painter.pixels(8.0));
    Rect { height: frame.height.min(height), ..frame }
}

/// Gives the room below the title.
pub fn paint_head(painter: &mut Painter<'_>, mut room: Rect, title: &str, detail: &str) -> Rect {
    let theme = painter.theme;
    painter.backdrop(true);
    painter.panel(room, Role::Dialog, title.to_owned());
    let head = painter.cut(&mut room, Direction::Up, HEAD);
    let mut head = painter.inset(head, MARGIN, 0.0);
    icon_button(painter, &mut head, Direction::Right, Icon::Cross, Target::Button { accept: false }, message!("close"));
    painter.label(&mut head, Direction::Left, &Label::new(title, theme.text).size(15.0).strong(), 10.0);
    painter.label(&mut head, Direction::Left, &Label::new(detail, theme.dim), 0.0);
    room
}

/// The first button is the rightmost. Those that do not fit are left out.
pub fn paint_foot(painter: &mut Painter<'_>, room: &mut Rect, buttons: &[Button], keys: &Label) {
    let mut foot = painter.cut(room, Direction::Down, FOOT);
    painter.rule(&mut foot, Direction::Up);
    let mut foot = painter.inset(foot, MARGIN, 10.0);
    for button in buttons {
        if button.width(painter) <= foot.width {
            button.paint(painter, &mut foot, Direction::Right);
        }
    }
    painter.label(&mut foot, Direction::Left, &keys.clone().size(SMALL), 0.0);
}

/// Says what a view is for while it has nothing to show. Gives the room for a button below.
pub fn paint_empty(painter: &mut Painter<'_>, area: Rect, title: String, text: String) -> Rect {
    let theme = painter.theme;
    let mut room = area.centred(area.width - painter.pixels(24.0), painter.pixels(110.0));
    let line = painter.cut(&mut room, Direction::Up, 30.0);
    painter.label_centred(line, &Label::new(title, theme.text).size(17.0).strong());
    let line = painter.cut(&mut room, Direction::Up, 30.0);
    painter.label_centred(line, &Label::new(text, theme.dim));
    painter.cut(&mut room, Direction::Down, 32.0)
}

pub fn paint_centred(painter: &mut Painter<'_>, row: Rect, buttons: &[Button]) {
    let width: i32 = buttons.iter().map(|button| button.width(painter) + painter.pixels(6.0)).sum();
    let mut row = row.centred(width.min(row.width), row.height);
    buttons.iter().for_each(|button| button.paint(painter, &mut row, Direction::Left));
}
