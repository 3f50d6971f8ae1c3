//! Decides who gets a key: a modal, a mode, the keymap, the find bar, the selection caret, or the program.

use super::daemon::Pending;
use super::modal::Modal;
use super::sheets::Sheet;
use super::{Board, Effect, Mode, Workbench};
use crate::base::PaneId;
use crate::config::KeyContext;
use crate::gui::views::pages::Page;
use crate::gui::views::state;
use crate::gui::widgets::text_field::{Edit, LONGEST_AREA, TextField};
use crate::message;
use crate::model::action::Action;
use crate::model::input::{Chord, Input, Key, KeyEvent, KeyPhase, Modifiers};
use crate::protocol::Request;

/// A key that is down, and whose press went to a program.
pub struct Held {
    pub pane: PaneId,
    pub repeats: bool,
}

/// What a US keyboard types with Shift, above what it types without.
const US_SYMBOLS: [&str; 2] = ["~!@#$%^&*()_+{}|:\"<>?", "`1234567890-=[]\\;',./"];

/// The chords that a key can stand for, the best first. Keymaps are written for a US keyboard.
fn meanings(event: &KeyEvent) -> [Option<Chord>; 3] {
    let Chord { modifiers, key } = event.chord;
    let Key::Character(character) = key else { return [Some(event.chord), None, None] };
    // After a prefix, `/` is `/` even where it takes Shift+7 to type it.
    let symbol = event.text.as_deref().and_then(|text| text.parse().ok()).filter(char::is_ascii_punctuation);
    let by_symbol = symbol.filter(|_| (modifiers - Modifiers::SHIFT).is_empty()).map(|symbol| {
        match US_SYMBOLS[0].chars().zip(US_SYMBOLS[1].chars()).find(|(shifted, _)| *shifted == symbol) {
            Some((_, plain)) => Chord { modifiers: Modifiers::SHIFT, key: Key::Character(plain) },
            None => Chord { modifiers: Modifiers::empty(), key: Key::Character(symbol) },
        }
    });
    // Layouts without Latin letters, or without keys for brackets, have those bindings at the same place.
    let is_bracket = |base| matches!(base, '[' | ']') && modifiers == Modifiers::CONTROL | Modifiers::SHIFT;
    let by_place = event.base.filter(|base| !character.is_ascii() || is_bracket(*base));
    [by_symbol, Some(event.chord), by_place.map(|base| Chord { modifiers, key: Key::Character(base) })]
}

/// A held key may resize or scroll, but must not open, close or toggle anything thirty times a second.
fn may_repeat(action: Action) -> bool {
    use Action::*;
    matches!(action, FocusLeft | FocusRight | FocusUp | FocusDown | FocusNext | FocusPrevious | NextTab | PreviousTab)
        || matches!(action, ResizeLeft | ResizeRight | ResizeUp | ResizeDown | FontLarger | FontSmaller)
        || matches!(action, ScrollPageUp | ScrollPageDown | PreviousPrompt | NextPrompt)
        || matches!(action, NextSession | PreviousSession)
}

/// These keys work in a sheet too.
fn leads_on(action: Action) -> bool {
    use Action::*;
    matches!(action, NewSession | NewTeam | Sessions | NeedsYou | Compose | Transcript | NextAttention)
}

impl Workbench {
    /// Returns whether the key went to a program.
    pub(super) fn on_key(&mut self, event: KeyEvent) -> bool {
        let (key, focus) = (event.chord.key, self.focus());
        if event.phase == KeyPhase::Release {
            if let Some(Held { pane, .. }) = self.held.remove(&key).filter(|held| self.is_running(held.pane)) {
                self.send_input(Some(pane).filter(|_| focus != Some(pane)), Input::Key(event));
            }
            return false;
        }
        // An input method owns the keys while it composes.
        if !self.preedit.is_empty() {
            return false;
        }
        if matches!(key, Key::Modifier { .. }) {
            if let Some(pane) = focus.filter(|pane| self.program_has_keys() && self.is_running(*pane)) {
                self.held.insert(key, Held { pane, repeats: false });
                self.send_input(None, Input::Key(event));
            }
            return false;
        }
        if self.take_key(&event) {
            self.chrome_changed = true;
            return false;
        }
        let Some(pane) = focus else { return false };
        if event.phase == KeyPhase::Press {
            self.held.insert(key, Held { pane, repeats: true });
        }
        // The Enter that chose a pane in the palette must not go on to answer that pane's question.
        let typed = self.held.get(&key).is_some_and(|held| held.pane == pane && held.repeats);
        if typed {
            self.type_into(None, Input::Key(event));
        }
        typed
    }

