//! Reading a pane: scrolling, searching, selecting by keyboard, and copying.

use super::daemon::Purpose;
use super::gestures::Gesture;
use super::{Board, Effect, Mode, Workbench};
use crate::base::PaneId;
use crate::gui::terminal::caret;
use crate::gui::terminal::line::Line;
use crate::gui::terminal::reader::Reader;
use crate::gui::terminal::selection::{Selection, Unit};
use crate::gui::views::find::Find;
use crate::message;
use crate::model::action::Action;
use crate::model::input::{Chord, Key, KeyEvent, Modifiers};
use crate::model::query::{Answer, Position, Query, Span};
use crate::model::screen::Screen;

impl Workbench {
    pub(super) fn reading(&mut self, pane: PaneId) -> Option<(&mut Reader, &Screen)> {
        let screen = self.mirror.screens.get(&pane)?;
        Some((self.readers.entry(pane).or_default(), screen))
    }

    pub(super) fn is_selecting(&self, pane: PaneId) -> bool {
        self.readers.get(&pane).is_some_and(|reader| reader.caret.is_some())
    }

    /// The actions that are about one pane's text.
    pub(super) fn read(&mut self, pane: PaneId, action: Action) {
        if let Some(text) =
            self.field().map(|field| field.selected_text()).filter(|text| action == Action::Copy && !text.is_empty())
        {
            return self.effects.push(Effect::Copy(Board::Clipboard, text));
        }
        if self.awaits_screen(pane) {
            return self.gestures.push_front(Gesture::Read(pane, action));
        }
        let Some((reader, Screen { header, .. })) = self.reading(pane) else { return };
        // One line of the last page stays on view.
        let page = i64::from(header.size.rows.saturating_sub(1).max(1));
        let last_line = header.top + u64::from(header.size.rows) - 1;
        match action {
            Action::ScrollPageUp => reader.scroll_by(header, -page),
            Action::ScrollPageDown => reader.scroll_by(header, page),
            Action::ScrollToTop => reader.scroll_to(header, header.oldest),
            Action::ScrollToBottom => reader.follow_output(),
            Action::SelectAll => {
                let (start, end) =
                    (Position { line: header.oldest, column: 0 }, Position { line: last_line, column: u16::MAX });
                reader.selection = Some(Selection::of(Span { start, end }));
            }
            Action::SelectMode => {
                let cursor = Position { line: header.top + u64::from(header.cursor.row), column: header.cursor.column };
                let bottom = Position { line: reader.first(header) + u64::from(header.size.rows) - 1, column: 0 };
                let start = reader
                    .selection
                    .take()
                    .map_or(if reader.is_scrolled() { bottom } else { cursor }, |old| old.span().start);
                reader.caret = reader.caret.xor(Some(start));
                (self.mode, self.find) = (Mode::Normal, None);
            }
            Action::PreviousPrompt | Action::NextPrompt => {
                let (from, backward) = (reader.first(header), action == Action::PreviousPrompt);
                self.query(pane, Purpose::Prompt { backward }, |epoch| Query::Prompt { epoch, from, backward });
            }
            Action::Find => {
                let text = self.find.take().map(|find| find.field.text()).unwrap_or_default();
                (self.mode, self.find) = (Mode::Normal, Some(Find::new(pane, &text)));
                self.search();
            }
            _ => self.copy(pane, Board::Clipboard),
        }
    }

    pub(super) fn copy(&mut self, pane: PaneId, board: Board) {
        let found =
            self.find.as_ref().filter(|find| find.pane == pane).and_then(Find::current_match).map(Selection::of);
        if let Some(selection) = self.readers.get(&pane).and_then(|reader| reader.selection).or(found) {
            let (span, block) = (selection.span(), selection.unit == Unit::Block);
            self.query(pane, Purpose::Copy(board), |epoch| Query::Copy { epoch, span, block });
        }
    }

    /// Asks for matches when the text or the pane has changed. One search runs at a time.
    pub(super) fn search(&mut self) {
        let Some(find) = self.find.as_mut().filter(|find| !find.asking && self.mirror.screens.contains_key(&find.pane))
        else {
            return;
        };
        let (pane, text) = (find.pane, find.field.text());
        if text != find.searched || find.again.is_some_and(|again| again <= self.now) {
            (find.asking, find.again) = (true, None);
            self.query(pane, Purpose::Search(text.clone()), |epoch| Query::Search { epoch, text });
        }
    }

    pub(super) fn find_key(&mut self, chord: Chord) {
        match (chord.key, chord.modifiers.contains(Modifiers::SHIFT)) {
            (Key::Escape, _) => self.close_find(),
            (Key::Enter, false) | (Key::Up, _) => self.step_find(true),
            (Key::Enter, true) | (Key::Down, _) => self.step_find(false),
            _ => {}
        }
    }

