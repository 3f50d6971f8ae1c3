//! From the list of profiles to their files: editing, saving, deleting and trusting.

use super::{Sheet, command_letter};
use crate::base::WorkspaceId;
use crate::gui::target::ProfileCommand;
use crate::gui::views::profiles::editor::{Editor, Origin, starter};
use crate::gui::views::profiles::is_untrusted;
use crate::gui::views::profiles::review::Review;
use crate::gui::views::profiles::shelf::Row;
use crate::gui::views::words;
use crate::gui::widgets::form::Form;
use crate::gui::widgets::list;
use crate::gui::workbench::modal::{Modal, Question};
use crate::gui::workbench::replies::Wanted;
use crate::gui::workbench::{Workbench, context};
use crate::message;
use crate::model::input::{Key, KeyEvent, KeyPhase, Modifiers};
use crate::model::profile::{Profile, ProfileOffer, Source};
use crate::protocol::{Request, TeamRequest};

/// A `Save` that is on its way.
pub struct Saving {
    pub editor: u32,
    profile: Profile,
    repository: Option<WorkspaceId>,
}

/// From then on it hides any other of its name.
fn mark_trusted(offers: &mut Vec<ProfileOffer>, name: &str, agreed: &str) {
    let is_it = |offer: &ProfileOffer| {
        offer.name == name && matches!(&offer.source, Source::Repository { digest, .. } if digest == agreed)
    };
    if offers.iter().any(is_it) {
        offers.retain(|offer| is_it(offer) || !offer.name.eq_ignore_ascii_case(name));
    }
    for offer in offers.iter_mut().filter(|offer| is_it(offer)) {
        if let Source::Repository { trusted, .. } = &mut offer.source {
            *trusted = true;
        }
    }
}

impl Workbench {
    pub(in crate::gui::workbench) fn open_shelf(&mut self, workspace: Option<WorkspaceId>) {
        let nearest = workspace.map_or_else(|| self.nearest_workspace(), Ok);
        let (workspace, folder) = (nearest.clone().ok(), nearest.err().flatten());
        let (shelf, launcher) = (&mut self.sheets.shelf, &self.sheets.launcher);
        if std::mem::replace(&mut shelf.workspace, workspace) != workspace {
            shelf.profiles.clear();
        }
        shelf.awaits_workspace = folder.is_some();
        shelf.field.take();
        let unsaved = shelf.editors.last().map(|editor| Row::Unsaved(editor.number));
        (shelf.wanted, shelf.problem) = (unsaved.or(launcher.profile.clone().map(Row::Saved)), None);
        self.open_sheet(Sheet::Shelf);
        self.ask_for_offers();
        self.ask_for_profiles(workspace);
        folder.into_iter().for_each(|folder| self.add_provisional(folder));
    }

    pub(super) fn shelf_workspace_came(&mut self, workspace: WorkspaceId) {
        let shelf = &mut self.sheets.shelf;
        shelf.workspace = Some(workspace);
        shelf.editors.iter_mut().for_each(|editor| editor.workspace = editor.workspace.or(Some(workspace)));
        self.ask_for_profiles(Some(workspace));
    }

    pub(super) fn ask_for_profiles(&mut self, workspace: Option<WorkspaceId>) {
        self.want(Request::Team(TeamRequest::Profiles(workspace)), Wanted::Profiles(workspace));
    }

    /// For each sheet that lists them, after a file has changed.
    fn reread_profiles(&mut self) {
        let listed = self.sheets.stack.iter().filter_map(|sheet| match sheet {
            Sheet::Launcher => Some(self.sheets.launcher.workspace),
            Sheet::Shelf => Some(self.sheets.shelf.workspace),
            _ => None,
        });
        let mut workspaces: Vec<_> = listed.collect();
        workspaces.dedup();
        workspaces.into_iter().for_each(|workspace| self.ask_for_profiles(workspace));
    }

