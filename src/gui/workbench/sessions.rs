//! The actions on sessions, workspaces and agents, and what each of them acts on.

use super::Workbench;
use super::modal::{Modal, Question};
use super::replies::Wanted;
use super::sheets::Sheet;
use crate::base::{PaneId, SessionId, WorkspaceId};
use crate::gui::views::choice::{Candidate, Choice};
use crate::gui::views::pages::Page;
use crate::gui::views::palette::{Kind, Palette};
use crate::gui::views::transcript::Transcript;
use crate::gui::views::{sessions, state, words};
use crate::gui::widgets::document::{self, Block, Tone};
use crate::gui::widgets::form::Form;
use crate::gui::widgets::list;
use crate::gui::widgets::toast::Toast;
use crate::message;
use crate::model::action::Action;
use crate::model::agent::Trouble;
use crate::model::session::{Member, Phase, Session};
use crate::protocol::{AgentRequest, MailRequest, Request, SessionChange, SessionRequest};

/// What an action acts on: that of the menu or the sheet that it came from, or else what has the focus.
#[derive(Clone, Default)]
pub struct Subject {
    pub pane: Option<PaneId>,
    pub sessions: Vec<SessionId>,
    /// Set only where a workspace was pointed at.
    pub workspace: Option<WorkspaceId>,
}

impl Workbench {
    pub(super) fn subject(&mut self) -> Subject {
        let pane = match self.sheets.stack.last_mut() {
            Some(Sheet::Overview(overview)) => {
                return Subject { sessions: overview.subjects(&self.mirror), ..Subject::default() };
            }
            Some(Sheet::Inbox(inbox)) => inbox.pane,
            Some(Sheet::Transcript(transcript)) => Some(transcript.pane),
            Some(Sheet::Composer(pane)) => Some(*pane),
            _ => return self.page_subject(),
        };
        Subject { pane, ..Subject::default() }
    }

    pub(super) fn subject_here(&self, pane: Option<PaneId>) -> Subject {
        Subject { pane, sessions: sessions::current(&self.mirror).iter().map(|it| it.id).collect(), workspace: None }
    }

    pub(super) fn member(&self, pane: PaneId) -> Option<(&Session, &Member)> {
        self.mirror.sessions.values().find_map(|session| Some((session, session.member(pane)?)))
    }

    pub(super) fn who(&self, pane: PaneId) -> String {
        let unloaded =
            || self.member(pane).map(|(session, it)| state::among_all(session, &it.name, pane)).unwrap_or_default();
        self.mirror.panes.get(&pane).map_or_else(unloaded, |pane| state::who(&self.mirror, pane))
    }

    pub(super) fn titles(&self, sessions: &[SessionId]) -> String {
        match sessions {
            [one] if let Some(session) = self.mirror.sessions.get(one) => session.title().to_owned(),
            many => message!("sessions-count", count = many.len()),
        }
    }

    /// The pane if it has an agent, or else the session's first or its lead.
    fn agent_of(&self, subject: &Subject) -> Option<PaneId> {
        let has_agent = |pane: &PaneId| {
            self.mirror.panes.get(pane).is_some_and(|pane| pane.agent.is_some()) || self.member(*pane).is_some()
        };
        let first = || Some(sessions::first_member(self.mirror.sessions.get(subject.sessions.first()?)?)?.pane);
        subject.pane.filter(has_agent).or_else(first)
    }

    pub(super) fn go_to(&mut self, pane: PaneId) {
        // Until its session is loaded, a member has no pane.
        if let Some((session, _)) = self.member(pane).filter(|_| !self.mirror.panes.contains_key(&pane)) {
            return self.show_session(Some(session.id));
        }
        self.turn_to(Page::Workbench);
        self.uncover();
        let session = self.mirror.panes.get(&pane).and_then(|pane| pane.session);
        self.want(Request::Show(pane), Wanted::Turn(session));
    }

    pub(super) fn show_session(&mut self, session: Option<SessionId>) {
        self.turn_to(Page::Workbench);
        self.uncover();
        self.want_of_sessions(SessionRequest::Show(session), Wanted::Turn(session));
    }

    /// The panes that are in no session come after the last one.
    pub(super) fn step_session(&mut self, by: isize) {
        let mut stops: Vec<_> = sessions::in_order(&self.mirror).into_iter().map(Some).collect();
        let here = self.mirror.desk.as_ref().and_then(|desk| desk.session);
        stops.extend((here.is_none() || self.mirror.panes.values().any(|pane| pane.session.is_none())).then_some(None));
        let place = stops.iter().position(|stop| *stop == here).map_or(0, |place| list::step(place, by, stops.len()));
        if let Some(stop) = stops.get(place).filter(|stop| **stop != here) {
            self.show_session(*stop);
        }
    }

    pub(super) fn is_changing_sessions(&self) -> bool {
        self.awaits(|wanted| matches!(wanted, Wanted::Change { .. } | Wanted::Reopen(_)))
    }

    pub(super) fn change(&mut self, sessions: Vec<SessionId>, change: SessionChange) {
        let what = self.titles(&sessions);
        let (title, always) = match change {
            SessionChange::Archive => (message!("changed-archived", what = what), true),
            SessionChange::Remove => (message!("changed-removed", what = what), true),
            SessionChange::Restore => (message!("changed-restored", what = what), true),
            SessionChange::Purge => (message!("changed-purged", what = what), true),
            SessionChange::Approvals(_) => (message!("changed-approvals", what = what), true),
            _ => (what, false),
        };
        if let (true, Some(Sheet::Overview(overview))) = (always, self.sheets.stack.last_mut()) {
            overview.marked.clear();
        }
        self.want_of_sessions(SessionRequest::Change(sessions, change), Wanted::Change { title, always });
    }

