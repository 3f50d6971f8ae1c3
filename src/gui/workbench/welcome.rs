//! When the first-run screen shows, and the demo that it offers.
//!
//! It lies over the empty rows of the first shell and takes no key, so it is in the way of nobody who starts to type.

use super::Workbench;
use super::replies::Wanted;
use crate::base::geometry::{Direction, Rect};
use crate::gui::target::Target;
use crate::gui::views::pages::Page;
use crate::gui::views::welcome::Welcome;
use crate::gui::widgets::painter::Painter;
use crate::gui::widgets::sheet;
use crate::message;
use crate::model::demo::USUAL_AGENTS;
use crate::protocol::{Request, TeamRequest};

impl Workbench {
    /// For a window that was opened with no argument. Nothing waits for the answer.
    pub fn greet(&mut self) {
        if self.mirror.sessions.is_empty() {
            self.greeting = Some(0);
            self.ask_for_offers();
        }
    }

    pub(super) fn end_greeting(&mut self) {
        self.chrome_changed |= self.greeting.take().is_some();
    }

    /// Counts the rows that the shell has written to. With any other use of the window, the greeting ends.
    pub(super) fn follow_greeting(&mut self) {
        let Some(before) = self.greeting else { return };
        let shown = self.tiles.first().and_then(|it| self.readers.get(&it.pane).zip(self.mirror.screens.get(&it.pane)));
        let in_use = shown.is_some_and(|(reader, screen)| screen.header.alternate || reader.is_scrolled());
        if in_use || self.page != Page::Workbench || self.mirror.panes.len() > 1 || !self.mirror.sessions.is_empty() {
            return self.end_greeting();
        }
        let last = shown.and_then(|(reader, _)| reader.page.iter().rposition(|row| !row.text.trim().is_empty()));
        self.greeting = Some(last.map_or(0, |last| last as i32 + 1));
        self.chrome_changed |= self.greeting != Some(before);
    }

    fn welcome(&self, close: Target, foot: String) -> Welcome<'_> {
        Welcome { offers: &self.sheets.offers, keymap: &self.mirror.settings.keymap, close, foot }
    }

    pub(super) fn paint_greeting(&self, painter: &mut Painter<'_>) {
        let (Some(rows), Some(tile)) = (self.greeting, self.tiles.first()) else { return };
        let (welcome, content) =
            (self.welcome(Target::EndGreeting, message!("welcome-shell")), self.plan.viewport.content(tile.frame));
        let (size, mut free) = (welcome.size(painter, content), content);
        free.cut(Direction::Up, (rows + 1) * self.plan.viewport.cell.height);
        if !self.sheets.offers.is_empty() && !self.is_covered() && size.height <= free.height {
            let frame = content.centred(size.width, size.height);
            painter.raise();
            welcome.paint(painter, Rect { y: frame.y.max(free.y), ..frame });
        }
    }

    pub(super) fn paint_welcome_sheet(&self, painter: &mut Painter<'_>) {
        let welcome = self.welcome(Target::Button { accept: false }, message!("welcome-keys"));
        let size = welcome.size(painter, painter.window());
        let place = sheet::place(painter, 0.0, 700.0);
        painter.backdrop(true);
        welcome.paint(painter, Rect { y: place.y, ..painter.window().centred(size.width, size.height) });
    }

    pub(super) fn is_starting_demo(&self) -> bool {
        self.awaits(|wanted| matches!(wanted, Wanted::Demo))
    }

    pub(super) fn start_demo(&mut self) {
        self.uncover();
        self.turn_to(Page::Workbench);
        if !self.is_starting_demo() {
            self.want(Request::Team(TeamRequest::Demo { agents: USUAL_AGENTS }), Wanted::Demo);
        }
    }
}
