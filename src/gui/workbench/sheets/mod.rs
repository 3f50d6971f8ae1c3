//! The large dialogs. One may open over another, and the palette, a menu or a small dialog over any of them.

mod composer;
mod fields;
mod inbox;
mod launch;
mod members;
mod overview;
mod profiles;
mod transcript;

use std::time::Instant;

use foldhash::HashMap;

pub use self::profiles::Saving;
use super::{Board, Effect, Mode, Workbench};
use crate::base::{PaneId, SessionId, WorkspaceId};
use crate::gui::target::{Command, ProfileCommand, Target};
use crate::gui::views::bus::board::details::Details;
use crate::gui::views::bus::board::form::FormKey;
use crate::gui::views::composer::Composer;
use crate::gui::views::fields::{Offers, Slot};
use crate::gui::views::inbox::Inbox;
use crate::gui::views::launcher::Launcher;
use crate::gui::views::member::MemberForm;
use crate::gui::views::overview::Overview;
use crate::gui::views::profiles::review::Review;
use crate::gui::views::profiles::shelf::Shelf;
use crate::gui::views::transcript::Transcript;
use crate::gui::widgets::button::Button;
use crate::gui::widgets::document::{Block, Document};
use crate::gui::widgets::list::List;
use crate::gui::widgets::painter::{Label, Painter};
use crate::gui::widgets::sheet;
use crate::gui::widgets::text_field::TextField;
use crate::message;
use crate::model::action::Action;
use crate::model::input::{Chord, Key, KeyEvent, KeyPhase, Modifiers};

pub enum Sheet {
    Launcher,
    Overview(Box<Overview>),
    Inbox(Box<Inbox>),
    Transcript(Box<Transcript>),
    Composer(PaneId),
    Task(Box<Details>),
    TaskForm(FormKey),
    /// The list of profiles.
    Shelf,
    /// The number of one of the shelf's editors.
    Editor(u32),
    Review(Box<Review>),
    Member,
    Welcome,
    /// With its title.
    Text(String, Box<Document>),
}

#[derive(Default)]
pub struct Sheets {
    /// The last is on view. No kind is here twice.
    pub stack: Vec<Sheet>,
    /// These outlast their sheets, so that nothing typed is lost.
    pub launcher: Launcher,
    pub drafts: HashMap<PaneId, Composer>,
    pub shelf: Shelf,
    pub member: Option<MemberForm>,
    /// Each team's form for a new member, while another has taken its place.
    pub left_members: HashMap<SessionId, MemberForm>,
    pub offers: Offers,
    /// The form added this workspace by itself, and forgets it unless a session comes of it.
    pub provisional: Option<WorkspaceId>,
    /// The form was asked for again while a session was being made, so it stays open.
    pub stays: bool,
    /// When the sheet on view next asks for what no event tells.
    pub poll: Option<Instant>,
}

impl Sheets {
    pub fn field(&mut self) -> Option<&mut TextField> {
        if self.form().is_some() {
            return self.form()?.field();
        }
        match self.stack.last_mut()? {
            Sheet::Shelf => Some(&mut self.shelf.field),
            Sheet::Overview(overview) => Some(&mut overview.field),
            Sheet::Transcript(transcript) => Some(&mut transcript.field),
            Sheet::Composer(pane) => Some(&mut self.drafts.entry(*pane).or_default().field),
            _ => None,
        }
    }

    pub fn document(&mut self) -> Option<&mut Document> {
        if self.form().is_some() {
            return Some(self.form()?.notes());
        }
        match self.stack.last_mut()? {
            Sheet::Shelf => Some(&mut self.shelf.details),
            Sheet::Review(review) => Some(&mut review.document),
            Sheet::Overview(overview) => Some(&mut overview.details),
            Sheet::Inbox(inbox) => Some(&mut inbox.document),
            Sheet::Transcript(transcript) => Some(&mut transcript.document),
            Sheet::Text(_, document) => Some(document),
            Sheet::Task(details) => Some(&mut details.document),
            _ => None,
        }
    }

    pub fn lists(&mut self) -> Vec<&mut List> {
        match self.stack.last_mut() {
            Some(Sheet::Overview(overview)) => vec![&mut overview.list],
            Some(Sheet::Inbox(inbox)) => vec![&mut inbox.list, &mut inbox.options],
            Some(Sheet::Composer(pane)) => vec![&mut self.drafts.entry(*pane).or_default().list],
            Some(Sheet::Shelf) => vec![&mut self.shelf.list],
            Some(Sheet::Editor(number)) => Vec::from_iter(self.shelf.editor(*number).map(|editor| &mut editor.list)),
            _ => Vec::new(),
        }
    }