    pub(super) fn step_find(&mut self, older: bool) {
        if let Some(find) = &mut self.find {
            find.step(older);
        }
        self.reveal_match();
    }

    /// The match stays selected, or gets the caret, so that it can be copied.
    pub(super) fn close_find(&mut self) {
        let Some((pane, Some(found))) = self.find.take().map(|find| (find.pane, find.current_match())) else { return };
        match self.reading(pane) {
            Some((Reader { caret: Some(caret), .. }, _)) => *caret = found.start,
            Some((reader, _)) => reader.selection = Some(Selection::of(found)),
            None => {}
        }
    }

    fn reveal_match(&mut self) {
        let Some((pane, Some(found))) = self.find.as_ref().map(|find| (find.pane, find.current_match())) else {
            return;
        };
        if let Some((reader, Screen { header, .. })) = self.reading(pane) {
            reader.reveal(header, found.start.line, u64::from(header.size.rows / 2));
        }
    }

    pub(super) fn caret_key(&mut self, pane: PaneId, event: &KeyEvent) {
        let Some((reader, screen)) = self.reading(pane) else { return };
        let Some(from) = reader.caret else { return };
        let control = event.chord.modifiers.contains(Modifiers::CONTROL);
        let line = Line::around(reader, screen, from.line);
        let mut toggle = |unit| {
            let is_on = reader.selection.is_some_and(|old| old.unit == unit);
            reader.selection = (!is_on).then(|| Selection::new(unit, &line, from));
        };
        match (event.chord.key, event.text.as_deref().unwrap_or_default(), control) {
            (Key::Character('v'), _, true) => toggle(Unit::Block),
            (_, "v" | " ", false) => toggle(Unit::Cell),
            (_, "V", false) => toggle(Unit::Line),
            (_, "/" | "?", false) => self.read(pane, Action::Find),
            (Key::Enter, ..) | (_, "y", false) | (Key::Character('c'), _, true) => {
                self.copy(pane, Board::Clipboard);
                self.stop_selecting(pane);
            }
            (Key::Escape, ..) | (_, "q", false) => self.stop_selecting(pane),
            (key, ..) => {
                let Some(to) = caret::moved(reader, screen, from, event) else { return };
                if event.chord.modifiers.contains(Modifiers::SHIFT) && !matches!(key, Key::Character(_)) {
                    reader.selection.get_or_insert(Selection::new(Unit::Cell, &line, from));
                }
                let line = Line::around(reader, screen, to.line);
                reader.selection.iter_mut().for_each(|selection| selection.extend(&line, to));
                reader.caret = Some(to);
                reader.reveal(&screen.header, to.line, 0);
            }
        }
    }

    fn stop_selecting(&mut self, pane: PaneId) {
        if let Some(reader) = self.readers.get_mut(&pane) {
            (reader.caret, reader.selection) = (None, None);
            reader.follow_output();
        }
    }

    pub(super) fn answered(&mut self, pane: PaneId, epoch: u32, purpose: Purpose, answer: Answer) {
        match (purpose, answer) {
            (Purpose::Copy(board), Answer::Text(text)) => self.effects.push(Effect::Copy(board, text)),
            (Purpose::Copy(Board::Clipboard), _) => self.fail(message!("copy-failed"), message!("copy-stale")),
            (Purpose::Page, answer) => {
                if let Some((reader, screen)) = self.reading(pane) {
                    reader.receive(&screen.header, epoch, answer);
                }
            }
            (Purpose::Prompt { backward }, Answer::Line(line)) => match (self.reading(pane), line) {
                (Some((reader, screen)), Some(line)) => reader.scroll_to(&screen.header, line),
                (Some((reader, _)), None) if !backward => reader.follow_output(),
                (Some((reader, _)), None) if !reader.is_scrolled() => {
                    self.inform(message!("no-prompt"), message!("no-prompt-why"))
                }
                _ => {}
            },
            (Purpose::Search(text), answer) => {
                let bottom = self
                    .reading(pane)
                    .map_or(0, |(reader, screen)| reader.first(&screen.header) + screen.rows.len() as u64);
                let is_current = self.mirror.screens.get(&pane).is_some_and(|screen| screen.header.epoch == epoch);
                let answer = if is_current { answer } else { Answer::Stale };
                let Some(find) = self.find.as_mut().filter(|find| find.pane == pane) else { return };
                let retyped = find.searched != text;
                (find.asking, find.searched) = (false, text);
                find.set_matches(if let Answer::Matches(matches) = answer { matches } else { Vec::new() }, bottom);
                if retyped {
                    self.reveal_match();
                }
                self.search();
            }
            _ => {}
        }
    }
}