    pub(super) fn is_running(&self, pane: PaneId) -> bool {
        self.mirror.panes.get(&pane).is_some_and(|pane| pane.exit.is_none())
    }

    fn take_key(&mut self, event: &KeyEvent) -> bool {
        let (chord, keymap) = (event.chord, &self.mirror.settings.keymap);
        let (chords, repeated) = (meanings(event), event.phase == KeyPhase::Repeat);
        let bound = |context| chords.iter().flatten().find_map(|chord| keymap.action(context, *chord));
        let is_prefix = keymap.prefix.is_some() && chords.contains(&keymap.prefix);
        let global = bound(KeyContext::Global);
        let decides = global == Some(Action::Palette) || matches!(chord.key, Key::Enter | Key::Escape);
        if repeated && (is_prefix || (decides && self.is_covered())) {
            return true;
        }
        if self.modal.is_some() {
            if global == Some(Action::Palette) {
                self.modal = None;
            } else if global == Some(Action::Paste) {
                self.run(Action::Paste);
            } else if !self.edit(event) {
                self.modal_key(chord);
            }
            return true;
        }
        if self.is_covered() && self.mode == Mode::Normal && !is_prefix {
            match global {
                Some(action @ (Action::Palette | Action::Paste)) => self.run_in_sheet(action),
                Some(action) if leads_on(action) && repeated => {}
                Some(action) if leads_on(action) => self.run(action),
                _ if self.sheet_key(event) => {}
                _ => drop(self.edit(event)),
            }
            return true;
        }
        let action = match self.mode {
            // Pressed twice, the prefix goes to the program.
            Mode::Prefix if is_prefix => {
                (self.mode, self.chrome_changed) = (Mode::Normal, true);
                return self.is_covered();
            }
            Mode::Prefix => bound(KeyContext::Prefix).or(Some(Action::LeaveMode)),
            Mode::Layout => bound(KeyContext::Layout).or(global),
            Mode::Normal if is_prefix => {
                self.mode = Mode::Prefix;
                return true;
            }
            Mode::Normal => global.filter(|_| !self.belongs_to_focus(chord)),
        };
        if self.mode == Mode::Prefix {
            self.mode = Mode::Normal;
        }
        if let Some(action) = action {
            if !repeated || may_repeat(action) {
                self.run_in_sheet(action);
            }
            return true;
        }
        if self.mode != Mode::Normal || self.is_covered() {
            return true;
        }
        let focus = self.focus();
        if self.is_finding() {
            if !self.edit(event) {
                self.find_key(chord);
            }
        } else if let Some(pane) = focus.filter(|pane| self.is_selecting(*pane)) {
            self.caret_key(pane, event);
        } else if self.page_has_keys() {
            if !self.page_key(event) {
                self.edit(event);
            }
        } else if let Some(ended) = focus.and_then(|pane| self.mirror.panes.get(&pane)).filter(|it| it.exit.is_some()) {
            if chord.key == Key::Enter && event.phase == KeyPhase::Press {
                self.run(if state::wakes(&self.mirror, ended) { Action::WakeAgent } else { Action::ClosePane });
            }
        } else {
            return focus.is_none();
        }
        true
    }

    /// What acts on the panes closes the sheets over them first.
    fn run_in_sheet(&mut self, action: Action) {
        if self.is_covered() && !leads_on(action) && !matches!(action, Action::Paste | Action::LeaveMode) {
            self.uncover();
        }
        self.run(action);
    }

    /// Shift with a paging key scrolls, except where there is no history to scroll or a field to select in.
    fn belongs_to_focus(&self, chord: Chord) -> bool {
        let alternate = || Some(self.mirror.screens.get(&self.focus()?)?.header.alternate);
        chord.modifiers == Modifiers::SHIFT
            && match chord.key {
                Key::Home | Key::End => self.is_finding() || self.focus().is_none() || alternate() == Some(true),
                Key::PageUp | Key::PageDown => alternate() == Some(true),
                _ => false,
            }
    }

    pub(super) fn is_finding(&self) -> bool {
        self.find.as_ref().is_some_and(|find| Some(find.pane) == self.focus())
    }

    pub(super) fn program_has_keys(&self) -> bool {
        let reading = self.is_finding() || self.focus().is_none_or(|pane| self.is_selecting(pane));
        !self.is_covered() && self.mode == Mode::Normal && !reading && !self.page_has_keys()
    }