    pub fn is_launching(&self) -> bool {
        matches!(self.stack.last(), Some(Sheet::Launcher))
    }

    pub fn scroll_by(&mut self, target: Option<Target>, rows: isize) {
        if let (Some(form), Some(Target::Field(index))) = (self.form(), target)
            && let Some(area) = Slot::from_repr(index).filter(|slot| slot.is_area()).and_then(|slot| form.text(slot))
        {
            return area.scroll_by(rows);
        }
        match (self.stack.last_mut(), target) {
            (_, Some(Target::Part(_))) => self.lists().into_iter().for_each(|list| list.scroll_by(rows)),
            (Some(Sheet::Composer(pane)), _) => match (self.drafts.entry(*pane).or_default(), target) {
                (draft, Some(Target::Field(_))) => draft.field.scroll_by(rows),
                (draft, _) => draft.list.scroll_by(rows),
            },
            (Some(Sheet::Inbox(inbox)), Some(Target::Need(_))) => inbox.list.scroll_by(rows),
            (Some(Sheet::Inbox(inbox)), Some(Target::Respond { .. })) => inbox.options.scroll_by(rows),
            (Some(Sheet::Overview(overview)), Some(Target::Listed(_) | Target::Mark(_))) => {
                overview.list.scroll_by(rows)
            }
            _ => self.document().into_iter().for_each(|document| document.scroll_by(rows)),
        }
    }
}

/// The letter of a chord with Ctrl or Cmd alone, by its place where the layout has no Latin letters.
pub(super) fn command_letter(event: &KeyEvent) -> Option<char> {
    let Chord { key: Key::Character(character), modifiers } = event.chord else { return None };
    let letter = event.base.filter(|_| !character.is_ascii()).unwrap_or(character);
    // Those who live in terminals copy with Shift.
    let modifiers = if letter == 'c' { modifiers - Modifiers::SHIFT } else { modifiers };
    matches!(modifiers, Modifiers::CONTROL | Modifiers::SUPER).then_some(letter)
}

/// The letter of a plain key, by its place where the layout has no Latin letters.
pub(super) fn plain_letter(event: &KeyEvent) -> Option<char> {
    let Chord { key: Key::Character(character), modifiers } = event.chord else { return None };
    let typed = event.text.as_deref().and_then(|text| text.parse().ok()).unwrap_or(character);
    let letter = event.base.filter(|_| !typed.is_ascii()).unwrap_or(typed).to_ascii_lowercase();
    (modifiers - Modifiers::SHIFT).is_empty().then_some(letter)
}

/// A key that is held counts once, and no key of a chord that is being let go counts at all.
pub(super) fn typed_letter(event: &KeyEvent) -> Option<char> {
    plain_letter(event).filter(|_| event.phase == KeyPhase::Press)
}

impl Workbench {
    /// Whether something lies over the panes and takes the keys.
    pub(super) fn is_covered(&self) -> bool {
        self.modal.is_some() || !self.sheets.stack.is_empty()
    }

    pub(super) fn open_sheet(&mut self, sheet: Sheet) {
        let stack = &mut self.sheets.stack;
        let same = stack.iter().position(|open| std::mem::discriminant(open) == std::mem::discriminant(&sheet));
        stack.truncate(same.unwrap_or(stack.len()));
        stack.push(sheet);
        (self.modal, self.mode) = (None, Mode::Normal);
        self.toasts.bury();
        self.sheet_changed();
    }

    /// Closes what is on top.
    pub(super) fn dismiss(&mut self) {
        if self.modal.take().is_none() {
            if let Some(Sheet::Editor(number)) = self.sheets.stack.pop() {
                self.editor_left(number);
            }
            self.sheet_changed();
        }
    }

    pub(super) fn uncover(&mut self) {
        self.modal = None;
        self.sheets.stack.clear();
        self.sheet_changed();
    }

    fn sheet_changed(&mut self) {
        self.chrome_changed = true;
        self.disarm();
        self.tidy_editors();
        if !self.sheets.stack.iter().any(|sheet| matches!(sheet, Sheet::Launcher)) {
            self.launcher_closed();
        }
        self.poll();
    }

    /// One such request runs at a time, and the next is due a moment after its answer.
    pub(super) fn poll(&mut self) {
        self.sheets.poll = None;
        match self.sheets.stack.last() {
            Some(Sheet::Overview(_)) => self.ask_for_usage(),
            Some(Sheet::Transcript(transcript)) => self.ask_for_transcript(transcript.pane, transcript.mark),
            _ => {}
        }
    }