    pub(in crate::gui::workbench) fn profiles_came(
        &mut self,
        workspace: Option<WorkspaceId>,
        result: Result<Vec<ProfileOffer>, String>,
    ) {
        let (sheets, mirror) = (&mut self.sheets, &self.mirror);
        let (profiles, problem) = (result.as_deref().unwrap_or_default(), result.as_ref().err().cloned());
        if sheets.shelf.workspace == workspace {
            sheets.shelf.profiles = profiles.to_vec();
            sheets.shelf.problem = problem.clone().or(sheets.shelf.problem.take());
        }
        if let Some(form) = sheets.member.as_mut().filter(|form| Some(form.workspace) == workspace) {
            let team = mirror.sessions.get(&form.session).and_then(|session| session.team.as_ref());
            form.set_profiles(profiles, team.map_or("", |team| &team.profile));
            form.problem = problem.clone().or(form.problem.take());
        }
        if sheets.launcher.workspace == workspace {
            sheets.launcher.set_profiles(profiles.to_vec(), mirror);
            match problem {
                Some(problem) if sheets.launcher.is_team => self.refuse_launch(problem),
                _ => self.launch_if_eager(),
            }
        }
    }

    pub(super) fn shelf_key(&mut self, event: &KeyEvent) -> bool {
        match (command_letter(event), list::step_of(event.chord)) {
            (Some('n'), _) => self.profile_key(event, ProfileCommand::New),
            (Some('d'), _) => self.profile_key(event, ProfileCommand::Duplicate),
            (Some('r'), _) => self.profile_key(event, ProfileCommand::Delete),
            (Some('t'), _) => self.profile_key(event, ProfileCommand::Start),
            (_, Some(-10 | 10)) => return self.sheets.shelf.details.scroll_key(event.chord.key),
            (_, Some(by)) => self.sheets.shelf.step(by),
            _ => return false,
        }
        true
    }

    pub(super) fn editor_key(&mut self, event: &KeyEvent, number: u32) -> bool {
        let modifiers = event.chord.modifiers;
        let step = list::step_of(event.chord).filter(|_| matches!(event.chord.key, Key::Up | Key::Down));
        match (command_letter(event), step, self.sheets.shelf.editor(number)) {
            (Some('n'), ..) => self.profile_key(event, ProfileCommand::New),
            (Some('t'), ..) => self.profile_key(event, ProfileCommand::AddPane),
            (Some('r'), ..) => self.profile_key(event, ProfileCommand::Delete),
            (Some('b'), ..) => self.profile_key(event, ProfileCommand::PutBack),
            (Some('s'), ..) => self.save_profile(number),
            (_, Some(by), Some(editor)) if modifiers == Modifiers::ALT => editor.move_part(by),
            (_, Some(by), Some(editor)) if matches!(modifiers, Modifiers::CONTROL | Modifiers::SUPER) => {
                editor.step_part(by)
            }
            _ => return self.form_key(event),
        }
        true
    }

    /// Enter is not among its keys, since one Enter too many must not be a consent.
    pub(super) fn review_key(&mut self, event: &KeyEvent) -> bool {
        if command_letter(event) == Some('y') {
            self.profile_key(event, ProfileCommand::Trust);
        }
        self.sheets.document().is_some_and(|document| document.scroll_key(event.chord.key))
    }

    /// A held key acts once.
    fn profile_key(&mut self, event: &KeyEvent, command: ProfileCommand) {
        if event.phase == KeyPhase::Press {
            self.profile_command(command);
        }
    }

    pub(super) fn profile_command(&mut self, command: ProfileCommand) {
        match self.sheets.stack.last() {
            Some(Sheet::Shelf) => self.shelf_command(command),
            Some(&Sheet::Editor(number)) if let Some(editor) = self.sheets.shelf.editor(number) => match command {
                ProfileCommand::New => editor.add_role(),
                ProfileCommand::AddPane => editor.add_pane(),
                ProfileCommand::Delete => editor.remove(),
                ProfileCommand::PutBack => editor.put_back(),
                ProfileCommand::Move(by) => editor.move_part(by),
                _ => {}
            },
            Some(Sheet::Review(review)) if command == ProfileCommand::Trust => {
                if let Some(request) = review.consent() {
                    self.want(Request::Team(request.clone()), Wanted::Consent(request, review.then));
                }
            }
            _ => {}
        }
    }

