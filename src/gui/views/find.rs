//! The bar that searches one pane's screen and history.

use accesskit::Role;

use crate::base::PaneId;
use crate::base::geometry::{Direction, Rect};
use crate::gui::target::Target;
use crate::gui::widgets::button::icon_button;
use crate::gui::widgets::icon::Icon;
use crate::gui::widgets::list;
use crate::gui::widgets::painter::{BODY, Label, Painter, SMALL};
use crate::gui::widgets::text_field::TextField;
use crate::message;
use crate::model::query::{MOST_MATCHES, Span};
use crate::model::screen::LineNumber;

pub struct Find {
    pub pane: PaneId,
    pub field: TextField,
    /// The text that `matches` are of.
    pub searched: String,
    pub matches: Vec<Span>,
    pub current: usize,
    pub asking: bool,
    /// When the pane has changed since the search, the time to search again.
    pub again: Option<std::time::Instant>,
}

impl Find {
    pub fn new(pane: PaneId, text: &str) -> Self {
        Self {
            pane,
            field: TextField::new(text),
            searched: String::new(),
            matches: Vec::new(),
            current: 0,
            asking: false,
            again: None,
        }
    }

    pub fn current_match(&self) -> Option<Span> {
        self.matches.get(self.current).copied()
    }

    /// Stays on the current match where it still is one, and else takes the nearest above `bottom`.
    pub fn set_matches(&mut self, matches: Vec<Span>, bottom: LineNumber) {
        let kept =
            self.current_match().and_then(|old| matches.binary_search_by_key(&old.start, |found| found.start).ok());
        self.current =
            kept.unwrap_or_else(|| matches.partition_point(|found| found.start.line < bottom).saturating_sub(1));
        self.matches = matches;
    }

    pub fn step(&mut self, older: bool) {
        self.current = list::step(self.current, if older { -1 } else { 1 }, self.matches.len());
    }

    /// `content` is the room of the pane's cells, and `covered` that of the current match, which the bar avoids.
    pub fn paint(&mut self, painter: &mut Painter<'_>, content: Rect, covered: Option<Rect>, focused: bool) {
        let theme = painter.theme;
        let mut column = painter.inset(content, 4.0, 2.0);
        let mut column = painter.cut(&mut column, Direction::Right, 380.0);
        let top = painter.cut(&mut { column }, Direction::Up, 36.0);
        let panel = if covered.is_some_and(|found| found.intersects(top)) {
            column.cut(Direction::Down, top.height)
        } else {
            top
        };
        painter.raise();
        painter.panel(panel, Role::Search, message!("find-placeholder"));
        let mut room = painter.inset(panel, 6.0, 4.0);
        for (icon, target, label) in [
            (Icon::Cross, Target::FindClose, message!("find-close")),
            (Icon::Chevron(Direction::Down), Target::FindStep { older: false }, message!("find-newer")),
            (Icon::Chevron(Direction::Up), Target::FindStep { older: true }, message!("find-older")),
        ] {
            icon_button(painter, &mut room, Direction::Right, icon, target, label);
        }
        room = painter.inset(room, 6.0, 0.0);
        let (place, count) = (self.matches.len().saturating_sub(self.current), self.matches.len());
        let tally = match count {
            0 if self.searched.is_empty() => Label::new("", theme.dim),
            0 => Label::new(message!("find-none"), theme.failed),
            MOST_MATCHES => Label::new(message!("find-tally-capped", place = place, count = count), theme.dim),
            _ => Label::new(message!("find-tally", place = place, count = count), theme.dim),
        };
        painter.label(&mut room, Direction::Right, &tally.size(SMALL), 8.0);
        self.field.paint(painter, room, &message!("find-placeholder"), BODY, Target::FindField, focused);
    }
}
