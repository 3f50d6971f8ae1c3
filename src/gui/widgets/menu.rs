//! A context menu of actions.

use accesskit::Role;

use super::list::{Entry, List};
use super::painter::{Label, Painter};
use crate::base::geometry::{Point, Rect};
use crate::gui::target::Target;
use crate::message;
use crate::model::action::Action;

const WIDTH: f32 = 330.0;
const ROW_HEIGHT: f32 = 28.0;
const MARGIN: f32 = 7.0;

pub struct Item {
    pub action: Action,
    pub label: String,
    pub key: Option<String>,
}

pub struct Menu {
    pub at: Point,
    pub items: Vec<Item>,
    pub chosen: usize,
    pub list: List,
}

impl Menu {
    pub fn paint(&mut self, painter: &mut Painter<'_>) {
        let (theme, window) = (painter.theme, painter.window());
        painter.backdrop(false);
        let width = painter.pixels(WIDTH);
        let height =
            (painter.pixels(ROW_HEIGHT) * self.items.len() as i32 + 2 * painter.pixels(MARGIN)).min(window.height);
        let panel =
            Rect::new(self.at.x.min(window.width - width).max(0), self.at.y.min(window.height - height), width, height);
        painter.panel(panel, Role::Menu, message!("menu"));
        let entry = |(index, item): (usize, &Item)| Entry {
            trailing: item.key.as_ref().map(|key| Label::new(key, theme.dim)),
            chosen: index == self.chosen,
            ..Entry::new(Label::new(&item.label, theme.text), Target::Row(index))
        };
        let entries: Vec<_> = self.items.iter().enumerate().map(entry).collect();
        self.list.paint(painter, painter.inset(panel, 0.0, MARGIN), ROW_HEIGHT, Role::MenuItem, &entries);
    }
}