    pub(super) fn show_text(&mut self, title: String, blocks: Vec<Block>) {
        let mut document = Box::<Document>::default();
        document.show(blocks);
        self.open_sheet(Sheet::Text(title, document));
    }

    /// Comes before the sheet's text field, and returns whether the key was taken.
    pub(super) fn sheet_key(&mut self, event: &KeyEvent) -> bool {
        let taken = match self.sheets.stack.last_mut() {
            Some(Sheet::Launcher | Sheet::Member) => self.form_key(event),
            Some(Sheet::Shelf) => self.shelf_key(event),
            Some(&mut Sheet::Editor(number)) => self.editor_key(event, number),
            Some(Sheet::Review(_)) => self.review_key(event),
            Some(Sheet::Welcome) => {
                let step = match typed_letter(event) {
                    Some('t') => Some(Action::NewTeam),
                    Some('d') => Some(Action::Demo),
                    _ => None,
                };
                step.map(|step| self.run(step)).is_some()
            }
            Some(Sheet::Overview(_)) => self.overview_key(event),
            Some(Sheet::Inbox(_)) => self.inbox_key(event),
            Some(Sheet::Transcript(_)) => self.transcript_key(event),
            Some(Sheet::Composer(_)) => self.composer_key(event),
            Some(Sheet::Text(..) | Sheet::Task(_)) if command_letter(event) == Some('c') => {
                self.command(Command::CopyAll);
                true
            }
            Some(Sheet::Text(_, document)) => document.scroll_key(event.chord.key),
            Some(Sheet::Task(details)) => details.document.scroll_key(event.chord.key) || self.card_key(event),
            Some(Sheet::TaskForm(_)) => self.task_form().is_some_and(|form| form.takes(event.chord)),
            None => false,
        };
        let breaks_line = event.chord.modifiers.intersects(Modifiers::SHIFT | Modifiers::ALT);
        match event.chord.key {
            _ if taken => {}
            Key::Escape => self.dismiss(),
            Key::Enter if !breaks_line => self.accept_sheet(),
            _ => return false,
        }
        true
    }

    pub(super) fn accept_sheet(&mut self) {
        match self.sheets.stack.last() {
            Some(Sheet::Launcher) => self.launch(),
            Some(Sheet::Overview(_)) => self.open_chosen(),
            Some(Sheet::Inbox(inbox)) => inbox.pane.into_iter().for_each(|pane| self.go_to(pane)),
            Some(Sheet::Composer(pane)) => self.send_draft(*pane),
            Some(Sheet::TaskForm(key)) => self.save_task(*key),
            Some(Sheet::Text(..) | Sheet::Task(_)) => self.dismiss(),
            Some(Sheet::Shelf) => self.profile_command(ProfileCommand::Edit),
            Some(Sheet::Editor(number)) => self.save_profile(*number),
            Some(Sheet::Member) => self.submit_member(),
            Some(Sheet::Welcome) => self.run(Action::NewSession),
            Some(Sheet::Transcript(_) | Sheet::Review(_)) | None => {}
        }
    }

    pub(super) fn command(&mut self, command: Command) {
        let mut copied = None;
        match (self.sheets.stack.last_mut(), command) {
            (_, Command::Profile(command)) => self.profile_command(command),
            (Some(Sheet::Overview(_)), Command::Menu) => self.open_overview_menu(None),
            (Some(Sheet::Overview(overview)), Command::MarkAll) => overview.toggle_all(&self.mirror),
            (Some(Sheet::Inbox(inbox)), Command::ReadNext) => inbox.choose(inbox.pane, &self.mirror),
            (Some(Sheet::Transcript(transcript)), Command::FoldAll) => transcript.toggle_all(),
            (Some(Sheet::Transcript(transcript)), Command::Step { older }) => transcript.step_match(older),
            (Some(Sheet::Transcript(transcript)), Command::CopyItem) => copied = transcript.chosen_text(),
            (Some(Sheet::Transcript(transcript)), Command::CopyAll) => copied = Some(transcript.whole_text()),
            (Some(Sheet::Text(_, document)), Command::CopyAll) => copied = Some(document.text()),
            (Some(Sheet::Task(details)), Command::CopyAll) => copied = Some(details.document.text()),
            (Some(Sheet::Inbox(inbox)), Command::CopyAll) => copied = Some(inbox.document.text()),
            _ => {}
        }
        self.copy_text(copied.unwrap_or_default());
    }