    fn shelf_command(&mut self, command: ProfileCommand) {
        let shelf = &self.sheets.shelf;
        let (workspace, offer) = (shelf.workspace, shelf.chosen_offer().cloned());
        match (command, shelf.chosen(), offer) {
            (ProfileCommand::New, ..) => {
                self.open_editor(&starter(shelf.free_name(&message!("editor-profile-name"))), Origin::default())
            }
            (ProfileCommand::Delete, Some(row), offer) => self.confirm_deleting(row, offer),
            (ProfileCommand::Edit, Some(Row::Unsaved(number)), _) => self.open_sheet(Sheet::Editor(number)),
            (_, _, Some(ProfileOffer { profile: Err(_), .. }) | None) => {}
            // What the form saves is trusted, and it does not show all that a file can hold.
            (_, _, Some(offer)) if is_untrusted(&offer) => self.open_review(workspace, offer, command),
            (ProfileCommand::Start, _, Some(offer)) => {
                self.open_launcher(workspace, None);
                (self.sheets.launcher.is_team, self.sheets.launcher.profile) = (true, Some(offer.name));
            }
            (ProfileCommand::Duplicate, _, Some(ProfileOffer { name, profile: Ok(profile), .. })) => {
                self.open_editor(&Profile { name: shelf.free_name(&name), ..profile }, Origin::default())
            }
            (ProfileCommand::Edit, _, Some(ProfileOffer { name, source, profile: Ok(profile) })) => {
                let repository = workspace.filter(|_| matches!(source, Source::Repository { .. }));
                let origin = Origin { name: Some(name), has_file: source != Source::BuiltIn, repository };
                match shelf.editors.iter().find(|editor| editor.origin == origin) {
                    Some(editor) => self.open_sheet(Sheet::Editor(editor.number)),
                    None => self.open_editor(&profile, origin),
                }
            }
            _ => {}
        }
    }

    fn open_editor(&mut self, profile: &Profile, origin: Origin) {
        self.tickets = self.tickets.wrapping_add(1);
        let (number, shelf) = (self.tickets, &mut self.sheets.shelf);
        shelf.editors.push(Editor::new(number, profile, origin, shelf.workspace, &self.sheets.offers));
        self.open_sheet(Sheet::Editor(number));
    }

    /// Lets go of the forms that are closed and hold no edit.
    pub(super) fn tidy_editors(&mut self) {
        let (stack, shelf) = (&self.sheets.stack, &mut self.sheets.shelf);
        let open = stack.iter().find_map(|sheet| if let Sheet::Editor(number) = sheet { Some(*number) } else { None });
        shelf.editors.retain(|editor| open == Some(editor.number) || editor.is_edited());
    }

    pub(super) fn editor_left(&mut self, number: u32) {
        let shelf = &mut self.sheets.shelf;
        if shelf.editor(number).is_some_and(|editor| editor.is_edited()) {
            shelf.field.take();
            shelf.wanted = Some(Row::Unsaved(number));
        }
    }

    pub(super) fn is_saving(&self, number: u32) -> bool {
        self.awaits(|wanted| matches!(wanted, Wanted::Saved(saving) if saving.editor == number))
    }

    pub(super) fn save_profile(&mut self, number: u32) {
        let idle = !self.is_saving(number);
        if let Some(request) = self.sheets.shelf.editor(number).filter(|_| idle).and_then(Editor::request)
            && let TeamRequest::Save { repository_of, profile, .. } = &request
        {
            let saving = Box::new(Saving { editor: number, profile: (**profile).clone(), repository: *repository_of });
            self.want(Request::Team(request), Wanted::Saved(saving));
        }
    }

