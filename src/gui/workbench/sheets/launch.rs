//! From the key that opens the new-session form to the session.
//!
//! Git can take many seconds, so no gesture waits for it. The form stays open meanwhile and takes the next task.

use std::path::PathBuf;

use super::{Sheet, Sheets};
use crate::base::{SessionId, WorkspaceId};
use crate::gui::target::ProfileCommand;
use crate::gui::views::fields::{Fields, Setting, Slot};
use crate::gui::views::pages::Page;
use crate::gui::views::{action_keys, profiles, sessions, words};
use crate::gui::widgets::toast::Toast;
use crate::gui::workbench::replies::Wanted;
use crate::gui::workbench::{Workbench, context};
use crate::message;
use crate::model::action::Action;
use crate::model::demo;
use crate::model::layout::Desk;
use crate::model::session::{Draft, Survey};
use crate::protocol::{Request, SessionChange, SessionReply, SessionRequest};

impl Workbench {
    /// A task that was left in the form for a team is still for that team.
    pub(in crate::gui::workbench) fn begin_launch(&mut self, workspace: Option<WorkspaceId>, team: bool) {
        let launcher = &mut self.sheets.launcher;
        launcher.is_team = team || (launcher.is_team && !launcher.prompt.text().is_empty());
        self.open_launcher(workspace, None);
    }

    pub(in crate::gui::workbench) fn open_launcher(
        &mut self,
        workspace: Option<WorkspaceId>,
        joins: Option<SessionId>,
    ) {
        self.sheets.stays = !self.making().is_empty();
        let launcher = &mut self.sheets.launcher;
        // A task that was left here belongs to its workspace.
        let kept = launcher.workspace.filter(|kept| {
            let waits = !launcher.prompt.text().is_empty() || self.sheets.stays;
            waits && self.mirror.workspaces.iter().any(|workspace| workspace.id == *kept)
        });
        (launcher.joins, launcher.focus) = (joins, if joins.is_some() { Slot::Agent } else { Slot::Prompt });
        (launcher.eager, launcher.folder) = (false, None);
        launcher.is_team &= joins.is_none();
        self.open_sheet(Sheet::Launcher);
        self.ask_for_offers();
        if joins.is_some() {
            return;
        }
        match workspace.or(kept).map_or_else(|| self.nearest_workspace(), Ok) {
            Ok(workspace) => self.use_workspace(workspace),
            Err(folder) => {
                self.sheets.launcher.set(Setting::Workspace(None));
                self.sheets.launcher.folder.clone_from(&folder);
                match folder {
                    Some(folder) => self.add_provisional(folder),
                    None => self.ask_for_profiles(None),
                }
            }
        }
    }

    pub(super) fn add_provisional(&mut self, folder: PathBuf) {
        let known = self.mirror.workspaces.iter().map(|workspace| workspace.id).collect();
        self.want_of_sessions(SessionRequest::AddWorkspace(vec![folder]), Wanted::DefaultWorkspace { known });
    }

    /// The current session's, or the one that holds the focused pane's folder. Else that folder, if there is one.
    pub(super) fn nearest_workspace(&self) -> Result<WorkspaceId, Option<PathBuf>> {
        let Self { mirror, .. } = self;
        let folder = mirror.focused().and_then(|pane| mirror.panes.get(&pane)).map(|pane| &pane.directory);
        let home = context(mirror, self.time, &self.environment).home;
        let nearest = match (sessions::current(mirror), folder) {
            (Some(session), _) => Some(session.workspace),
            // A shell starts at home, which says nothing of where the work is.
            (None, Some(folder)) if Some(folder.as_path()) != home => {
                let folders = mirror.workspaces.iter().flat_map(|it| it.folders.iter().map(|folder| (it.id, folder)));
                let around = folders.filter(|(_, top)| folder.starts_with(top) && Some(top.as_path()) != home);
                let nearest = around.max_by_key(|(_, top)| top.as_os_str().len());
                Some(nearest.ok_or_else(|| Some(folder.clone()))?.0)
            }
            (None, _) => None,
        };
        self.lasting_workspace(nearest).ok_or(None)
    }

    /// This one, or else the one that was used last, but never the demo's: work there goes with the demo.
    fn lasting_workspace(&self, nearest: Option<WorkspaceId>) -> Option<WorkspaceId> {
        let Self { mirror, .. } = self;
        let lasts = |id: &WorkspaceId| !mirror.workspaces.iter().any(|it| it.id == *id && demo::is_scratch(it));
        let used = mirror.sessions.values().filter(|session| lasts(&session.workspace));
        let latest = used.max_by_key(|session| session.shown).map(|session| session.workspace);
        nearest.filter(lasts).or(latest).or(mirror.workspaces.iter().map(|it| it.id).rfind(lasts))
    }

