//! A row of tabs that shrink to fit, and that keeps the active one in view.

use accesskit::Role;

use super::icon::{self, Icon};
use super::painter::{CONTROL_RADIUS, Label, Painter};
use crate::base::geometry::{Direction, Rect};
use crate::gui::target::Target;
use crate::model::color::Rgb;

const NARROWEST: f32 = 64.0;
const WIDEST: f32 = 190.0;

pub struct Tab {
    pub name: String,
    pub icon: Option<(Icon, Rgb)>,
}

/// Takes what it needs off the left of the room.
pub fn paint(painter: &mut Painter<'_>, room: &mut Rect, tabs: &[Tab], active: usize) {
    let fitting = (room.width / painter.pixels(NARROWEST)).clamp(1, tabs.len().max(1) as i32);
    let widest = (room.width / fitting).min(painter.pixels(WIDEST));
    let first = (active + 1).saturating_sub(fitting as usize);
    for (index, tab) in tabs.iter().enumerate().skip(first).take(fitting as usize) {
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
}
