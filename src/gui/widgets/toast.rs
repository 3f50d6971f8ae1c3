//! Short messages in the corner that leave by themselves.

use std::time::{Duration, Instant};

use accesskit::Role;

use super::icon::{self, Icon};
use super::painter::{Label, Painter};
use super::paragraph::Paragraph;
use crate::base::PaneId;
use crate::base::geometry::{Direction, Rect};
use crate::gui::target::Target;

const MOST: usize = 3;
const REMEMBERED: usize = 50;
const WIDTH: f32 = 380.0;
const MOST_ROWS: usize = 4;
/// A row of usual text holds at least so many.
const BYTES_A_ROW: usize = 38;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Toast {
    pub title: String,
    pub body: String,
    pub failure: bool,
    /// A click goes there.
    pub pane: Option<PaneId>,
}

#[derive(Default)]
pub struct Toasts {
    shown: Vec<(u64, Instant, Toast)>,
    count: u64,
    buried: u64,
    /// The latest come last. They can be read in full after they have left.
    pub history: Vec<Toast>,
}

impl Toast {
    /// Whether its rows may not hold it all.
    pub fn is_long(&self) -> bool {
        self.body.lines().map(|line| line.len().div_ceil(BYTES_A_ROW)).sum::<usize>() > MOST_ROWS
    }
}

impl Toasts {
    /// Replaces the same message, or an earlier one from the same pane.
    pub fn show(&mut self, toast: Toast, now: Instant) {
        self.shown.retain(|(_, _, old)| *old != toast && (old.pane.is_none() || old.pane != toast.pane));
        self.shown.drain(..self.shown.len().saturating_sub(MOST - 1));
        self.count += 1;
        self.history.retain(|old| *old != toast);
        self.history.drain(..self.history.len().saturating_sub(REMEMBERED - 1));
        self.history.push(toast.clone());
        self.shown.push((
            self.count,
            now + Duration::from_secs(if toast.failure || toast.is_long() { 12 } else { 5 }),
            toast,
        ));
    }

    pub fn dismiss(&mut self, number: u64) -> Option<Toast> {
        let index = self.shown.iter().position(|(shown, ..)| *shown == number)?;
        Some(self.shown.remove(index).2)
    }

    /// Those that are on view stay below the dialog that now opens. Later ones are about it, and lie above it.
    pub fn bury(&mut self) {
        self.buried = self.count;
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.shown.iter().map(|(_, until, _)| *until).min()
    }

    /// Returns whether any left.
    pub fn expire(&mut self, now: Instant) -> bool {
        self.shown.extract_if(.., |(_, until, _)| *until <= now).count() > 0
    }

    /// Stacks them at the top, since agents keep their prompt at the bottom. `which` is told whether one is buried.
    pub fn paint(&self, painter: &mut Painter<'_>, area: Rect, which: impl Fn(bool) -> bool) {
        let theme = painter.theme;
        let mut column = painter.inset(area, 14.0, 40.0);
        let mut column = painter.cut(&mut column, Direction::Right, WIDTH);
        for (number, _, toast) in self.shown.iter().filter(|(number, ..)| which(*number <= self.buried)) {
            painter.raise();
            let body = Paragraph::new(painter, &toast.body, theme.dim, column.width - painter.pixels(52.0), MOST_ROWS);
            let panel = column.cut(Direction::Up, painter.pixels(42.0) + body.height());
            painter.cut(&mut column, Direction::Up, 8.0);
            painter.panel(panel, Role::Alert, toast.title.clone());
            painter.region(panel, Target::Toast(*number), Role::Alert, format!("{} {}", toast.title, toast.body));
            let mut room = painter.inset(panel, 14.0, 10.0);
            let mut margin = painter.cut(&mut room, Direction::Left, 22.0);
            let mut slot = painter.cut(&mut margin, Direction::Up, 22.0);
            let slot = painter.cut(&mut slot, Direction::Left, 12.0);
            let (icon, color) = if toast.failure { (Icon::Cross, theme.failed) } else { (Icon::Logo, theme.accent) };
            icon::paint(painter, slot, icon, color);
            let mut title = painter.cut(&mut room, Direction::Up, 22.0);
            painter.label(&mut title, Direction::Left, &Label::new(&toast.title, theme.text).strong(), 0.0);
            body.paint(painter, room);
        }
    }
}