    pub(super) fn field(&mut self) -> Option<&mut TextField> {
        if !self.is_covered() && !self.is_finding() {
            return self.page_field();
        }
        match &mut self.modal {
            Some(Modal::Palette(palette)) => Some(&mut palette.field),
            Some(Modal::Dialog(form, _)) => form.text_field(),
            Some(Modal::Menu(..)) => None,
            None if let Some(Sheet::TaskForm(key)) = self.sheets.stack.last() => {
                self.bus.forms.get_mut(key)?.form.text_field()
            }
            None if !self.sheets.stack.is_empty() => self.sheets.field(),
            None => self.find.as_mut().map(|find| &mut find.field),
        }
    }

    /// Offers a key to the focused text field, and returns whether it was taken.
    fn edit(&mut self, event: &KeyEvent) -> bool {
        match self.field().map_or(Edit::Ignored, |field| field.key(event)) {
            Edit::Ignored => return false,
            Edit::Copy(text) if !text.is_empty() => self.effects.push(Effect::Copy(Board::Clipboard, text)),
            Edit::Paste => self.ask_to_paste(Board::Clipboard, None),
            Edit::Copy(_) | Edit::Handled => {}
        }
        self.field_changed();
        true
    }

    pub(super) fn field_changed(&mut self) {
        self.search();
        self.ask_for_folders();
        match self.sheets.stack.last_mut() {
            Some(Sheet::Transcript(transcript)) => transcript.search(),
            Some(&mut Sheet::Composer(pane)) => self.ask_for_files(pane),
            None if self.modal.is_none() => self.page_field_changed(),
            _ => {}
        }
    }

    /// With no pane named, the text goes where keys go now.
    pub(super) fn ask_to_paste(&mut self, board: Board, pane: Option<PaneId>) {
        let pane = pane.or(self.focus().filter(|_| self.program_has_keys()));
        let ticket = self.ticket_for(Pending::Paste(pane));
        let takes_images = board == Board::Clipboard && self.modal.is_none() && self.composing().is_some();
        self.effects.push(if takes_images { Effect::PasteTextOrImage(ticket) } else { Effect::Paste(board, ticket) });
    }

    /// The answer to `Effect::Paste`.
    pub fn paste(&mut self, ticket: u32, text: Option<String>) {
        match (self.pending.remove(&ticket), text) {
            (Some(Pending::Paste(Some(pane))), Some(text)) if self.is_running(pane) => {
                self.type_into(Some(pane), Input::Paste(text))
            }
            (Some(Pending::Paste(None)), Some(text)) if self.field().is_some() => self.insert(text, Input::Paste),
            _ => {}
        }
        self.take_gestures();
    }

    /// The other answer to `Effect::PasteTextOrImage`: a PNG file.
    pub fn paste_image(&mut self, ticket: u32, image: Vec<u8>) {
        if let (Some(_), Some(pane)) = (self.pending.remove(&ticket), self.composing()) {
            self.attach(pane, image);
        }
        self.take_gestures();
    }

    pub(super) fn insert(&mut self, text: String, input: fn(String) -> Input) {
        if let Some(field) = self.field() {
            if !field.insert(&text) {
                self.fail(message!("paste-failed"), message!("paste-too-long", size = LONGEST_AREA >> 20));
            }
            self.chrome_changed = true;
            self.field_changed();
        } else if self.program_has_keys() {
            self.type_into(None, input(text));
        }
    }

    pub(super) fn return_to_live_end(&mut self, pane: PaneId) {
        if let Some(reader) = self.readers.get_mut(&pane) {
            self.chrome_changed |= reader.is_scrolled();
            self.cells_changed |= reader.selection.take().is_some();
            reader.follow_output();
        }
    }

    fn type_into(&mut self, pane: Option<PaneId>, input: Input) {
        self.end_greeting();
        pane.or(self.focus()).into_iter().for_each(|pane| self.return_to_live_end(pane));
        // The daemon moves the focus to a session once it is made, and keys that are on their way must not follow.
        let pane = pane.or(self.focus().filter(|_| !self.making().is_empty() || self.is_starting_demo()));
        self.send_input(pane, input);
    }

    /// With no pane named, the daemon takes the desk's focused one, which another page hides.
    fn send_input(&mut self, pane: Option<PaneId>, input: Input) {
        if self.page == Page::Workbench || pane.or(self.focus()).is_some() {
            // A broadcast must know its source, or a pane could get a key twice.
            let is_named = self.page != Page::Workbench || !self.broadcast.panes.is_empty();
            let pane = pane.or(self.focus().filter(|_| is_named));
            let relayed = pane.filter(|pane| self.broadcast.panes.contains_key(pane)).map(|pane| (pane, input.clone()));
            self.send(Request::Input { pane, input });
            relayed.into_iter().for_each(|(source, input)| self.relay(source, &input));
        }
    }
}