    pub(super) fn copy_text(&mut self, text: String) {
        if !text.is_empty() {
            self.inform(message!("copied", count = text.lines().count()), String::new());
            self.effects.push(Effect::Copy(Board::Clipboard, text));
        }
    }

    /// A click of the left button on one of a sheet's own parts.
    pub(super) fn click_in_sheet(&mut self, target: Target, clicks: u8) {
        match (self.sheets.stack.last_mut(), target) {
            // The second click of two was aimed at the sheet before, or at the part that the first has removed.
            (_, Target::Command(Command::Profile(command)))
                if clicks > 1 && !matches!(command, ProfileCommand::Move(_)) => {}
            (_, Target::Command(command)) => self.command(command),
            (Some(Sheet::Shelf), Target::Part(place)) => {
                self.sheets.shelf.choose(place);
                (clicks == 2).then(|| self.accept_sheet());
            }
            (Some(&mut Sheet::Editor(number)), Target::Part(place)) => {
                if let Some(editor) = self.sheets.shelf.editor(number) {
                    editor.parts().get(place).inspect(|part| editor.turn_to(**part));
                }
            }
            (_, Target::Respond { prompt, index }) => self.respond(Some(prompt), |place, _| place == index),
            (Some(Sheet::Inbox(inbox)), Target::Need(pane)) if clicks == 1 || inbox.pane != Some(pane) => {
                inbox.choose(Some(pane), &self.mirror)
            }
            (Some(Sheet::Inbox(_)), Target::Need(pane)) => self.go_to(pane),
            (Some(Sheet::Overview(overview)), Target::Mark(session)) => overview.toggle(session),
            (Some(Sheet::Overview(_)), Target::Listed(session)) => self.click_listed(session, clicks),
            (Some(Sheet::Transcript(transcript)), Target::Item { item, folds }) => {
                (transcript.document.chosen, transcript.document.current) = (Some(item), None);
                folds.then(|| transcript.toggle(item));
            }
            (Some(&mut Sheet::Composer(pane)), _) => self.click_in_composer(pane, target),
            _ => {}
        }
    }

    pub(super) fn paint_sheet(&mut self, painter: &mut Painter<'_>) {
        let (making, busy) = (self.making(), self.is_changing_sessions());
        let who = self.subject().pane.filter(|_| !self.sheets.stack.is_empty()).map(|pane| self.who(pane));
        let waits = match self.sheets.stack.last() {
            Some(Sheet::Welcome) => return self.paint_welcome_sheet(painter),
            Some(Sheet::Editor(number)) => self.is_saving(*number),
            _ => self.is_changing_member(),
        };
        let (context, who) = (super::context(&self.mirror, self.time, &self.environment), who.unwrap_or_default());
        match self.sheets.stack.last_mut() {
            Some(Sheet::Launcher) => self.sheets.launcher.paint(painter, &context, &making),
            Some(Sheet::Shelf) => self.sheets.shelf.paint(painter, &self.sheets.offers, &context),
            Some(Sheet::Editor(number)) => {
                self.sheets.shelf.editor(*number).into_iter().for_each(|editor| editor.paint(painter, &context, waits))
            }
            Some(Sheet::Review(review)) => review.paint(painter, &self.sheets.offers, &context),
            Some(Sheet::Member) => self.sheets.member.iter_mut().for_each(|form| form.paint(painter, &context, waits)),
            Some(Sheet::Overview(overview)) => overview.paint(painter, &context, busy),
            Some(Sheet::Inbox(inbox)) => inbox.paint(painter, &context, self.now),
            Some(Sheet::Transcript(transcript)) => transcript.paint(painter, &who, &self.mirror.settings.keymap),
            Some(Sheet::Composer(pane)) => self.sheets.drafts.entry(*pane).or_default().paint(painter, &who),
            Some(Sheet::Task(details)) => details.paint(painter, &self.bus.known),
            Some(Sheet::TaskForm(key)) => self.bus.forms.get_mut(key).into_iter().for_each(|it| it.form.paint(painter)),
            Some(Sheet::Text(title, document)) => {
                let (theme, frame) = (painter.theme, sheet::place_around(painter, document));
                let mut room = sheet::paint_head(painter, frame, title, "");
                let (key, target) = (Some(message!("transcript-copy-key")), Target::Command(Command::CopyAll));
                let copy = Button::plain(theme, message!("action-copy"), key, target);
                sheet::paint_foot(painter, &mut room, &[copy], &Label::new(message!("text-keys"), theme.dim));
                document.paint(painter, painter.inset(room, 4.0, 0.0), title.clone());
            }
            Some(Sheet::Welcome) | None => {}
        }
    }
}
