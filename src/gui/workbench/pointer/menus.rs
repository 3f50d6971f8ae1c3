//! What the context menus hold.

use crate::base::{PaneId, SessionId, WorkspaceId};
use crate::gui::views::overview;
use crate::gui::workbench::Workbench;
use crate::gui::workbench::sessions::Subject;
use crate::model::action::Action::{self, *};

const PANE: [Action; 11] =
    [Copy, Paste, Find, OpenLink, SplitRight, SplitBelow, Zoom, MoveToNewTab, BroadcastPane, ResetTerminal, ClosePane];
const AGENT: [Action; 4] = [Compose, Transcript, InterruptAgent, ExplainState];
pub const TAB: [Action; 8] =
    [RenameTab, NewPane, LayoutGrid, LayoutColumns, LayoutRows, LayoutMain, BroadcastTab, CloseTab];
const WORKSPACE: [Action; 7] =
    [NewSession, NewTeam, Profiles, Sessions, OpenWorkspace, RenameWorkspace, ForgetWorkspace];

impl Workbench {
    pub(super) fn open_pane_menu(&mut self, pane: PaneId) {
        let (member, pane) = (self.member_actions(pane), self.mirror.panes.get(&pane));
        let has_agent = pane.is_some_and(|pane| pane.agent.is_some() || self.member(pane.id).is_some());
        let held = pane.and_then(|pane| pane.agent.as_ref()).is_some_and(|agent| agent.queued > 0);
        let (agent, mail) =
            (AGENT.into_iter().filter(|_| has_agent), [DeliverNow, WithdrawMessage].into_iter().filter(|_| held));
        self.open_menu(
            self.pointer.position,
            &PANE.into_iter().chain(agent).chain(mail).chain(member).collect::<Vec<_>>(),
        );
    }

    /// The focus stays where it is.
    pub(super) fn open_member_menu(&mut self, pane: PaneId) {
        let actions: Vec<_> = AGENT.into_iter().chain(self.member_actions(pane)).collect();
        self.open_menu_for(Some(Subject { pane: Some(pane), ..Subject::default() }), self.pointer.position, &actions);
    }

    pub(super) fn open_session_menu(&mut self, session: SessionId) {
        let subject = Subject { sessions: vec![session], ..Subject::default() };
        self.open_menu_for(Some(subject), self.pointer.position, &overview::actions(&self.mirror, &[session]));
    }

    pub(super) fn open_workspace_menu(&mut self, workspace: Option<WorkspaceId>) {
        let actions = if workspace.is_some() { &WORKSPACE[..] } else { &WORKSPACE[..5] };
        self.open_menu_for(Some(Subject { workspace, ..Subject::default() }), self.pointer.position, actions);
    }
}
