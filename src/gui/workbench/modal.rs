//! The palette, a menu or a dialog: at most one is open, and it takes every key.

use super::daemon::Pending;
use super::sessions::Subject;
use super::{Mode, Workbench};
use crate::base::geometry::Point;
use crate::base::{PaneId, SessionId, TaskId, WorkspaceId};
use crate::config::Change;
use crate::gui::views::choice::Choice;
use crate::gui::views::palette::{Kind, Palette};
use crate::gui::views::profiles::shelf::Row;
use crate::gui::views::{action_keys, action_label, action_verb};
use crate::gui::widgets::form::{Field, Form};
use crate::gui::widgets::list::{self, List};
use crate::gui::widgets::menu::{Item, Menu};
use crate::gui::widgets::text_field::TextField;
use crate::message;
use crate::model::action::Action;
use crate::model::input::{Chord, Key};
use crate::model::layout::LayoutCommand;
use crate::model::team::TaskStatus;
use crate::protocol::{MemberChange, Request, SessionChange, SessionRequest};

pub enum Modal {
    Palette(Box<Palette>),
    /// With no subject, it acts on what has the focus.
    Menu(Menu, Option<Subject>),
    Dialog(Form, Question),
}

pub enum Question {
    Close(Vec<PaneId>),
    /// By one of its panes, since a tab's number changes when another closes.
    RenameTab(PaneId),
    RenameSession(SessionId),
    RenameWorkspace(WorkspaceId),
    Purge(Vec<SessionId>),
    TaskStatus(SessionId, TaskId, TaskStatus),
    RemoveMember(SessionId, PaneId),
    DeleteProfile(Row),
    /// With what reads the form.
    Settings(fn(&Workbench, &Form) -> Result<Vec<Change>, String>),
}

impl Workbench {
    pub(super) fn open(&mut self, modal: Modal) {
        (self.modal, self.mode, self.chrome_changed) = (Some(modal), Mode::Normal, true);
        self.disarm();
        self.toasts.bury();
    }

    pub(super) fn open_menu(&mut self, at: Point, actions: &[Action]) {
        self.open_menu_for(None, at, actions);
    }

    pub(super) fn open_menu_for(&mut self, subject: Option<Subject>, at: Point, actions: &[Action]) {
        let (keymap, label) =
            (&self.mirror.settings.keymap, if subject.is_some() { action_verb } else { action_label });
        let item = |&action| Item { action, label: label(action), key: action_keys(keymap, action) };
        let menu = Menu { at, items: actions.iter().map(item).collect(), chosen: 0, list: List::default() };
        self.open(Modal::Menu(menu, subject));
    }

    pub(super) fn confirm_closing(&mut self, panes: Vec<PaneId>, programs: &[String]) {
        let form = Form {
            title: message!("close-title", count = panes.len()),
            message: message!("close-message", programs = programs.join(", "), count = programs.len()),
            accept: message!("close-accept"),
            dangerous: true,
            ..Form::default()
        };
        self.open(Modal::Dialog(form, Question::Close(panes)));
    }

    pub(super) fn rename_tab(&mut self, tab: usize) {
        let Some(named) = self.mirror.desk.as_ref().and_then(|desk| desk.tabs.get(tab)) else { return };
        let (name, question) = (named.name.clone().unwrap_or_default(), Question::RenameTab(named.focus));
        self.ask_for_name(message!("rename-title"), &name, message!("rename-placeholder"), question);
    }

    pub(super) fn ask_for_name(&mut self, title: String, name: &str, placeholder: String, question: Question) {
        let fields = vec![Field::text(message!("rename-field"), name, placeholder)];
        self.open(Modal::Dialog(
            Form { title, fields, accept: message!("rename-accept"), ..Form::default() },
            question,
        ));
    }

    /// Keys that the modal's text field has not taken.
    pub(super) fn modal_key(&mut self, chord: Chord) {
        match (chord.key, &mut self.modal, list::step_of(chord)) {
            (Key::Escape, ..) => self.dismiss(),
            (Key::Tab, Some(Modal::Palette(palette)), _) if matches!(palette.kind, Kind::Folders { .. }) => {
                palette.completion().into_iter().for_each(|text| palette.field = TextField::continuing(&text));
                self.ask_for_folders();
            }
            (Key::Enter, ..) => self.accept(None),
            (_, Some(Modal::Palette(palette)), Some(by)) => palette.step(by),
            (_, Some(Modal::Menu(menu, _)), Some(by)) => menu.chosen = list::step(menu.chosen, by, menu.items.len()),
            (_, Some(Modal::Dialog(form, _)), _) => form.key(chord),
            _ => {}
        }
    }

