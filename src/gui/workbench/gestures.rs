//! All that a person does comes in here, and takes effect in its order.
//!
//! What a key means depends on the focus, which is the daemon's to change, and a paste's text comes from another
//! program. So while such an answer is due, later gestures wait for it. Plain typing never waits.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use super::daemon::{Pending, Purpose};
use super::modal::Modal;
use super::replies::Wanted;
use super::sheets::Sheet;
use super::{Board, Workbench};
use crate::base::PaneId;
use crate::base::geometry::Point;
use crate::gui::scene::Scene;
use crate::gui::views::fields::Slot;
use crate::gui::views::palette::Kind;
use crate::message;
use crate::model::action::Action;
use crate::model::input::{Input, Key, KeyEvent, KeyPhase, Modifiers, MouseButton};

/// A second more than the X11 clipboard takes to give up on a program that does not answer.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// A pointer's gesture holds the scene that the person saw.
pub enum Gesture {
    Key(KeyEvent),
    Modifiers(Modifiers),
    Preedit(String),
    Insert(String, fn(String) -> Input),
    Move(Rc<Scene>, Point),
    Leave,
    Press(Rc<Scene>, MouseButton),
    Release(MouseButton),
    Wheel(Rc<Scene>, [f32; 2]),
    /// An action on the text of a pane whose screen has not come yet.
    Read(PaneId, Action),
}

impl Workbench {
    /// Returns whether the key went to a program, whose echo is then worth waiting for.
    pub fn key(&mut self, event: KeyEvent) -> bool {
        self.queue(Gesture::Key(event))
    }

    pub fn set_modifiers(&mut self, modifiers: Modifiers) {
        self.queue(Gesture::Modifiers(modifiers));
    }

    pub fn set_preedit(&mut self, text: String) {
        self.queue(Gesture::Preedit(text));
    }

    /// Text from an input method.
    pub fn commit(&mut self, text: String) {
        self.queue(Gesture::Insert(text, Input::Text));
    }

    /// Pastes the path as one word of a shell's, and a blank to part it from the next.
    pub fn drop_file(&mut self, path: &Path) {
        let Some(path) = path.to_str().filter(|path| !path.contains(char::is_control)) else {
            return self.fail(message!("paste-failed"), message!("drop-unprintable"));
        };
        // Unlike quotes, backslashes mean the same to sh and to fish.
        let is_special = |character: char| character.is_ascii_punctuation() && !"/._-+,:@".contains(character);
        let escape = |character: char| (character == ' ' || is_special(character)).then_some('\\');
        let word = path.chars().flat_map(|character| escape(character).into_iter().chain([character]));
        self.queue(Gesture::Insert(word.chain([' ']).collect(), Input::Paste));
    }

    pub fn pointer_moved(&mut self, scene: &Rc<Scene>, position: Point) {
        self.queue(Gesture::Move(Rc::clone(scene), position));
    }

    pub fn pointer_left(&mut self) {
        self.queue(Gesture::Leave);
    }

    pub fn press(&mut self, scene: &Rc<Scene>, button: MouseButton) {
        self.queue(Gesture::Press(Rc::clone(scene), button));
    }

    pub fn release(&mut self, button: MouseButton) {
        self.queue(Gesture::Release(button));
    }

    /// In lines; positive moves towards the left and the top.
    pub fn wheel(&mut self, scene: &Rc<Scene>, lines: [f32; 2]) {
        self.queue(Gesture::Wheel(Rc::clone(scene), lines));
    }

    fn queue(&mut self, gesture: Gesture) -> bool {
        self.gestures.push_back(gesture);
        self.take_gestures()
    }

    /// Carries out those that need not wait, and returns whether a key went to a program.
    pub(super) fn take_gestures(&mut self) -> bool {
        let mut typed = false;
        while !self.must_wait()
            && let Some(gesture) = self.gestures.pop_front()
        {
            // It was made before whatever has come on the screen since.
            if self.patience.take().is_some() {
                self.disarm();
            }
            match gesture {
                Gesture::Key(event) => typed |= self.on_key(event),
                Gesture::Modifiers(modifiers) => {
                    self.modifiers = modifiers;
                    self.update_link();
                }
                Gesture::Preedit(text) => {
                    self.chrome_changed |= self.preedit != text;
                    self.preedit = text;
                }
                Gesture::Insert(text, input) => self.insert(text, input),
                Gesture::Move(scene, position) => self.on_move(&scene, position),
                Gesture::Leave => self.on_leave(),
                Gesture::Press(scene, button) => self.on_press(&scene, button),
                Gesture::Release(button) => self.on_release(button),
                Gesture::Wheel(scene, lines) => self.on_wheel(&scene, lines),
                Gesture::Read(pane, action) => self.read(pane, action),
            }
        }
        if !self.gestures.is_empty() {
            self.patience.get_or_insert(self.now + LONGEST_WAIT);
        }
        typed
    }

