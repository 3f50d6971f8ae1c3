//! Choosing where to work: the folders of a workspace, and the worktree of a session.

use std::path::PathBuf;

use super::Workbench;
use super::modal::{Modal, Question};
use super::replies::Wanted;
use super::sessions::Subject;
use crate::base::{SessionId, WorkspaceId};
use crate::gui::views::choice::{self, Candidate, Choice};
use crate::gui::views::palette::{Kind, Palette};
use crate::gui::views::sessions;
use crate::message;
use crate::model::action::Action;
use crate::model::session::{Site, Survey};
use crate::protocol::{Request, SessionRequest};

impl Workbench {
    pub(super) fn act_on_workspace(&mut self, subject: &Subject, action: Action) {
        let of_session = || Some(self.mirror.sessions.get(subject.sessions.first()?)?.workspace);
        // One that can be forgotten has no session to stand for it.
        let workspace = subject.workspace.or_else(|| of_session().filter(|_| action != Action::ForgetWorkspace));
        let Some(workspace) = workspace else {
            let all = self.mirror.workspaces.iter();
            let all = all.map(|workspace| Candidate::new(Choice::Workspace(workspace.id, action), &workspace.name));
            let picker = Palette::new(Kind::Picker, message!("pick-workspace"), "", all.collect());
            return self.open(Modal::Palette(Box::new(picker)));
        };
        if action == Action::ForgetWorkspace {
            return self.change_desk(Request::Session(SessionRequest::ForgetWorkspace(workspace)));
        }
        let name = sessions::workspace_name(&self.mirror, workspace).to_owned();
        self.ask_for_name(message!("rename-workspace"), &name, String::new(), Question::RenameWorkspace(workspace));
    }

    pub(super) fn pick_folders(&mut self, chosen: Vec<String>) {
        let start = if chosen.is_empty() { "~/" } else { "" };
        self.open(Modal::Palette(Box::new(Palette::folders(chosen, start))));
        self.ask_for_folders();
    }

    /// Follows the field, one request at a time.
    pub(super) fn ask_for_folders(&mut self) {
        let due = self.awaits(|wanted| matches!(wanted, Wanted::Folders));
        if let Some(Modal::Palette(palette)) = self.modal.as_mut().filter(|_| !due)
            && let (text, Kind::Folders { asked, found, .. }) = (palette.field.text(), &mut palette.kind)
            && asked.as_ref() != Some(&text)
        {
            (*asked, *found) = (Some(text.clone()), Vec::new());
            self.want_of_sessions(SessionRequest::Folders(text), Wanted::Folders);
        }
    }

    pub(super) fn folders_came(&mut self, folders: Vec<String>) {
        if let Some(Modal::Palette(palette)) = &mut self.modal
            && let Kind::Folders { found, .. } = &mut palette.kind
        {
            *found = folders;
            palette.add(Vec::new());
        }
        self.ask_for_folders();
    }

    pub(super) fn open_workspace(&mut self, folders: Vec<String>) {
        let paths = folders.iter().map(PathBuf::from).collect();
        self.want_of_sessions(SessionRequest::AddWorkspace(paths), Wanted::Workspace(folders));
    }

    /// A new workspace leads to its first session. After a refusal, the path is there to be mended.
    pub(super) fn workspace_came(&mut self, mut folders: Vec<String>, result: Result<WorkspaceId, String>) {
        match result {
            Ok(workspace) => {
                self.sheets.provisional.take_if(|provisional| *provisional == workspace);
                self.open_launcher(Some(workspace), None);
            }
            Err(cause) => {
                let typed = folders.pop().unwrap_or_default();
                self.open(Modal::Palette(Box::new(Palette::folders(folders, &typed))));
                self.ask_for_folders();
                self.fail(message!("folders-failed"), cause);
            }
        }
    }

    pub(super) fn pick_site(&mut self, session: SessionId) {
        let new_branch = move |name: &str| {
            let site = Site::Branch { name: Some(name.into()), base: None };
            Candidate::new(Choice::Site(session, site), message!("site-new-named", branch = name))
        };
        let picker = Palette::new(Kind::Open(Box::new(new_branch)), message!("pick-site"), "", Vec::new());
        self.open(Modal::Palette(Box::new(picker)));
        self.ask_for_sites(session);
    }

    /// The open palette gets them as further rows.
    pub(super) fn ask_for_sites(&mut self, id: SessionId) {
        if let (Some(session), Some(Modal::Palette(palette))) = (self.mirror.sessions.get(&id), &mut self.modal) {
            palette.awaits_sites_of = Some(id);
            self.want_of_sessions(SessionRequest::Survey(session.workspace), Wanted::Sites(id));
        }
    }

    pub(super) fn sites_came(&mut self, id: SessionId, result: Result<Survey, String>) -> Result<(), String> {
        let Some(Modal::Palette(palette)) = &mut self.modal else { return Ok(()) };
        if palette.awaits_sites_of.take_if(|awaited| *awaited == id).is_none() {
            return Ok(());
        }
        match (result?.repository, self.mirror.sessions.get(&id)) {
            (Some(repository), Some(session)) => palette.add(choice::other_sites(&repository, session)),
            _ if matches!(palette.kind, Kind::General) => {}
            _ => {
                self.modal = None;
                self.inform(message!("site-no-repository"), String::new());
            }
        }
        Ok(())
    }
}