    pub(in crate::gui::workbench) fn use_workspace(&mut self, workspace: WorkspaceId) {
        let launcher = &mut self.sheets.launcher;
        if launcher.workspace != Some(workspace) {
            let eager = launcher.eager;
            launcher.set(Setting::Workspace(Some(workspace)));
            launcher.eager = eager;
        }
        launcher.folder = None;
        self.want_of_sessions(SessionRequest::Survey(workspace), Wanted::Survey(workspace));
        self.ask_for_profiles(Some(workspace));
    }

    pub(in crate::gui::workbench) fn default_workspace_came(
        &mut self,
        known: &[WorkspaceId],
        result: Result<WorkspaceId, String>,
    ) {
        let wanted = self.sheets.launcher.folder.take().is_some();
        if let (true, Ok(workspace)) = (std::mem::take(&mut self.sheets.shelf.awaits_workspace), &result) {
            self.shelf_workspace_came(*workspace);
        }
        match result {
            Ok(workspace) => {
                if !known.contains(&workspace) {
                    self.forget_provisional();
                    self.sheets.provisional = Some(workspace);
                }
                // The folder may have been one of the demo's worktrees.
                match self.lasting_workspace(Some(workspace)) {
                    _ if !wanted => self.forget_provisional(),
                    Some(workspace) => self.use_workspace(workspace),
                    None => self.ask_for_profiles(None),
                }
            }
            Err(cause) if wanted => self.refuse_launch(cause),
            Err(cause) => self.sheets.shelf.problem = Some(cause),
        }
    }

    pub(super) fn launcher_closed(&mut self) {
        let launcher = &mut self.sheets.launcher;
        (launcher.eager, launcher.folder) = (false, None);
        launcher.is_team &= !launcher.prompt.text().is_empty();
        if launcher.prompt.text().is_empty() || launcher.workspace != self.sheets.provisional {
            self.forget_provisional();
        }
    }

    fn forget_provisional(&mut self) {
        let Sheets { stack, shelf, provisional, .. } = &self.sheets;
        let listed = stack.iter().any(|sheet| matches!(sheet, Sheet::Shelf)) && shelf.workspace == *provisional;
        if listed || shelf.editors.iter().any(|editor| editor.workspace == *provisional) {
            return;
        }
        let unused = |workspace: &WorkspaceId| self.mirror.sessions.values().all(|it| it.workspace != *workspace);
        if let Some(workspace) = self.sheets.provisional.take().filter(unused) {
            // The form may ask for the same folder next, and must not get a workspace that is on its way out.
            self.change_desk(Request::Session(SessionRequest::ForgetWorkspace(workspace)));
        }
    }

    pub(in crate::gui::workbench) fn survey_came(&mut self, workspace: WorkspaceId, result: Result<Survey, String>) {
        match result {
            _ if self.sheets.launcher.workspace != Some(workspace) => {}
            Ok(survey) => {
                let launcher = &mut self.sheets.launcher;
                let seen = launcher.untrusted().to_vec();
                launcher.survey = Some(survey);
                // Nobody has decided about a command that was not on the screen.
                launcher.eager &= launcher.untrusted().is_empty() || launcher.untrusted() == seen;
                self.launch_if_eager();
            }
            Err(cause) => self.refuse_launch(cause),
        }
    }

    pub(in crate::gui::workbench) fn launch_if_eager(&mut self) {
        if self.sheets.launcher.eager && self.sheets.is_launching() {
            self.launch();
        }
    }

    pub(in crate::gui::workbench) fn refuse_launch(&mut self, problem: String) {
        let launcher = &mut self.sheets.launcher;
        (launcher.problem, launcher.eager, launcher.despite_memory) = (Some(problem), false, false);
    }

    pub(super) fn launch(&mut self) {
        let looking = self.awaits(|wanted| {
            matches!(wanted, Wanted::Survey(_) | Wanted::DefaultWorkspace { .. } | Wanted::Workspace(_))
                || (self.sheets.launcher.is_team && matches!(wanted, Wanted::Profiles(_)))
        });
        let (offers_due, making) = (self.awaits(|wanted| matches!(wanted, Wanted::Offers)), !self.making().is_empty());
        let launcher = &mut self.sheets.launcher;
        let installed = launcher.agent.is_installed() || !launcher.needs_agent();
        let team = launcher.team().cloned();
        launcher.eager = looking || (offers_due && !installed);
        match (launcher.joins, launcher.workspace) {
            _ if launcher.eager => {}
            // A second Enter is no wish for a second session.
            (None, _) if making && launcher.prompt.text().trim().is_empty() => {}
            _ if launcher.is_team && team.as_ref().is_none_or(|team| team.profile.is_err()) => {
                self.refuse_launch(message!("launch-no-profile"))
            }
            _ if !installed => self.refuse_launch(message!("launch-no-agent")),
            (Some(session), _) => {
                let choice = launcher.take_choice();
                self.uncover();
                self.change(vec![session], SessionChange::AddAgent(choice));
            }
            (None, None) => self.pick_folders(Vec::new()),
            (None, workspace) if let Some(team) = team.filter(profiles::is_untrusted) => {
                self.open_review(workspace, team, ProfileCommand::Start)
            }
            (None, Some(workspace)) => {
                let trusted = launcher.trusts().then(|| launcher.untrusted().to_vec());
                let draft = Box::new(launcher.take_draft(workspace));
                self.sheets.provisional.take_if(|provisional| *provisional == workspace);
                self.sheets.stays = false;
                match trusted {
                    Some(setups) => {
                        self.want_of_sessions(SessionRequest::Trust(workspace, setups), Wanted::Trust(draft))
                    }
                    None => self.ask_for_session(draft),
                }
            }
        }
    }