    pub(in crate::gui::workbench) fn profile_saved(&mut self, saving: Saving, problem: Option<String>) {
        let on_view = matches!(self.sheets.stack.last(), Some(Sheet::Editor(number)) if *number == saving.editor);
        let (name, editor) = (saving.profile.name.clone(), self.sheets.shelf.editor(saving.editor));
        if let Some(problem) = problem {
            editor.into_iter().for_each(|editor| editor.problem = Some(problem.clone()));
            if !on_view {
                self.fail(message!("editor-not-saved", name = name), problem);
            }
            return;
        }
        let finished = editor.is_some_and(|editor| editor.saved(saving.profile, saving.repository));
        // The workspace records that the file is trusted.
        self.sheets.provisional.take_if(|provisional| Some(*provisional) == saving.repository);
        if finished && on_view && self.modal.is_none() {
            self.dismiss();
        }
        self.tidy_editors();
        self.sheets.shelf.field.take();
        self.sheets.shelf.wanted = Some(Row::Saved(name.clone()));
        self.sheets.launcher.profile = Some(name);
        self.reread_profiles();
    }

    fn confirm_deleting(&mut self, row: Row, offer: Option<ProfileOffer>) {
        let home = context(&self.mirror, self.time, &self.environment).home;
        let (title, message, accept) = match offer {
            None => (message!("shelf-discard-title"), message!("shelf-discard-text"), message!("shelf-discard")),
            Some(ProfileOffer { name, source: Source::User(path), .. }) => {
                let text = message!("shelf-delete-text", path = words::path(&path, home));
                (message!("shelf-delete-title", name = name), text, message!("shelf-delete"))
            }
            Some(_) => return self.sheets.shelf.problem = Some(message!("shelf-not-own")),
        };
        let form = Form { title, message, accept, dangerous: true, ..Form::default() };
        self.open(Modal::Dialog(form, Question::DeleteProfile(row)));
    }

    pub(in crate::gui::workbench) fn delete_profile(&mut self, row: Row) {
        match row {
            Row::Unsaved(number) => self.sheets.shelf.editors.retain(|editor| editor.number != number),
            Row::Saved(name) | Row::Untrusted(name) => {
                self.want(Request::Team(TeamRequest::Delete(name)), Wanted::Deleted)
            }
        }
    }

    pub(in crate::gui::workbench) fn profile_deleted(&mut self, result: Result<(), String>) -> Result<(), String> {
        self.reread_profiles();
        result
    }

    pub(super) fn open_review(&mut self, workspace: Option<WorkspaceId>, offer: ProfileOffer, then: ProfileCommand) {
        if let Some(workspace) = workspace {
            self.open_sheet(Sheet::Review(Box::new(Review::new(workspace, offer, then))));
        }
    }

    /// What the user had asked for goes on, unless they have left meanwhile.
    pub(in crate::gui::workbench) fn consent_came(
        &mut self,
        request: &TeamRequest,
        then: ProfileCommand,
        result: Result<(), String>,
    ) -> Result<(), String> {
        if let (Ok(()), TeamRequest::Trust { workspace, .. }) = (&result, request) {
            self.sheets.provisional.take_if(|provisional| provisional == workspace);
        }
        let waits =
            matches!(self.sheets.stack.last(), Some(Sheet::Review(it)) if it.consent().as_ref() == Some(request));
        if !waits || self.modal.is_some() {
            self.reread_profiles();
            return result;
        }
        self.dismiss();
        let (launching, sheets) = (self.sheets.is_launching(), &mut self.sheets);
        match (result, request) {
            (Ok(()), TeamRequest::Trust { name, digest, .. }) => {
                mark_trusted(&mut sheets.shelf.profiles, name, digest);
                mark_trusted(&mut sheets.launcher.profiles, name, digest);
                sheets.shelf.wanted = Some(Row::Saved(name.clone()));
                if launching { self.launch() } else { self.profile_command(then) }
            }
            (result, _) => {
                *(if launching { &mut sheets.launcher.problem } else { &mut sheets.shelf.problem }) = result.err();
                self.reread_profiles();
            }
        }
        Ok(())
    }
}