    pub(super) fn act_on_sessions(&mut self, ids: Vec<SessionId>, action: Action) {
        let all: Vec<_> = ids.iter().filter_map(|id| self.mirror.sessions.get(id)).collect();
        let Some(&first) = all.first() else { return self.inform(message!("no-session"), message!("no-session-why")) };
        // Of several, those are left out for which it would be an error.
        let those = |fits: fn(&Session) -> bool| {
            let fitting: Vec<_> = all.iter().filter(|session| fits(session)).map(|session| session.id).collect();
            if fitting.is_empty() { ids.clone() } else { fitting }
        };
        let is_removed = |session: &Session| matches!(session.phase, Phase::Removed { .. });
        let (open, present) =
            (those(|it| it.phase == Phase::Open), those(|it| !matches!(it.phase, Phase::Removed { .. })));
        let (ids, change) = match action {
            Action::PinSession => (ids, SessionChange::Pin(all.iter().any(|session| !session.pinned))),
            Action::InterruptSession => (open, SessionChange::Interrupt),
            Action::SleepSession => (open, SessionChange::Sleep),
            Action::ArchiveSession => (open, SessionChange::Archive),
            Action::ResumeSession => (present, SessionChange::Resume),
            Action::RemoveSession => (present, SessionChange::Remove),
            Action::RestoreSession => (
                those(|it| matches!(it.phase, Phase::Removed { .. }) || sessions::is_missing(it)),
                SessionChange::Restore,
            ),
            Action::PurgeSession if all.iter().any(|session| is_removed(session)) => {
                return self.confirm_purge(those(is_removed));
            }
            Action::PurgeSession => {
                return self.inform(message!("purge-not-removed"), message!("purge-not-removed-why"));
            }
            Action::RenameSession => {
                let (name, question) = (first.title().to_owned(), Question::RenameSession(first.id));
                return self.ask_for_name(
                    message!("rename-session"),
                    &name,
                    message!("rename-session-placeholder"),
                    question,
                );
            }
            Action::SetApprovals => {
                let choice = |level| Choice::Approvals(present.clone(), level);
                let levels = words::approvals(self.mirror.settings.approvals.level);
                let levels = levels.map(|(level, name, meaning)| Candidate::new(choice(level), name).note(meaning));
                let picker = Palette::new(Kind::Picker, message!("field-approvals"), "", levels.into());
                return self.open(Modal::Palette(Box::new(picker.starting_at(&choice(first.approvals)))));
            }
            Action::AddAgent if first.team.is_some() => return self.open_member_form(first.id, None),
            Action::AddAgent => return self.open_launcher(None, Some(first.id)),
            Action::SwitchWorktree => return self.pick_site(first.id),
            _ => return,
        };
        self.change(ids, change);
    }

    fn confirm_purge(&mut self, ids: Vec<SessionId>) {
        let kept = ids.iter().filter_map(|id| match self.mirror.sessions.get(id)?.phase {
            Phase::Removed { kept_bytes, .. } => Some(kept_bytes),
            _ => None,
        });
        let form = Form {
            title: message!("purge-title", what = self.titles(&ids)),
            message: message!("purge-message", size = words::bytes(kept.sum())),
            accept: message!("purge-accept"),
            dangerous: true,
            ..Form::default()
        };
        self.open(Modal::Dialog(form, Question::Purge(ids)));
    }

    pub(super) fn act_on_agent(&mut self, subject: &Subject, action: Action) {
        // Any pane has a state to explain, and a shell can sleep too.
        let any = subject.pane.filter(|_| matches!(action, Action::ExplainState | Action::WakeAgent));
        let Some(pane) = any.or_else(|| self.agent_of(subject)) else {
            return self.inform(message!("no-agent"), message!("no-agent-why"));
        };
        let request = match action {
            Action::Compose => return self.open_composer(pane),
            Action::Transcript => return self.open_sheet(Sheet::Transcript(Box::new(Transcript::new(pane)))),
            Action::WithdrawMessage => return self.ask_for_queue(pane, true),
            Action::ExplainState => {
                let title = message!("explain-title", who = self.who(pane));
                self.show_text(title.clone(), vec![Block::prose(Tone::Dim, "…")]);
                return self.want(Request::Agent(AgentRequest::Explain(pane)), Wanted::Explanation(title));
            }
            Action::DeliverNow => Request::Mail(MailRequest::DeliverNow(pane)),
            Action::InterruptAgent => Request::Agent(AgentRequest::Interrupt(pane)),
            Action::WakeAgent => Request::Session(SessionRequest::Wake(pane)),
            Action::GoOnAtReset => match self.mirror.panes.get(&pane).and_then(state::trouble) {
                Some(Trouble::RateLimited { goes_on, .. }) => Request::Agent(AgentRequest::GoOnAtReset(pane, !goes_on)),
                _ => return self.inform(message!("no-rate-limit"), String::new()),
            },
            _ => return,
        };
        self.want(request, Wanted::Change { title: self.who(pane), always: false });
    }

    pub(super) fn show_notes(&mut self) {
        let describe = |toast: &Toast| {
            let tone = if toast.failure { Tone::Failed } else { Tone::Plain };
            let body = (!toast.body.is_empty()).then(|| Block::prose(Tone::Dim, &toast.body));
            [Some(Block::new(document::Kind::Heading, tone, &toast.title)), body, Some(Block::default())]
        };
        let mut blocks: Vec<_> = self.toasts.history.iter().rev().flat_map(describe).flatten().collect();
        if blocks.pop().is_none() {
            blocks.push(Block::prose(Tone::Dim, message!("notes-none")));
        }
        self.show_text(message!("action-recent-notes"), blocks);
    }
}
