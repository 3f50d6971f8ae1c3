//! Decides who gets a key: a modal, a mode, the keymap, the find bar, the selection caret, or the program.

use super::modal::Modal;
use super::{Board, Effect, Mode, Workbench};
use crate::base::PaneId;
use crate::config::KeyContext;
use crate::gui::widgets::text_field::{Edit, TextField};
use crate::model::action::Action;
use crate::model::input::{Chord, Input, Key, KeyEvent, KeyPhase, Modifiers};
use crate::protocol::Request;

impl Workbench {
    pub fn set_modifiers(&mut self, modifiers: Modifiers) {
        self.modifiers = modifiers;
        self.update_link();
    }

    /// Returns whether the key went to a program, whose echo is then worth waiting for.
    pub fn key(&mut self, event: KeyEvent) -> bool {
        let key = event.chord.key;
        if event.phase == KeyPhase::Release {
            if self.held.remove(&key) {
                self.send(Request::Input { pane: None, input: Input::Key(event) });
            }
            return false;
        }
        // An input method owns the keys while it composes.
        if !self.preedit.is_empty() {
            return false;
        }
        if matches!(key, Key::Modifier { .. }) {
            if self.program_has_keys() {
                self.held.insert(key);
                self.send(Request::Input { pane: None, input: Input::Key(event) });
            }
            return false;
        }
        if self.take_key(&event) {
            self.chrome_changed = true;
            return false;
        }
        self.held.insert(key);
        self.type_into(None, Input::Key(event));
        true
    }

    fn take_key(&mut self, event: &KeyEvent) -> bool {
        let (chord, keymap) = (event.chord, &self.mirror.settings.keymap);
        // In a layout with no Latin letters, a binding means the key at the same place.
        let by_place = event.base.filter(|_| matches!(chord.key, Key::Character(typed) if !typed.is_ascii()));
        let chords = [Some(chord), by_place.map(|base| Chord { key: Key::Character(base), ..chord })];
        let bound = |context| chords.iter().flatten().find_map(|chord| keymap.action(context, *chord));
        let is_prefix = keymap.prefix.is_some() && chords.contains(&keymap.prefix);
        let global = bound(KeyContext::Global);
        if self.modal.is_some() {
            if global == Some(Action::Palette) {
                self.modal = None;
            } else if !self.edit(event) {
                self.modal_key(chord);
            }
            return true;
        }
        let action = match self.mode {
            // Pressed twice, the prefix goes to the program.
            Mode::Prefix if is_prefix => {
                (self.mode, self.chrome_changed) = (Mode::Normal, true);
                return false;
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
            // A held key may resize or scroll, but must not open or close a pane thirty times a second.
            let once = matches!(
                action,
                Action::NewPane
                    | Action::NewTab
                    | Action::SplitRight
                    | Action::SplitBelow
                    | Action::ClosePane
                    | Action::CloseTab
            );
            if !(once && event.phase == KeyPhase::Repeat) {
                self.run(action);
            }
            return true;
        }
        let Some(pane) = self.mirror.focused().filter(|_| self.mode == Mode::Normal) else { return true };
        if self.is_finding() {
            if !self.edit(event) {
                self.find_key(chord);
            }
        } else if self.is_selecting(pane) {
            self.caret_key(pane, event);
        } else if self.mirror.panes.get(&pane).is_some_and(|pane| pane.exit.is_some()) {
            if chord.key == Key::Enter && event.phase == KeyPhase::Press {
                self.close(vec![pane]);
            }
        } else {
            return false;
        }
        true
    }

    /// Shift with a paging key scrolls, except where there is no history to scroll or a field to select in.
    fn belongs_to_focus(&self, chord: Chord) -> bool {
        let alternate = || Some(self.mirror.screens.get(&self.mirror.focused()?)?.header.alternate);
        chord.modifiers == Modifiers::SHIFT
            && match chord.key {
                Key::Home | Key::End => self.is_finding() || alternate() == Some(true),
                Key::PageUp | Key::PageDown => alternate() == Some(true),
                _ => false,
            }
    }

    pub(super) fn is_finding(&self) -> bool {
        self.find.as_ref().is_some_and(|find| Some(find.pane) == self.mirror.focused())
    }

    pub(super) fn program_has_keys(&self) -> bool {
        let reading = self.is_finding() || self.mirror.focused().is_none_or(|pane| self.is_selecting(pane));
        self.modal.is_none() && self.mode == Mode::Normal && !reading
    }

    pub(super) fn field(&mut self) -> Option<&mut TextField> {
        let finding = self.is_finding();
        match &mut self.modal {
            Some(Modal::Palette(palette)) => Some(&mut palette.field),
            Some(Modal::Dialog(form, _)) => form.text_field(),
            Some(Modal::Menu(_)) => None,
            None => self.find.as_mut().filter(|_| finding).map(|find| &mut find.field),
        }
    }

    /// Offers a key to the focused text field, and returns whether it was taken.
    fn edit(&mut self, event: &KeyEvent) -> bool {
        match self.field().map_or(Edit::Ignored, |field| field.key(event)) {
            Edit::Ignored => return false,
            Edit::Copy(text) if !text.is_empty() => self.effects.push(Effect::Copy(Board::Clipboard, text)),
            Edit::Paste => self.effects.push(Effect::Paste(Board::Clipboard, None)),
            Edit::Copy(_) | Edit::Handled => {}
        }
        self.search();
        true
    }

    pub fn set_preedit(&mut self, text: String) {
        self.chrome_changed |= self.preedit != text;
        self.preedit = text;
    }

    /// Text from an input method.
    pub fn commit(&mut self, text: String) {
        self.insert(text, Input::Text);
    }

    /// With no pane named, the text goes where keys go.
    pub fn paste(&mut self, text: String, pane: Option<PaneId>) {
        match pane {
            Some(_) => self.type_into(pane, Input::Paste(text)),
            None => self.insert(text, Input::Paste),
        }
    }

    fn insert(&mut self, text: String, input: fn(String) -> Input) {
        if let Some(field) = self.field() {
            field.insert(&text);
            self.chrome_changed = true;
            self.search();
        } else if self.program_has_keys() {
            self.type_into(None, input(text));
        }
    }

    /// Typing returns to the live end of the pane.
    fn type_into(&mut self, pane: Option<PaneId>, input: Input) {
        if let Some(reader) = pane.or(self.mirror.focused()).and_then(|pane| self.readers.get_mut(&pane)) {
            self.chrome_changed |= reader.is_scrolled();
            self.cells_changed |= reader.selection.take().is_some();
            reader.follow_output();
        }
        self.send(Request::Input { pane, input });
    }
}