    pub(in crate::gui::workbench) fn ask_for_session(&mut self, draft: Box<Draft>) {
        let newest = self.mirror.sessions.keys().next_back().copied();
        self.want_of_sessions(SessionRequest::New(draft.clone()), Wanted::Session { draft, newest });
    }

    /// The tasks of the sessions that are being made.
    pub(in crate::gui::workbench) fn making(&self) -> Vec<String> {
        let tasks = self.wants().filter_map(|wanted| match wanted {
            Wanted::Session { draft, .. } | Wanted::Trust(draft) => {
                draft.prompt.as_ref().or(draft.profile.as_ref()).or(Some(&draft.choice.agent))
            }
            _ => None,
        });
        let mut tasks: Vec<_> = tasks.map(|task| words::opening(task)).collect();
        tasks.sort();
        tasks
    }

    /// The daemon turns a window to its new session. Someone who has left the form is typing elsewhere by now, and
    /// is not taken from there.
    pub(in crate::gui::workbench) fn declines(&mut self, desk: &Desk) -> bool {
        let Some(here) = self.mirror.desk.as_ref().map(|here| here.session).filter(|here| *here != desk.session) else {
            return false;
        };
        if self.awaits(|wanted| matches!(wanted, Wanted::TurnBack(_))) {
            return true;
        }
        let is_new = self.awaits(|wanted| matches!(wanted, Wanted::Session { newest, .. } if desk.session > *newest));
        let asked = self.awaits(|wanted| matches!(wanted, Wanted::Turn(session) if *session == desk.session));
        let declines = is_new && !asked && !self.sheets.is_launching() && self.mirror.focused().is_some();
        if declines {
            self.want_of_sessions(SessionRequest::Show(here), Wanted::TurnBack(desk.clone()));
        }
        declines
    }

    pub(in crate::gui::workbench) fn session_came(&mut self, draft: Draft, result: Result<SessionReply, String>) {
        let (problem, despite_memory) = match result {
            Ok(SessionReply::Created(session, mut notes)) => {
                // The form has said these already.
                notes.retain(|note| self.sheets.offers.iter().all(|offer| !offer.gaps.contains(note)));
                return self.session_made(session, &notes);
            }
            Ok(SessionReply::ShortOfMemory { needed_bytes, available_bytes }) => {
                let (needed, free) = (words::bytes(needed_bytes), words::bytes(available_bytes));
                (message!("launch-memory", needed = needed, free = free), true)
            }
            Ok(_) => (message!("odd-reply"), false),
            Err(cause) => (cause, false),
        };
        if !self.sheets.is_launching() {
            let keys = action_keys(&self.mirror.settings.keymap, Action::NewSession).unwrap_or_default();
            self.fail(message!("launch-failed"), message!("launch-failed-why", cause = &problem, keys = keys));
        }
        let workspace = draft.workspace;
        self.sheets.launcher.give_back(draft, problem);
        self.sheets.launcher.despite_memory = despite_memory;
        self.use_workspace(workspace);
    }

    fn session_made(&mut self, session: SessionId, notes: &[String]) {
        let Sheets { launcher, stays, .. } = &self.sheets;
        let idle = launcher.prompt.text().is_empty() && launcher.joins.is_none() && !stays && self.modal.is_none();
        if self.sheets.is_launching() && idle && self.making().is_empty() {
            self.turn_to(Page::Workbench);
            self.uncover();
        }
        let shown = !self.is_covered() && sessions::current(&self.mirror).is_some_and(|current| current.id == session);
        if let Some(session) = self.mirror.sessions.get(&session).filter(|_| !shown || !notes.is_empty()) {
            let (title, pane) = (message!("launch-started", title = session.title()), sessions::first_member(session));
            let pane = pane.map(|member| member.pane).filter(|_| notes.is_empty());
            self.toast(Toast { title, body: notes.join("\n"), failure: false, pane });
        }
    }
}
