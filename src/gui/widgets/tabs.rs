//! A row of tabs that shrink to fit, and come in pages where there are too many.

use accesskit::Role;

use super::button::icon_button;
use super::icon::{self, Icon};
use super::painter::{CONTROL_RADIUS, Label, Painter};
use crate::base::geometry::{Direction, Rect};
use crate::gui::target::Target;
use crate::message;
use crate::model::color::Rgb;

const NARROWEST: f32 = 64.0;
const ARROW_WIDTH: f32 = 22.0;
const WIDEST: f32 = 190.0;

pub struct Tab {
    pub name: String,
    pub icon: Option<(Icon, Rgb)>,
}

/// Takes what it needs off the left of the room.
pub fn paint(painter: &mut Painter<'_>, room: &mut Rect, tabs: &[Tab], active: usize) {
    let (narrowest, arrow_width) = (painter.pixels(NARROWEST), painter.pixels(ARROW_WIDTH));
    let paged = tabs.len() > 1 && tabs.len() as i32 * narrowest > room.width;
    let width = room.width - if paged { 2 * arrow_width } else { 0 };
    let fitting = ((width / narrowest).max(1) as usize).min(tabs.len().max(1));
    let widest = (width / fitting as i32).min(painter.pixels(WIDEST));
    // Whole pages, so that a click on a tab never moves it from under the pointer.
    let first = active / fitting * fitting;
    let arrow = |painter: &mut Painter<'_>, room: &mut Rect, side, tab: Option<usize>| {
        let mut slot = room.cut(Direction::Left, if paged { arrow_width } else { 0 });
        if let Some(tab) = tab.filter(|tab| *tab < tabs.len()) {
            icon_button(
                painter,
                &mut slot,
                Direction::Left,
                Icon::Chevron(side),
                Target::TabPage(tab),
                message!("more-tabs"),
            );
        }
    };
    arrow(painter, room, Direction::Left, first.checked_sub(1));
    for (index, tab) in tabs.iter().enumerate().skip(first).take(fitting) {
        let label = Label::new(&tab.name, if index == active { painter.theme.text } else { painter.theme.dim });
        let icon_width = if tab.icon.is_some() { painter.pixels(18.0) } else { 0 };
        let gap = painter.pixels(2.0);
        let wanted = painter.width(&label) + icon_width + 2 * painter.pixels(12.0);
        let rect = room.cut(Direction::Left, wanted.min(widest - gap));
        room.cut(Direction::Left, gap);
        let hovered = painter.region(rect, Target::Tab(index), Role::Tab, tab.name.clone());
        if index == active || hovered {
            painter.wash(rect, CONTROL_RADIUS, painter.theme.highlight, if index == active { 1.0 } else { 0.55 });
        }
        let mut inside = painter.inset(rect, if wanted > rect.width { 7.0 } else { 12.0 }, 0.0);
        if let Some((icon, color)) = tab.icon {
            let mut slot = inside.cut(Direction::Left, icon_width);
            let slot = painter.cut(&mut slot, Direction::Left, 12.0);
            icon::paint(painter, slot, icon, color);
        }
        painter.label(&mut inside, Direction::Left, &label, 0.0);
    }
    arrow(painter, room, Direction::Right, Some(first + fitting));
}