    fn must_wait(&self) -> bool {
        let unsearched = || self.find.as_ref().is_some_and(|find| find.asking && find.searched != find.field.text());
        self.pending.values().any(holds_up_gestures)
            || match self.gestures.front() {
                // What follows the form's Enter is not part of its task. Esc takes the Enter back.
                Some(Gesture::Key(event)) if self.sheets.launcher.eager => {
                    event.phase != KeyPhase::Release && event.chord.key != Key::Escape
                }
                Some(Gesture::Insert(..) | Gesture::Press(..)) => self.sheets.launcher.eager,
                Some(Gesture::Read(pane, _)) => self.awaits_screen(*pane),
                // These go by the matches of the text that was typed before them, and a caret's keys by the screen.
                Some(Gesture::Key(event)) => {
                    (matches!(event.chord.key, Key::Enter | Key::Escape | Key::Up | Key::Down) && unsearched())
                        || (matches!(event.chord.key, Key::Enter | Key::Tab) && self.is_completing())
                        || self.picks_team_early(event)
                        || self.focus().is_some_and(|pane| self.is_selecting(pane) && self.awaits_screen(pane))
                }
                _ => false,
            }
    }

    /// A list keeps the rows that it opens with, so that of the teams must not open before they have come.
    fn picks_team_early(&self, event: &KeyEvent) -> bool {
        let picks = matches!(event.chord.key, Key::Character(_) | Key::Left | Key::Right);
        let on_team = self.sheets.is_launching() && self.modal.is_none() && self.sheets.launcher.focus == Slot::Team;
        (picks && on_team && event.phase != KeyPhase::Release)
            && self.awaits(|wanted| matches!(wanted, Wanted::Profiles(_) | Wanted::DefaultWorkspace { .. }))
    }

    /// Whether rows that the open list will get could change what it takes.
    fn is_completing(&self) -> bool {
        let picks_site = matches!(&self.modal, Some(Modal::Palette(palette)) if matches!(palette.kind, Kind::Open(_)));
        let lists_profiles = matches!(self.sheets.stack.last(), Some(Sheet::Shelf));
        self.is_covered()
            && self.awaits(|wanted| {
                matches!(wanted, Wanted::Folders | Wanted::Files(..))
                    || (lists_profiles && matches!(wanted, Wanted::Profiles(_) | Wanted::DefaultWorkspace { .. }))
                    || (picks_site && matches!(wanted, Wanted::Sites(_)))
            })
    }

    pub(super) fn awaits_screen(&self, pane: PaneId) -> bool {
        self.frame_of(pane).is_some() && !self.mirror.screens.contains_key(&pane)
    }

    /// Keys that were meant for what never came could do harm anywhere else, so they are dropped.
    pub(super) fn stop_waiting(&mut self) {
        if self.patience.take_if(|patience| *patience <= self.now).is_none() {
            return;
        }
        if self.sheets.launcher.eager {
            // In the form they can do no harm.
            self.refuse_launch(message!("launch-slow"));
            self.chrome_changed = true;
            self.take_gestures();
            return;
        }
        let completes = |pending: &Pending| {
            matches!(
                pending,
                Pending::Wanted(Wanted::Folders | Wanted::Files(..) | Wanted::Sites(_) | Wanted::Profiles(_))
            )
        };
        self.pending.retain(|_, pending| !holds_up_gestures(pending) && !completes(pending));
        self.gestures.retain(|gesture| match gesture {
            Gesture::Key(event) => event.phase == KeyPhase::Release,
            Gesture::Insert(..) | Gesture::Press(..) | Gesture::Read(..) => false,
            _ => true,
        });
        self.find.take_if(|find| find.asking);
        self.fail(message!("keys-dropped"), message!("keys-dropped-why"));
        self.take_gestures();
    }
}

fn holds_up_gestures(pending: &Pending) -> bool {
    match pending {
        Pending::Desk | Pending::Close(_) | Pending::Paste(_) | Pending::Settings => true,
        Pending::Broadcast { .. } => false,
        Pending::Wanted(wanted) => matches!(
            wanted,
            Wanted::Turn(_) | Wanted::TurnBack(_) | Wanted::Workspace(_) | Wanted::Saved(_) | Wanted::Consent(..)
        ),
        // A paste may follow.
        Pending::Query { purpose, .. } => matches!(purpose, Purpose::Copy(Board::Clipboard)),
    }
}