    /// `row` is the one that was clicked.
    pub(super) fn accept(&mut self, row: Option<usize>) {
        match self.modal.take() {
            Some(Modal::Palette(mut palette)) => match palette.choice(row) {
                Some(Choice::Action(action)) => self.run(action),
                Some(Choice::Pane(pane)) => self.go_to(pane),
                Some(Choice::Session(session)) => self.show_session(Some(session)),
                Some(Choice::Workspace(workspace, action)) => {
                    self.run_for(Subject { workspace: Some(workspace), ..Subject::default() }, action)
                }
                Some(Choice::Site(session, site)) => self.change(vec![session], SessionChange::Switch(site)),
                Some(Choice::Approvals(sessions, level)) => self.change(sessions, SessionChange::Approvals(level)),
                Some(Choice::Team(team, action)) => self.team_picked(team, action),
                Some(Choice::Recipients(team, to)) => self.address_draft(team, to),
                Some(Choice::Broadcast(pane, _)) => {
                    self.toggle_broadcast(pane);
                    self.pick_for_broadcast(&palette.field.text(), Some(pane));
                }
                Some(Choice::Setting(setting)) => self.apply_setting(setting),
                Some(Choice::Open(folders)) => self.open_workspace(folders),
                Some(Choice::AnotherFolder(folders)) => self.pick_folders(folders),
                Some(Choice::Complete(text)) => {
                    palette.field = TextField::continuing(&text);
                    self.modal = Some(Modal::Palette(palette));
                    self.ask_for_folders();
                }
                Some(Choice::Theme(name)) => {
                    self.ask(Request::ChangeSettings(vec![Change::Theme(name)]), Pending::Settings)
                }
                Some(Choice::Keymap(name)) => {
                    self.ask(Request::ChangeSettings(vec![Change::Keymap(name)]), Pending::Settings)
                }
                Some(Choice::Link(address)) => self.open_link(address),
                None => self.modal = Some(Modal::Palette(palette)),
            },
            Some(Modal::Menu(menu, subject)) => {
                let subject = subject.unwrap_or_else(|| self.subject());
                if let Some(item) = menu.items.get(row.unwrap_or(menu.chosen)) {
                    self.run_for(subject, item.action);
                }
            }
            Some(Modal::Dialog(form, question @ Question::TaskStatus(team, task, status))) => {
                self.set_status(team, task, status, name_in(&form));
                self.modal = Some(Modal::Dialog(form, question));
            }
            Some(Modal::Dialog(_, Question::Purge(sessions))) => self.change(sessions, SessionChange::Purge),
            Some(Modal::Dialog(_, Question::RemoveMember(session, pane))) => {
                self.change_member(session, Some(pane), MemberChange::Remove(pane))
            }
            Some(Modal::Dialog(_, Question::DeleteProfile(row))) => self.delete_profile(row),
            Some(Modal::Dialog(form, Question::RenameSession(session))) => {
                self.change(vec![session], SessionChange::Rename(name_in(&form)))
            }
            Some(Modal::Dialog(form, Question::RenameWorkspace(workspace))) => {
                let name = name_in(&form).unwrap_or_default();
                self.send(Request::Session(SessionRequest::RenameWorkspace(workspace, name)));
            }
            Some(Modal::Dialog(_, Question::Close(mut panes))) => {
                panes.retain(|pane| self.mirror.panes.contains_key(pane));
                self.change_desk(Request::ClosePanes { panes, force: true });
            }
            Some(Modal::Dialog(form, Question::RenameTab(pane))) => {
                let name = name_in(&form);
                if let Some(tab) = self.mirror.desk.as_ref().and_then(|desk| desk.tab_of(pane)) {
                    self.lay_out(LayoutCommand::RenameTab { tab, name });
                }
            }
            Some(Modal::Dialog(mut form, Question::Settings(read))) => {
                match read(self, &form) {
                    Ok(changes) if changes.is_empty() => return,
                    Ok(changes) => self.ask(Request::ChangeSettings(changes), Pending::Settings),
                    Err(problem) => form.problem = Some(problem),
                }
                self.modal = Some(Modal::Dialog(form, Question::Settings(read)));
            }
            None => {}
        }
    }
}

fn name_in(form: &Form) -> Option<String> {
    form.fields.first().map(Field::value).filter(|name| !name.is_empty())
}
